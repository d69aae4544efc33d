from typing import Any

from graphssl import AffinityGraph, Split
from graphssl_plugins.interpolation.rows import membership
from graphssl_plugins.interpolation.weighted_average import weighted_average


def constant(graph: AffinityGraph, split: Split) -> Any:
    """A fine node copies its aggregate's root, or else its heaviest coarse neighbour."""
    if split.aggregates is None:
        return weighted_average(graph, split, truncate=1)
    return membership(split)[split.aggregates]
