from typing import Any

from graphssl import AffinityGraph, Split, claims
from graphssl_plugins.interpolation.rows import averaged, membership


@claims("local", "scale_invariant")
def weighted_average(graph: AffinityGraph, split: Split, *, truncate: int | None = None) -> Any:
    """A fine node is the weighted mean of its coarse neighbours (Zhang and Wang, 10).

    With `truncate`, of only so many of the heaviest, which keeps coarse graphs sparse.
    """
    return averaged(graph.weights, membership(split), split, truncate)
