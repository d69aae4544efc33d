from graphssl import AffinityGraph, Scores, Seeds, Solve
from graphssl_plugins.propagation.shift import walk_shift


def consistency(graph: AffinityGraph, seeds: Seeds, solve: Solve, *, alpha: float = 0.9) -> Scores:
    """(1 - alpha) (I - alpha S)⁻¹ Y: local and global consistency (Zhou and Schölkopf, 4.9)."""
    root = graph.degrees[:, None] ** 0.5
    U = solve(root * seeds.Y, shift=walk_shift(graph, alpha))
    return U * ((1 - alpha) / alpha * root)
