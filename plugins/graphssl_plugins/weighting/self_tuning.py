import numpy as np

from graphssl import Array, Edges, claims
from graphssl_plugins.weighting.gaussian import WEAKEST, decay


@claims("symmetric", "keeps_edges", "translation_invariant", "rotation_invariant")
def self_tuning(edges: Edges) -> Array:
    """exp(-distance² / the two ends' local scales) (Zelnik-Manor and Perona 2004).

    The weights stop falling at WEAKEST, so that outliers are not cut off.
    """
    scale = edges.local_scale
    weights = decay(edges.distance / scale[edges.source], edges.distance / scale[edges.target])
    return np.where(weights > WEAKEST, weights, WEAKEST)
