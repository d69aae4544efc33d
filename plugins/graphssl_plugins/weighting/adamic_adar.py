import numpy as np

from graphssl import Array, Edges, claims, on_host
from graphssl_plugins.weighting.overlap import common, ends_of, neighbour_sets


@claims("symmetric", "keeps_edges")
def adamic_adar(edges: Edges) -> Array:
    """The present weight times 1 + the sum of 1 / log(degree) over the common neighbours.

    The 1 keeps the edges that lie in no triangle (Adamic and Adar 2003 have only the sum).
    """
    A = neighbour_sets(edges)
    rarity = 1 / np.log(np.maximum(np.diff(A.indptr), 2))
    weights: Array = on_host(edges.weight) * (1 + common(ends_of(edges), A, rarity))
    return weights
