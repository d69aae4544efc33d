"""The same edges, with other weights."""

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import assemble, clean, oriented


def with_weights(graph: AffinityGraph, weights: Array) -> AffinityGraph:
    """A checked graph with one weight for each stored entry of `graph.weights`, in their order."""
    old = graph.weights
    if weights.shape != (old.nnz,):
        raise InputError(
            f"weights must hold one number for each of the {old.nnz:,} stored entries of "
            f"graph.weights, and has the shape {weights.shape}."
        )
    W = clean(assemble(weights, old.indices, np.diff(old.indptr)), graph.nodes, self_loops=True)
    if graph.directed:
        new = AffinityGraph(graph.nodes, W, directed=True)
    elif (new := oriented(W, graph.nodes)).directed:
        raise InputError("The graph is undirected, so an edge needs the same weight both ways.")
    if W.nnz == old.nnz:
        new.share_structure_of(graph)
    return new
