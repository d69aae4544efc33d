"""Features and edges together."""

import numpy as np
from scipy.sparse import diags_array, eye_array
from scipy.sparse.linalg import LinearOperator

from graphssl import (
    AffinityGraph,
    Array,
    Logits,
    NodeFeatures,
    Seeds,
    Solve,
    check_count,
    claims,
    in_parallel,
    leading_directions,
    serial_blas,
)
from graphssl_plugins.propagation.beliefs import (
    TINY,
    beliefs,
    contrast,
    labels_on_top,
    log_shares,
    reachable,
)

HOPS, FADING = 8, 0.9
FIRST, RIDGE = 2.0, 1.5
# The weights of a round's terms. docs/default.md says how they were chosen.
CONTEXT, WORDS, VOTES, OWN, SHARE, GIVEN = 1.25, 0.6, 0.3, 2.8, 1.95, 0.5
SHARPNESS = 0.3


@claims("scale_invariant", "class_symmetric")
def context(
    graph: AffinityGraph, seeds: Seeds, solve: Solve, *, features: NodeFeatures, rounds: int = 6
) -> Logits:
    """Ridge regression on each node's surroundings, retrained on its own beliefs `rounds` times."""
    check_count("rounds", rounds)
    graph, X = graph.on_host, features.unit
    seeds = seeds.moved(graph.components)
    n, c = len(graph), len(seeds.classes)
    with serial_blas():
        rank = min(max(32, 3 * c, n // 200), 128)
        E, fit = features.once("context", lambda: _surroundings(graph, X, rank))
        lengths = features.once("lengths", lambda: (X * X).sum(axis=1)[:, None])
        possible = graph.reach(features.described)[:, None] | reachable(graph, seeds)
        logits = FIRST * _standard(_ridge(E, seeds))
        trust = VOTES * (np.diff(graph.weights.indptr)[:, None] / 8) ** (1 / 3)
        nodes, given = np.full(n, 1 / n), np.log(seeds.overall_shares + TINY)
        for _ in range(rounds):
            q = beliefs(logits, seeds, possible)
            shares = q.mean(axis=0) + TINY
            excess = (q - shares) / shares**0.75
            logits = CONTEXT * _standard(((excess.T @ fit) @ E.T).T)
            logits += WORDS * _standard(X @ (X.T @ excess) - lengths * excess)  # less its own words
            logits += trust * _standard(graph.average(excess) * shares**0.25)
            logits += OWN * q + (SHARE * log_shares(q, seeds, nodes) + GIVEN * given)
    solve.finish(converged=True)  # the rule is so many rounds, and not their limit
    return Logits.of(labels_on_top(SHARPNESS * contrast(logits), seeds), possible)


def _surroundings(graph: AffinityGraph, X: Array, rank: int) -> tuple[Array, Array]:
    """The smoothed features' principal components, and the ridge fit to them of all the nodes."""
    W = graph.weights / (graph.weights.data.mean() if graph.weights.nnz else 1) + eye_array(
        len(graph)
    )
    root = diags_array(W.sum(axis=1) ** -0.5)
    smoother = (root @ W @ root * FADING).astype(np.float32)

    def smooth(block: Array) -> Array:
        result = np.empty(block.shape)

        def work(start: int, stop: int) -> None:
            total = own = block[:, start:stop].astype(np.float32, order="C")
            for _ in range(HOPS):
                total = smoother @ total
                total += own
            result[:, start:stop] = total

        in_parallel(work, block.shape[1], smoother.nnz * block.shape[1])
        return result

    def forward(V: Array) -> Array:
        E = smooth(X @ V)
        E -= E.mean(axis=0)
        return E

    A = LinearOperator(
        X.shape, None, matmat=forward, rmatmat=lambda E: X.T @ smooth(E), dtype=float
    )
    E = forward(leading_directions(A, rank, passes=2) if X.shape[1] > rank else np.eye(X.shape[1]))
    E /= np.sqrt((E * E).sum(axis=1, keepdims=True)) + TINY
    return E, E @ np.linalg.inv(E.T @ E + 0.003 * len(E) * np.eye(E.shape[1]))


def _ridge(E: Array, seeds: Seeds) -> Array:
    centre = E[seeds.rows].mean(axis=0)
    A = E[seeds.rows] - centre
    gram = A.T @ A + (RIDGE * (A * A).sum() / len(A) + TINY) * np.eye(A.shape[1])
    B = np.linalg.solve(gram, A.T @ (seeds.targets - seeds.overall_shares))
    return np.asarray((B.T @ E.T).T - centre @ B)


def _standard(X: Array) -> Array:
    X = contrast(np.asfortranarray(X))
    X /= np.sqrt(np.einsum("ij,ij->", X, X) / X.size) + TINY
    return X
