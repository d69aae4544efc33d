from collections.abc import Iterator

import numpy as np

from graphssl import (
    AffinityGraph,
    Array,
    Scores,
    Seeds,
    Solve,
    check_between,
    claims,
    follows_edges,
)


@follows_edges
@claims("nonnegative", "maximum_principle", "scale_invariant", "class_symmetric")
def lnp(
    graph: AffinityGraph,
    seeds: Seeds,
    solve: Solve,
    *,
    alpha: float = 0.99,
    patience: int | None = None,
) -> Scores | Array:
    """(1 - alpha) (I - alpha W)⁻¹ Y, with rows of W that sum to 1 (Zhang and Wang, 5).

    A node absorbs from the nodes that it points to. With `patience`, stop as the paper does, once
    no label has changed for that many steps. That is often not the limit's labels.
    """
    shift = graph.walk_shift(alpha)
    if patience is None:
        return solve(graph.degrees[:, None] * seeds.Y, shift=shift) * ((1 - alpha) / alpha)
    check_between("patience", patience, 0)
    previous, still = None, 0
    for F in solve.approximate(iterates(graph, seeds.Y, alpha), "propagation"):
        best = F.max(axis=1, keepdims=True)
        # Rounding must not keep a tie changing for ever.
        labels = np.where(best[:, 0] > 0, (best * (1 - 1e-9) <= F).argmax(axis=1), -1)
        still = still + 1 if previous is not None and (labels == previous).all() else 0
        previous = labels
        if still >= patience:
            break
    return F


def iterates(graph: AffinityGraph, Y: Array, alpha: float) -> Iterator[Array]:
    """F ← alpha W F + (1 - alpha) Y, from F = Y (Zhang and Wang, 5)."""
    F = Y
    while True:
        F = alpha * (graph.weights @ F) / graph.degrees[:, None] + (1 - alpha) * Y
        yield F
