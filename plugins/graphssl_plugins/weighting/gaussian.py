import numpy as np

from graphssl import Array, Edges, check_between, claims

WEAKEST = 1e-8


@claims("symmetric", "translation_invariant", "rotation_invariant")
def gaussian(edges: Edges, *, sigma: float | None = None) -> Array:
    """exp(-distance² / 2 sigma²) (Zhou and Schölkopf, section 2).

    By default sigma is half the median distance to a node's 7th neighbour. One sigma cannot suit
    outliers too, so the weights then stop falling at WEAKEST, and nothing is cut off.
    """
    least, sigma = (WEAKEST, edges.typical_scale / 2) if sigma is None else (0.0, sigma)
    check_between("sigma", sigma, 0)
    weights = decay(edges.distance / sigma, edges.distance / (2 * sigma))
    return np.where(weights > least, weights, least)


def decay(x: Array, y: Array) -> Array:
    """exp(-x y), and 0 where that is too small to solve with."""
    with np.errstate(over="ignore"):
        exponent = x * y
    return np.where(exponent < 660, np.exp(-np.minimum(exponent, 660)), 0.0)
