from graphssl import AffinityGraph, Scores, Seeds, Solve, claims
from graphssl_plugins.propagation.centred import centred

ALPHA = 0.99


@claims("scale_invariant", "class_symmetric")
def auto(graph: AffinityGraph, seeds: Seeds, solve: Solve) -> Scores:
    """The default, which has nothing to tune. The report says what it chose."""
    solve.note(chose="centred", alpha=ALPHA)
    return centred(graph, seeds, solve, alpha=ALPHA)
