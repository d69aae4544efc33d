"""Names for the array types, and the few array operations that several modules share.

Blocks of n x c scores are column-major: NumPy then reduces and broadcasts along a row many times
faster when c is small.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a CSR matrix


def frozen(array: Array) -> Array:
    """A read-only view."""
    view = array.view()
    view.flags.writeable = False
    return view


def zeros(like: Array, *shape: int, dtype: type = float) -> Array:
    """Column-major zeros, in the same kind of memory as `like`."""
    return np.zeros(shape, dtype, order="F", like=like)


def sources(W: Sparse) -> Array:
    """The row of each stored entry."""
    return repeated(W.indptr)


def repeated(indptr: Array) -> Array:
    """Each i, `indptr[i + 1] - indptr[i]` times."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))


def largest(block: Array) -> Array:
    """The largest absolute value in each row."""
    peaks: Array = np.maximum(block.max(axis=1), -block.min(axis=1))
    return peaks


def row_sums(block: Array) -> Array:
    """The sum of the absolute values in each row."""
    total = zeros(block, len(block))
    for column in block.T:
        total += abs(column)
    return total


def parts(count: int, size: int) -> list[slice]:
    """`range(count)` in slices of about `size`."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def on_host(array: Any) -> Any:
    """A NumPy array or SciPy matrix, even if this one is on a GPU."""
    return array.get() if type(array).__module__.startswith("cupy") else array
