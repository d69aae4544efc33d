"""The shift that the random-walk rules share."""

from graphssl import AffinityGraph, Array, check_between


def walk_shift(graph: AffinityGraph, alpha: float) -> Array:
    """The shift with `L + diag(shift) = (D - alpha W) / alpha`. An isolated node has degree 1."""
    check_between("alpha", alpha, 0, 1)
    shift: Array = (1 - alpha) / alpha * graph.degrees + (graph.strengths == 0)
    return shift
