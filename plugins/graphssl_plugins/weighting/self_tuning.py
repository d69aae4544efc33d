from graphssl import Array, Edges
from graphssl_plugins.weighting.gaussian import decay


def self_tuning(edges: Edges) -> Array:
    """exp(-distance² / the two ends' local scales) (Zelnik-Manor and Perona 2004)."""
    scale = edges.local_scale
    return decay(edges.distance / scale[edges.source], edges.distance / scale[edges.target])
