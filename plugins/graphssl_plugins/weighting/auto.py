import numpy as np

from graphssl import Array, Edges, claims

STEEPNESS = 2.5
LEAST = 1e-10


@claims("symmetric", "keeps_edges", "translation_invariant", "rotation_invariant")
def auto_weights(edges: Edges) -> Array:
    """exp(-2.5 distance² (1 / s² + 1 / t²)), where s and t are the two ends' local scales.

    An edge is strong only if it is short by the measure of both ends, so a stray point cannot
    bridge two dense groups. The weights stop falling at LEAST, so that it is not cut off.
    """
    scale = edges.local_scale
    ends = (
        np.minimum(edges.distance / scale[end], 10) ** 2 for end in (edges.source, edges.target)
    )
    return np.asarray(np.maximum(np.exp(-STEEPNESS * sum(ends)), LEAST), like=scale)
