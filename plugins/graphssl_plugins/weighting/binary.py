import numpy as np

from graphssl import Array, Edges, claims


@claims(
    "symmetric", "keeps_edges", "scale_invariant", "translation_invariant", "rotation_invariant"
)
def binary(edges: Edges) -> Array:
    """1 on every edge (Zhou and Schölkopf, section 2)."""
    return np.ones_like(edges.weight)
