"""Run the compiled kernels over a matrix's rows, in chunks of about equal work."""

from collections.abc import Callable
from functools import cache

import numpy as np

from graphssl._utils.arrays import Array, Sparse, frozen, parts, zeros
from graphssl._utils.threads import in_parallel
from graphssl.kernels.compiled import kernels

WIDTH = 12  # the most columns in a block; each even width is compiled separately
CHUNK = 2**14  # entries in a chunk of rows
VECTOR = 16  # the most float32 numbers in one vector
WINDOW = 4 * VECTOR  # the most float32 columns in one pass over the edges
CACHED = 2**25  # bytes of a block that the processor's last cache may hold


def empty_block(n: int, columns: int) -> Array:
    """Zeros with room for so many columns. The kernels take them in pairs, so one may be spare.

    A lone column gets none, as that would double what a product must fetch.
    """
    return np.zeros((n, columns + columns % 2 if columns > 1 else 1))


def column_groups(columns: int) -> list[slice]:
    """As few as fit in blocks, of about equal and even widths, so that no pass is nearly empty."""
    count = -(-columns // WIDTH)
    return parts(columns, 2 * -(-columns // (2 * count)))


def csr_arrays(M: Sparse) -> tuple[Array, ...]:
    """Unsigned indices spare numba the test for negative ones."""
    indices = (a.astype(np.int32, copy=False).view(np.uint32) for a in (M.indptr, M.indices))
    return tuple(map(frozen, (*indices, M.data)))


def chunk_starts(M: Sparse) -> Array:
    work = M.indptr + np.arange(len(M.indptr))
    marks = np.linspace(0, work[-1], min(work[-1] // CHUNK, 1024) + 2)
    return np.searchsorted(work, marks).astype(np.uint64)


def on_chunks(
    kernel: Callable[..., None], cuts: Array, size: int, width: int, *arguments: object
) -> None:
    lanes = (0,) * width
    in_parallel(lambda a, b: kernel(a, b, cuts, lanes, *arguments), len(cuts) - 1, size * width)


def product(M: Sparse, X: Array) -> Array:
    """`M @ X`, for ordinary columns."""
    result, cuts = zeros(X, M.shape[0], X.shape[1]), chunk_starts(M)
    for group in column_groups(X.shape[1]):
        count = group.stop - group.start
        block = empty_block(len(X), count)
        width = block.shape[1]
        out = np.empty((M.shape[0], width))
        block[:, :count] = X[:, group]
        on_chunks(
            kernels.multiply, cuts, M.nnz, width, *csr_arrays(M), np.empty(0), block, out, 0.0
        )
        result[:, group] = out[:, :count]
    return result


def float32_product(M: Sparse, cuts: Array, X: Array, out: Array, floor: np.float32) -> None:
    """`out[:] = M @ X` for row-major float32 blocks, with 0 for any result under `floor`."""
    # Asking for rows ahead of time pays only if they are long, or come from main memory.
    uncached = X.shape[1] > 2 * VECTOR or X.nbytes > CACHED
    arguments = *csr_arrays(M), frozen(X), out, floor, uncached
    windows = _windows(X.shape[1])

    def multiply(first: int, last: int) -> None:
        for window in windows:
            kernels.multiply_float32(first, last, cuts, window, *arguments)

    in_parallel(multiply, len(cuts) - 1, M.nnz * X.shape[1])


@cache
def _windows(columns: int) -> list[kernels.Window]:
    """Windows that cover a row. There are six shapes in all, and each is compiled when first used.

    A vector that would reach past the row's end is moved back, and repeats some columns.
    """
    length = 1
    while 2 * length < columns and length < VECTOR:
        length *= 2
    span = 2 * length if 2 * length >= columns else WINDOW
    windows = []
    for first in range(0, columns, span):
        starts = [min(start, columns - length) for start in range(first, first + span, length)]
        windows.append(tuple(tuple(range(start, start + length)) for start in starts))
    return windows
