import numpy as np

from graphssl import Array, Edges, claims, on_host
from graphssl_plugins.weighting.overlap import common, ends_of, neighbour_sets


@claims("symmetric", "keeps_edges")
def jaccard(edges: Edges) -> Array:
    """The present weight times the share of the ends' neighbourhoods that they have in common.

    A neighbourhood includes its own node, so an edge that lies in no triangle keeps some weight.
    """
    A, ends = neighbour_sets(edges), ends_of(edges)
    sizes = np.diff(A.indptr) + 1
    shared = common(ends, A, np.ones(len(sizes))) + 1 + (ends[0] != ends[1])
    weights: Array = on_host(edges.weight) * (shared / (sizes[ends].sum(axis=0) - shared))
    return weights
