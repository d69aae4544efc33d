"""Names for the array types, and the few operations that differ between NumPy and CuPy.

The rest of the core is NumPy code that CuPy arrays pass through. On the host, blocks of n x c
scores are column-major: NumPy then reduces and broadcasts along a short row many times faster.
"""

from functools import cache, singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Sparse = Any  # a CSR matrix


def on_gpu(array: object) -> bool:
    return type(array).__module__.startswith("cupy")


def on_host(array: Any) -> Any:
    """A NumPy array or SciPy matrix, even if this one is on a GPU."""
    return array.get() if on_gpu(array) else array


def moved(array: Any, like: Array, dtype: type | None = None) -> Array:
    """An array in the same kind of memory as `like`."""
    return np.asarray(array if on_gpu(like) else on_host(array), dtype, like=like)


def frozen(array: Array) -> Array:
    """A read-only view. CuPy has none."""
    if on_gpu(array):
        return array
    view = array.view()
    view.flags.writeable = False
    return view


def zeros(like: Array, *shape: int, dtype: type = float) -> Array:
    """Zeros in the same kind of memory as `like`, in the layout that suits it."""
    return np.zeros(shape, dtype, order="C" if on_gpu(like) else "F", like=like)


def sources(W: Sparse) -> Array:
    """The row of each stored entry."""
    return repeated(W.indptr)


def repeated(indptr: Array) -> Array:
    """Each i, `indptr[i + 1] - indptr[i]` times."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32, like=indptr), np.diff(indptr))


def parts(count: int, size: int) -> list[slice]:
    """`range(count)` in slices of about `size`."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


# The arrays of graphssl.distributed register their own versions of these three.


@singledispatch
def row_max(block: Array) -> Array:
    return _fold(block, "-1.7e308", "fmax(y, x)") if on_gpu(block) else block.max(axis=1)


@singledispatch
def largest(block: Array) -> Array:
    """The largest absolute value in each row."""
    if on_gpu(block):
        return _fold(block, "0", "fmax(y, fabs(x))")
    peaks: Array = np.maximum(block.max(axis=1), -block.min(axis=1))
    return peaks


@singledispatch
def row_sums(block: Array) -> Array:
    """The sum of the absolute values in each row."""
    if on_gpu(block):
        return _fold(block, "0", "y + fabs(x)")
    total = zeros(block, len(block))
    for column in block.T:
        total += abs(column)
    return total


def first_true(mask: Array) -> Array:
    """The first column that is True in each row, which must have one."""
    if on_gpu(mask):
        return _fold(mask, "c", "x && j < y ? j : y").astype(np.int32)
    # argmax would copy a column-major mask into rows, and then go through them one at a time.
    c = mask.shape[1]
    countdown = np.arange(c, 0, -1, dtype=np.min_scalar_type(c))
    first: Array = c - (mask * countdown).max(axis=1).astype(np.int32)
    return first


def _fold(block: Array, start: str, step: str) -> Array:
    """For each row, `y = start` and then `y = step` for each entry x in column j, in CUDA C.

    That is one thread a row. CuPy's own reductions are many times slower on short rows.
    """
    (n, c), flat = block.shape, block.ravel()
    folded: Array = _folder(start, step)(flat, c, zeros(block, n))
    return folded


@cache
def _folder(start: str, step: str) -> Any:
    from cupy import ElementwiseKernel

    loop = f"for (long long j = 0; j < c; j++) {{ double x = block[i * c + j]; y = {step}; }}"
    return ElementwiseKernel("raw T block, int64 c", "float64 y", f"y = {start}; {loop}", "fold")


def scaled(M: Sparse, rows: Array | None = None, columns: Array | None = None) -> Sparse:
    """diag(rows) M diag(columns)."""
    data = M.data if rows is None else M.data * np.repeat(rows, np.diff(M.indptr))
    data = data if columns is None else data * columns[M.indices]
    return type(M)((data, M.indices, M.indptr), shape=M.shape)
