"""The default rule: a small network, trained once on thousands of tasks, that labels any graph.

evidence/    its inputs: walks from the labels, and regressions on roles and features
network/     the network, which also runs under PyTorch in `training/`
task.py      runs the one on the other
tiles.py     a few thousand nodes at a time
weights.py   reads the trained weights
"""

import numpy as np

from graphssl import (
    AffinityGraph,
    Array,
    Logits,
    NodeFeatures,
    Seeds,
    Solve,
    claims,
    in_bands,
    needs_memory,
    serial_blas,
)
from graphssl_plugins.propagation.auto.evidence.gathering import gather
from graphssl_plugins.propagation.auto.network import level
from graphssl_plugins.propagation.auto.network.task import SIZES
from graphssl_plugins.propagation.auto.network.verdict import judge
from graphssl_plugins.propagation.auto.task import TiledTask
from graphssl_plugins.propagation.auto.weights import Trained, shipped
from graphssl_plugins.propagation.beliefs import reachable

RULED_OUT = -690.0  # stands in for the log of 0, since scores must be finite


def _memory(n: int, c: int, described: bool) -> int:
    """In float32: the network's state and a few blocks for each pair, and what describes a node."""
    if described:  # the regressions' predictions, and the features in several bases
        return 4 * n * ((1 + SIZES["features"].memory + 24) * c + 700)
    return 4 * n * ((1 + SIZES["edges"].memory + 2) * c + 50)


@in_bands
@needs_memory(_memory)
@claims("scale_invariant", "class_symmetric")
def auto(
    graph: AffinityGraph, seeds: Seeds, solve: Solve, *, features: NodeFeatures | None = None
) -> Logits:
    """The default: a small trained network, which has nothing to tune."""
    return learned(shipped(), graph, seeds, solve, features)


def learned(
    trained: Trained,
    graph: AffinityGraph,
    seeds: Seeds,
    solve: Solve,
    features: NodeFeatures | None = None,
) -> Logits:
    """The default rule, with any weights that `training/` has written."""
    solve.finish(converged=True)  # the rule is so many rounds, and not their limit
    rows = graph.band.rows
    own = seeds.in_rows(rows)
    with serial_blas():
        evidence = gather(graph, seeds, solve, features)
        if evidence is None:
            return _as_scores(0 * own.Y, _reachable(seeds, rows), own)
        weights, task = trained.network(evidence.kind, like=seeds.rows), TiledTask(evidence)
        verdict = judge(weights, task)
        shift = level.shift(weights, task, level.signs(task.xp, task.summary, verdict.tallies))
    surest, classes, c = evidence.labels.surest, evidence.classes, len(seeds.classes)
    judged = _widened(evidence.possible(slice(None)).T, classes, c)
    possible = judged if evidence.kind == "features" else _reachable(seeds, rows)
    # The network has not looked at a component that has one class, and so has no doubt of it.
    trust = np.where(judged.any(axis=1), verdict.trust * evidence.familiarity, 1)
    del evidence, task, judged  # they hold most of the memory, and the scores need some

    logits = verdict.logits.astype(float, order="F")
    logits *= (verdict.sharpness * np.exp(shift))[:, None]
    if seeds.weights is not None:
        logits += np.log(surest)  # a class whose every label is doubted is that much less likely
    return _as_scores(_widened(logits, classes, c), possible, own, trust)


def _widened(block: Array, classes: Array, c: int) -> Array:
    """With a column of zeros for each class that the network was not asked about."""
    if len(classes) == c:
        return block
    wide = np.zeros((len(block), c), block.dtype, order="F", like=block)
    wide[:, classes] = block
    return wide


def _reachable(seeds: Seeds, rows: slice) -> Array:
    possible = reachable(seeds)
    return possible if len(possible) == 1 else possible[rows]


def _as_scores(logits: Array, possible: Array, seeds: Seeds, trust: Array | None = None) -> Logits:
    """Log-probabilities, made in place and a column at a time, which takes no second block."""
    if not possible.all():
        for column, allowed in zip(logits.T, possible.T, strict=True):
            column[:] = np.where(allowed, column, RULED_OUT)
    logits[seeds.rows] = np.maximum(np.log(seeds.targets + 1e-300), RULED_OUT)
    logits -= logits.max(axis=1, keepdims=True)
    totals = sum(np.exp(column) for column in logits.T)
    logits -= np.log(totals)[:, None]
    return Logits.of(logits, possible, calibrated=True, trust=trust)
