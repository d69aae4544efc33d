"""Check the value of an option."""

import reprlib
from numbers import Integral, Real

from graphssl._utils.errors import InputError


def check_between(name: str, value: object, low: float, high: float = float("inf")) -> None:
    """Raise an InputError unless the option is a number strictly between `low` and `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        limits = (
            f"between {low:g} and {high:g}, exclusive" if high < float("inf") else f"above {low:g}"
        )
        raise InputError(f"{name} must be a number {limits}, not {value!r}.")


def check_share(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}.")


def check_count(name: str, value: object, least: int = 0) -> None:
    """Raise an InputError unless the option is a whole number, `least` or more."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(
            f"{name} must be a whole number, {least} or more, not {reprlib.repr(value)}."
        )
