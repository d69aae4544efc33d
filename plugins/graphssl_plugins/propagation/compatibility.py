import numpy as np

from graphssl import (
    AffinityGraph,
    Array,
    Logits,
    NodeFeatures,
    Seeds,
    Solve,
    check_count,
    claims,
    softmax,
)
from graphssl_plugins.propagation.beliefs import (
    TINY,
    beliefs,
    contrast,
    labels_on_top,
    mean,
    reachable,
)
from graphssl_plugins.propagation.logistic import logistic
from graphssl_plugins.propagation.mixing import Mixing


@claims("scale_invariant", "class_symmetric")
def compatibility(
    graph: AffinityGraph,
    seeds: Seeds,
    solve: Solve,
    *,
    features: NodeFeatures | None = None,
    rounds: int = 12,
) -> Logits:
    """Neighbours vote for the classes that their own class is seen next to, alike or not."""
    check_count("rounds", rounds)
    J = np.asarray(_affinities(Mixing(graph, seeds)), like=seeds.rows)
    if features is None:
        possible, alone = reachable(seeds), 0 * seeds.Y + np.log(seeds.overall_shares + TINY)
    else:
        own = logistic(graph, seeds, solve, features=features)
        possible, alone = (np.asarray(a, like=seeds.rows) for a in (own.possible, own.rows))
    neighbours = np.diff(graph.weights.indptr)[:, None]
    # A hub's many neighbours are not independent witnesses.
    witnesses = np.minimum(neighbours, np.sqrt(10 * neighbours))
    ends = neighbours[:, 0] / max(graph.weights.nnz, 1)
    logits = alone
    for _ in range(rounds):
        q = beliefs(logits.copy(order="K"), seeds, possible)
        votes = (J @ graph.average(q - mean(q, ends)).T).T * witnesses
        votes *= _trust(alone[seeds.rows], votes[seeds.rows], seeds.targets)
        logits = (logits + alone + votes) / 2  # undamped, two sides would flip each other for ever
    solve.finish(converged=True)  # the rule is so many rounds, and not their limit
    return Logits.of(labels_on_top(contrast(logits), seeds), possible)


def _trust(alone: Array, votes: Array, targets: Array) -> float:
    """The weight of the votes, up to 1, under which the given labels are likeliest."""

    def likelihood(weight: float) -> float:
        P = softmax(alone + weight * votes, targets[:1] >= 0)
        return float((targets * np.log(P + TINY)).sum())

    return max((0, 0.1, 0.2, 0.35, 0.6, 1), key=lambda weight: round(likelihood(weight), 6))


def _affinities(mixing: Mixing) -> Array:
    """c x c: how much more often than by chance two classes are neighbours, less sampling noise."""
    root = np.sqrt(mixing.joint.sum(axis=0)) + TINY
    chance = np.outer(root, root)
    strengths, patterns = np.linalg.eigh(mixing.joint / chance - chance)
    noise = np.sqrt(len(root) / max(mixing.pairs, 1))
    kept = np.maximum(strengths**2 - noise**2, 0) ** (0.5 / mixing.hops)
    lift = (patterns * np.sign(strengths) * kept) @ patterns.T / chance
    return np.asarray(np.clip(lift, -2, 2))
