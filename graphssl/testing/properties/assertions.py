"""The assertions from which properties are written."""

from typing import Any

import numpy as np

from graphssl._utils.arrays import Array

TOLERANCE = 1e-4  # of a row's largest entry: ten times the error that `solve` may leave
ROUNDING = 1e-9  # of the largest entry of all, for rows that should be 0


def require(holds: Any, failure: str) -> None:
    """Raise an AssertionError unless every entry of `holds` is true."""
    if not np.all(holds):
        raise AssertionError(failure)


def close(found: Array, expected: Array) -> Array:
    """A mask of the entries that are equal, but for the solver's error."""
    sizes = abs(expected)
    row_sizes = sizes.max(axis=-1, keepdims=True) if expected.ndim > 1 else 0
    slack = TOLERANCE * row_sizes + ROUNDING * sizes.max()
    return np.asarray(abs(found - expected) <= slack)


def require_close(found: Array, expected: Array, change: str) -> None:
    """`change` says what was done to the input that should have made no difference."""
    if not close(found, expected).all():
        raise AssertionError(f"{change}, it gave\n{found}\nin place of\n{expected}")
