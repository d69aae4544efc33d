from graphssl import AffinityGraph, Scores, Seeds, Solve, claims, row_by_row


@row_by_row
@claims("nonnegative", "row_stochastic", "maximum_principle", "scale_invariant", "class_symmetric")
def harmonic(graph: AffinityGraph, seeds: Seeds, solve: Solve) -> Scores:
    """L F = 0 off the labelled nodes, and F = Y on them (Zhu, Ghahramani and Lafferty 2003)."""
    return solve(seeds.Y, fixed=seeds.labelled)
