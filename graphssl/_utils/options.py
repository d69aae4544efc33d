"""Check the value of an option."""

import reprlib
from math import inf
from numbers import Integral, Real

import numpy as np

from graphssl._utils.errors import InputError


def check_flag(name: str, value: object, *, optional: bool = False) -> None:
    """Raise an InputError unless the option is True or False or, if it is optional, None.

    Python would take any other value as one of them, and the text "no" as True.
    """
    if is_flag(value) or (optional and value is None):
        return
    choices = "True, False or None" if optional else "True or False"
    raise InputError(f"{name} must be {choices}, not {reprlib.repr(value)}.")


def is_flag(value: object) -> bool:
    return isinstance(value, bool | np.bool_)


def check_between(name: str, value: object, low: float, high: float = inf) -> None:
    """Raise an InputError unless the option is a number strictly between `low` and `high`."""
    if isinstance(value, Real) and not is_flag(value) and low < float(value) < high:
        return
    limits = f"above {low:g}" if high == inf else f"between {low:g} and {high:g}, exclusive"
    raise InputError(f"{name} must be a number {limits}, not {value!r}.")


def check_share(name: str, value: object) -> None:
    """Raise an InputError unless the option is a number from 0 to 1, inclusive."""
    if isinstance(value, Real) and not is_flag(value) and 0 <= float(value) <= 1:
        return
    raise InputError(f"{name} must be a number from 0 to 1, not {value!r}.")


def check_count(name: str, value: object, least: int = 0) -> None:
    """Raise an InputError unless the option is a whole number, `least` or more."""
    if isinstance(value, Integral) and not is_flag(value) and int(value) >= least:
        return
    raise InputError(f"{name} must be a whole number, {least} or more, not {reprlib.repr(value)}.")
