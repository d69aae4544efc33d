"""An order of the nodes in which the compiled kernels run quickly."""

from functools import cached_property

import numpy as np

from graphssl._utils.arrays import Array, Sparse
from graphssl._utils.names import Selection
from graphssl.graph.affinity import AffinityGraph

NEARBY = 2048  # rows that may change places without leaving the cache
DEGREES = 64  # that are told apart; a longer row's loop ends too seldom to be mispredicted often


class Ordering:
    """Neighbours come close together for the cache, and equal degrees for the branch predictor.

    It depends only on which edges there are, and so serves any weights on them. Nothing is worked
    out until it is asked for.
    """

    def __init__(self, graph: AffinityGraph) -> None:
        self._graph = graph

    @cached_property
    def rows(self) -> Array | None:
        """The graph's rows in the new order, or None if the order is the graph's own."""
        return _local_order(self._graph)

    @cached_property
    def place(self) -> Array:
        """Where each of the graph's rows goes."""
        place = np.arange(len(self._graph), dtype=np.uint32)
        if self.rows is not None:
            place[self.rows] = place.copy()
        return place

    def matrix(self, graph: AffinityGraph) -> Sparse:
        """The weights in the new order. The entries of a row are left unsorted."""
        if self.rows is None:
            return graph.weights
        W = self._own_matrix
        if graph is self._graph:
            return W
        return type(W)((graph.weights.data[self._entries], W.indices, W.indptr), shape=W.shape)

    def graph(self, graph: AffinityGraph, matrix: Sparse) -> AffinityGraph:
        """An undirected graph in the new order, given its `matrix`."""
        if self.rows is None:
            return graph
        # Transposing is the quickest way to sort the rows of a symmetric matrix.
        return AffinityGraph(Selection(graph.nodes, self.rows), matrix.T.tocsr(), directed=False)

    @cached_property
    def _own_matrix(self) -> Sparse:
        W = self._graph.weights[self.rows]
        W.indices = self.place[W.indices].view(np.int32)
        return W

    @cached_property
    def _entries(self) -> Array:
        """For each entry in the new order, where it is in the graph's own."""
        old_starts = self._graph.weights.indptr[self.rows]
        indptr = self._own_matrix.indptr
        moves = np.repeat(old_starts - indptr[:-1], np.diff(indptr))
        return np.asarray(np.arange(indptr[-1]) + moves)


def _local_order(graph: AffinityGraph) -> Array | None:
    """None where a reordered copy would not pay: on a large graph that no order makes local."""
    n = len(graph)
    if graph.weights.nnz > 2**20 and graph.traversal.bandwidth > n / 10:
        return None
    order = graph.traversal.order
    degrees = np.minimum(np.diff(graph.weights.indptr)[order], DEGREES - 1)
    key = np.arange(n) // NEARBY * DEGREES + (DEGREES - 1 - degrees)
    key = key.astype(np.min_scalar_type(key.max()))  # NumPy sorts short integers by radix
    return np.asarray(order[np.argsort(key, kind="stable")])
