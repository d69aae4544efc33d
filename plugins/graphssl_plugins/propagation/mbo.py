"""Poisson MBO (Calder, Cook, Thorpe and Slepčev 2020), after Merriman, Bence and Osher's scheme."""

from graphssl import (
    AffinityGraph,
    Array,
    Logits,
    Seeds,
    Solve,
    balanced,
    check_between,
    check_count,
    claims,
    row_sums,
    softmax,
)
from graphssl_plugins.propagation.beliefs import labels_on_top, reachable
from graphssl_plugins.propagation.poisson import poisson

LEVELS = 256  # that a node's share of a class can take
SETTLED = 1e-3  # the share of the nodes that may still change class in the last round


@claims("scale_invariant", "class_symmetric", linear=False)
def mbo(
    graph: AffinityGraph, seeds: Seeds, solve: Solve, *, time: float = 40.0, rounds: int = 20
) -> Logits:
    """Poisson's classes, then up to `rounds` of diffusion and thresholding to the class shares.

    The shares are `priors`, or else those of each component's labels. A round diffuses for `time`
    over the largest degree. The defaults are the paper's.
    """
    check_between("time", time, 0)
    check_count("rounds", rounds, 1)
    possible = reachable(seeds)
    first = poisson(graph, seeds, solve)
    membership = _threshold(first.rows / (first.tie[:, None] + 1e-300), possible)

    # One implicit step of the heat equation is (L + rate) U = rate membership + source. A constant
    # on all of a row's classes changes none of their order, so 1 is added to both terms. The right
    # side is then positive, and no node is far from it.
    rate = graph.component_maxima(graph.degrees) / time
    Y = seeds.Y
    source = (Y + (1 - seeds.shares) * row_sums(Y)[:, None]) * graph.degrees[:, None]
    diffusion = solve.prepare(shift=rate, solves=rounds)
    U = None
    for _ in range(rounds):
        U = diffusion.solve(rate[:, None] * (membership + 1) + source, start=U)
        logits = balanced(Logits.of(U.values, possible), seeds, graph).rows
        previous, membership = membership, _threshold(logits, possible)
        if row_sums(membership - previous).mean() / 2 < SETTLED:
            break
    solve.finish(converged=True)  # the rule is so many rounds, and not their limit
    logits -= logits.mean(axis=1, keepdims=True)
    return Logits.of(labels_on_top(logits, seeds), possible)


def _threshold(logits: Array, possible: Array) -> Array:
    """About 1 for each node's best class. It is a steep softmax, so that tied classes share it.

    Each round magnifies a node's lead. So the shares are rounded, or a solver's error would grow
    into a class.
    """
    shares = softmax(logits.copy(order="K"), possible)
    rounded: Array = (shares * LEVELS).round() / LEVELS
    return rounded
