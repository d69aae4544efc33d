from graphssl import AffinityGraph, Scores, Seeds, Solve, follows_edges
from graphssl_plugins.propagation.shift import walk_shift


@follows_edges
def lnp(graph: AffinityGraph, seeds: Seeds, solve: Solve, *, alpha: float = 0.99) -> Scores:
    """(1 - alpha) (I - alpha W)⁻¹ Y, with rows of W that sum to 1 (Zhang and Wang, 5).

    A node absorbs from the nodes that it points to.
    """
    U = solve(graph.degrees[:, None] * seeds.Y, shift=walk_shift(graph, alpha))
    return U * ((1 - alpha) / alpha)
