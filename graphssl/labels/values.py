"""Which values mean "no label", and the order of the others as classes."""

import warnings
from collections.abc import Container, Hashable
from contextlib import suppress
from enum import Enum
from numbers import Integral, Number
from typing import Any

import numpy as np

from graphssl._utils.errors import InputError, LabelWarning
from graphssl._utils.scalars import is_blank


class Unset(Enum):
    """The default of `unlabeled=`, where None has a meaning of its own."""

    UNSET = "unset"


def markers_of(unlabeled: object, labels: object) -> set[Hashable]:
    """The values that mean no label among these labels, besides those that always do."""
    if not hashable(unlabeled):
        raise InputError(f"unlabeled must be one value, such as -1 or '?', not {unlabeled!r}.")
    is_text = isinstance(labels, np.ndarray) and labels.dtype.kind == "U"
    return {unlabeled, *spellings(unlabeled)} if is_text else {unlabeled}


def spellings(unlabeled: object) -> set[str]:
    """What NaN and the marker become in an array of strings. "None" may well be a class."""
    if unlabeled is None or unlabeled is Unset.UNSET:
        return {"nan"}
    as_float = float(unlabeled) if isinstance(unlabeled, Integral) else unlabeled
    return {"nan", str(unlabeled), str(as_float)}


def missing(value: Any, markers: Container[Hashable] = ()) -> bool:
    """None, NaN, pandas.NA, a masked entry, a blank string, or one of the user's own markers."""
    return is_blank(value) or (hashable(value) and value in markers)


def warn_if_all_labelled(count: int, nodes: int, unlabeled: object, what: str = "label") -> None:
    """Some value that was meant as a marker, such as 0, has probably been taken at its word."""
    if count == nodes and unlabeled is Unset.UNSET:
        message = (
            f"Every node has a {what}, so there is nothing to predict. If one value marks the "
            f"nodes without a {what}, name it with unlabeled=. If none does, pass unlabeled=None."
        )
        warnings.warn(message, LabelWarning, stacklevel=3)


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
