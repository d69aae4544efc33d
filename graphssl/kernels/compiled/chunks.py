"""Run the compiled kernels over a matrix's rows, in chunks of about equal work."""

from collections.abc import Callable

import numpy as np

from graphssl._utils.arrays import Array, Sparse, frozen, parts, zeros
from graphssl._utils.threads import in_parallel
from graphssl.kernels.compiled import kernels

WIDTH = 10  # the most columns in a block; each even width is compiled separately
CHUNK = 2**14  # entries in a chunk of rows


def empty_block(n: int, columns: int) -> Array:
    """Zeros with room for so many columns. The kernels take them in pairs, so one may be spare."""
    return np.zeros((n, columns + columns % 2))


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
    for group in parts(X.shape[1], WIDTH):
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
