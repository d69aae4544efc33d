from graphssl import AffinityGraph, Scores, Seeds, Solve, check_between, claims, row_by_row


@row_by_row
@claims("nonnegative", "maximum_principle", "class_symmetric")
def laplacian(graph: AffinityGraph, seeds: Seeds, solve: Solve, *, mu: float = 1.0) -> Scores:
    """mu (mu I + L)⁻¹ Y: unnormalised regularisation (Zhou and Schölkopf, section 4)."""
    check_between("mu", mu, 0)
    return solve(seeds.Y, shift=mu) * mu
