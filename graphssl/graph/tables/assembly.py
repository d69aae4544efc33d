"""From the rows at the ends of edges, and their weights, to a CSR matrix."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import coo_array

from graphssl._utils.arrays import Array, Sparse
from graphssl.graph.matrices import check_degrees, clean
lazy from graphssl.kernels.compiled.sorting import sorted_matrix

UNCOMPILED = 300_000  # edges, below which SciPy is done before numba could be imported


def edge_matrix(
    nodes: Sequence[Hashable],
    i: Array,
    j: Array,
    weights: Array | None,
    directed: bool,
    self_loops: bool,
) -> Sparse:
    """Sorted, with repeats added and zeros dropped. The weights are checked, or None for all 1."""
    if len(i) >= UNCOMPILED:
        W = sorted_matrix(len(nodes), i, j, weights, not directed, self_loops)
        if weights is not None:
            check_degrees(W, nodes)
        return W
    if not directed:
        i, j = np.minimum(i, j), np.maximum(i, j)
    weights = np.ones(len(i)) if weights is None else weights
    W = clean(coo_array((weights, (i, j)), shape=(len(nodes),) * 2).tocsr(), nodes, self_loops)
    if not directed:
        W = W.maximum(W.T.tocsr())  # mirror the upper triangle without doubling the diagonal
    check_degrees(W, nodes)
    return W
