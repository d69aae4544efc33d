from graphssl import AffinityGraph, Scores, Seeds, Solve, claims, row_by_row


@row_by_row
@claims("nonnegative", "maximum_principle", "scale_invariant", "class_symmetric")
def commute(graph: AffinityGraph, seeds: Seeds, solve: Solve, *, alpha: float = 0.9) -> Scores:
    """(D - alpha W)⁻¹ Y: the unnormalised commute rule (Zhou and Schölkopf, section 3)."""
    return solve(seeds.Y, shift=graph.walk_shift(alpha)) / alpha
