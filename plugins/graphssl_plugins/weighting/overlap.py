"""The neighbours that the two ends of an edge have in common."""

from typing import Any

import numpy as np

from graphssl import Array, Edges, InputError, in_parallel, kernel, on_host

SMALL = 1_000_000  # comparisons that SciPy gets through before numba could be imported


def neighbour_sets(edges: Edges) -> Any:
    """A sorted CSR matrix whose rows are the nodes' neighbours, ignoring direction and loops."""
    if (A := edges.adjacency) is None:
        raise InputError("A weighting that counts common neighbours cannot place new points.")
    A = (A + A.T).tocsr()
    A.data[A.indices == np.repeat(np.arange(A.shape[0]), np.diff(A.indptr))] = 0
    A.eliminate_zeros()
    A.sort_indices()
    return A


def ends_of(edges: Edges) -> Array:
    """Sources and targets, on the host: counting is not done on a GPU."""
    return np.stack([on_host(edges.source), on_host(edges.target)])


def common(ends: Array, A: Any, worth: Array) -> Array:
    """For each edge, the total `worth` of the common neighbours."""
    if np.diff(A.indptr)[ends].sum() < SMALL:
        return np.asarray((A[ends[0]] * A[ends[1]]).sign() @ worth)
    total = np.zeros(ends.shape[1])
    arguments = ends, A.indptr, A.indices, worth, total
    in_parallel(lambda start, stop: kernel(_common)(start, stop, *arguments), len(total))
    return total


def _common(
    start: int, stop: int, ends: Array, indptr: Array, indices: Array, worth: Array, total: Array
) -> None:
    for edge in range(start, stop):
        u, v = ends[0, edge], ends[1, edge]
        if indptr[u + 1] - indptr[u] > indptr[v + 1] - indptr[v]:
            u, v = v, u
        # Walk the shorter list and search the longer, so that a hub costs little.
        longer = indices[indptr[v] : indptr[v + 1]]
        for node in indices[indptr[u] : indptr[u + 1]]:
            low, size = 0, len(longer)
            while size > 1:
                half = size // 2
                low += half * (longer[low + half] <= node)
                size -= half
            if longer[low] == node:
                total[edge] += worth[node]
