"""The questions about a graph that SciPy answers on the host."""

import cupy
import numpy as np

from graphssl._utils.arrays import Array, Sparse
from graphssl.kernels.gpu.card import each


def is_symmetric(W: Sparse) -> bool:
    n, sums = W.shape[0], cupy.zeros(1024, np.uint64)
    each("graphs.cu", "imbalance", 8 * n, n, W.indptr, W.indices, W.data, sums)
    return not sums.get().sum()


def components(W: Sparse) -> Array:
    """Of a symmetric matrix. Two edges a node find most of the largest, which is then skipped."""
    n = W.shape[0]
    nodes = cupy.arange(n, dtype=np.int32)
    parent = nodes.copy()

    def join(first: int, last: int, skip: Array) -> None:
        each("graphs.cu", "join", n, n, W.indptr, W.indices, first, last, skip, parent)
        each("graphs.cu", "flatten", n, n, parent)

    for edge in range(2):
        join(edge, edge + 1, cupy.zeros(n, bool))
    roots, counts = np.unique(parent[:: n // 1000 + 1].get(), return_counts=True)
    join(2, n, parent == roots[counts.argmax()])
    numbers: Array = (cupy.cumsum(parent == nodes, dtype=np.int32) - 1)[parent]
    return numbers


def upstream(W: Sparse, marked: Array) -> Array:
    """Mark the nodes that have a path to a marked one."""
    while True:
        grown: Array = marked | (W @ marked.astype(float) > 0)
        if (grown == marked).all():
            return grown
        marked = grown
