from typing import Any

from graphssl import AffinityGraph, Split, claims
from graphssl_plugins.interpolation.rows import averaged
from graphssl_plugins.interpolation.weighted_average import weighted_average


@claims("scale_invariant", order_dependent=True)
def smoothed(graph: AffinityGraph, split: Split, *, truncate: int | None = 3) -> Any:
    """The weighted average, after a Jacobi sweep on its fine rows."""
    P = weighted_average(graph, split, truncate=truncate)
    return averaged(graph.weights, P, split, truncate)
