"""Distances from differences, which unlike |x|² + |y|² - 2 x·y are right for close points."""

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array, frozen, on_gpu, parts, zeros
from graphssl._utils.jit import kernel
from graphssl._utils.threads import in_parallel
from graphssl.construction.features.matrix import Features, squared_norms

SMALL = 2**22  # numbers that NumPy gets through before numba could be imported
CACHED = 2**15


def distances(A: Features, a: Array, B: Features, b: Array) -> Array:
    """The Euclidean distance from each `A[a[e]]` to `B[b[e]]`."""
    squares = zeros(a, len(a))
    width = max(A.nnz // A.shape[0] + B.nnz // B.shape[0], 1) if issparse(A) else A.shape[1]
    a, b = a.astype(np.int32, copy=False), b.astype(np.int32, copy=False)
    if on_gpu(A):
        from graphssl.kernels.gpu.neighbours import pair_squares

        pair_squares(A, a, B, b, squares)
    elif not issparse(A) and len(a) * width > SMALL:
        arguments = *map(frozen, (A, a, B, b)), squares
        compiled = kernel(_squares)
        in_parallel(lambda start, stop: compiled(start, stop, *arguments), len(a))
    else:
        for part in parts(len(a), (SMALL if issparse(A) else CACHED) // width):
            squares[part] = squared_norms(A[a[part]].astype(float, copy=False) - B[b[part]])
    return np.sqrt(squares, out=squares)


def _squares(start: int, stop: int, A: Array, a: Array, B: Array, b: Array, out: Array) -> None:
    for edge in range(start, stop):
        x, y, total = A[a[edge]], B[b[edge]], 0.0
        for j in range(len(x)):
            difference = np.float64(x[j]) - np.float64(y[j])
            total += difference * difference
        out[edge] = total


def in_metric(euclidean: Array, metric: str) -> Array:
    """Between rows of length 1, the cosine distance 1 - cos is half the squared chord."""
    return euclidean**2 / 2 if metric == "cosine" else euclidean
