from typing import Any

from graphssl import AffinityGraph, Split, claims
from graphssl_plugins.interpolation.rows import membership
from graphssl_plugins.interpolation.weighted_average import weighted_average


@claims("local", "piecewise_constant", "scale_invariant", order_dependent=True)
def constant(graph: AffinityGraph, split: Split) -> Any:
    """A fine node copies its aggregate's root, or else its heaviest coarse neighbour."""
    if split.aggregates is None:
        return weighted_average(graph, split, truncate=1)
    return membership(split)[split.aggregates]
