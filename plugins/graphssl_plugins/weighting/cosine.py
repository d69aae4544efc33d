import numpy as np

from graphssl import Array, Edges, InputError, claims

NUMBERS = 2**21  # held at once


@claims("symmetric", "scale_invariant", "rotation_invariant")
def cosine(edges: Edges) -> Array:
    """The cosine of the angle between the ends' features, or 0 if that is negative."""
    X = edges.features
    if X is None:
        raise InputError("The weighting 'cosine' needs features=.")
    weights = np.zeros_like(edges.weight)
    step = max(NUMBERS * X.shape[0] // max(X.size, 1), 1)
    for start in range(0, len(edges), step):
        part = slice(start, start + step)
        a, b = (X[ends[part]].astype(float) for ends in (edges.source, edges.target))
        lengths = np.sqrt((a * a).sum(axis=1)) * np.sqrt((b * b).sum(axis=1))
        weights[part] = (a * b).sum(axis=1) / np.where(lengths > 0, lengths, 1)
    return np.maximum(weights, 0)
