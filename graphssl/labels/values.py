"""Which values mean "no label", and the order of the others as classes."""

import sys
from collections.abc import Container, Hashable
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np


def missing(value: Any, markers: Container[Hashable] = ()) -> bool:
    """None, NaN, pandas.NA, a masked entry, a blank string, or one of the user's own markers."""
    pandas = sys.modules.get("pandas")  # whoever has a pandas.NA has imported it
    if value is None or value is np.ma.masked or (pandas and value is pandas.NA):
        return True
    if isinstance(value, str) and not value.strip():
        return True
    is_nan = np.any(value != value)  # of any type, NaT included: it alone differs from itself
    return bool(is_nan or value in markers)


def hashable(value: object) -> bool:
    """`isinstance(value, Hashable)` would pass a tuple that holds a list."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def in_order(classes: list[Any]) -> list[Any]:
    """In an order that does not depend on the order of the nodes, since ties follow it.

    Classes that cannot be compared, such as 1 and "B", go with the numbers first and then by repr.
    """
    classes = sorted(classes, key=lambda value: (not isinstance(value, Number), repr(value)))
    with suppress(TypeError, ValueError):
        return sorted(classes)
    return classes
