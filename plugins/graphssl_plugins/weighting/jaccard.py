import numpy as np

from graphssl import Array, Edges
from graphssl_plugins.weighting.overlap import common, neighbour_sets


def jaccard(edges: Edges) -> Array:
    """The present weight times the share of the ends' neighbourhoods that they have in common.

    A neighbourhood includes its own node, so an edge that lies in no triangle keeps some weight.
    """
    A = neighbour_sets(edges)
    sizes = np.diff(A.indptr) + 1
    shared = common(edges, A, np.ones(len(sizes))) + 1 + (edges.source != edges.target)
    weights: Array = edges.weight * (shared / (sizes[edges.source] + sizes[edges.target] - shared))
    return weights
