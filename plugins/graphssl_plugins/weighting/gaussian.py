import numpy as np

from graphssl import Array, Edges, check_between


def gaussian(edges: Edges, *, sigma: float | None = None) -> Array:
    """exp(-distance² / 2 sigma²) (Zhou and Schölkopf, section 2).

    By default sigma is half the median distance to a node's 7th neighbour.
    """
    sigma = edges.typical_scale / 2 if sigma is None else sigma
    check_between("sigma", sigma, 0)
    return decay(edges.distance / sigma, edges.distance / (2 * sigma))


def decay(x: Array, y: Array) -> Array:
    """exp(-x y), and 0 where that is too small to solve with."""
    with np.errstate(over="ignore"):
        exponent = x * y
    return np.where(exponent < 660, np.exp(-np.minimum(exponent, 660)), 0.0)
