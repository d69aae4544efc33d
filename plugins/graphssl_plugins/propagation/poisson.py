from graphssl import AffinityGraph, Scores, Seeds, Solve, claims, row_by_row, row_sums


@row_by_row
@claims("scale_invariant", "class_symmetric")
def poisson(graph: AffinityGraph, seeds: Seeds, solve: Solve) -> Scores:
    """L F = Y less its mean, on each component's labelled nodes (Calder et al. 2020)."""
    Y = seeds.Y
    return solve(Y - seeds.shares * row_sums(Y)[:, None])
