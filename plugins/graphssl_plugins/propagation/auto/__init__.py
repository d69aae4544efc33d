"""The default rule: a small network, trained once on thousands of tasks, that labels any graph.

labels.py        the given labels, and where each class may go
walks.py         four random walks from the labels
roles.py         each node's place in the graph, such as its degree
regression.py    ridge regression, with leave-one-out predictions
descriptions.py  regressions on the nodes' features, or on the points
evidence.py      all of those, as the network's inputs
network.py       the network, which also runs under PyTorch in `training/`
tiles.py         runs it on a few thousand nodes at a time
weights.py       reads the trained weights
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
    needs_memory,
    serial_blas,
)
from graphssl_plugins.propagation.auto.evidence import Evidence
from graphssl_plugins.propagation.auto.network import SIZES, Verdict, judge
from graphssl_plugins.propagation.auto.weights import Trained, shipped
from graphssl_plugins.propagation.beliefs import labels_on_top


def _memory(n: int, c: int) -> int:
    """In float32: the network's state and two blocks for each pair, and what describes a node."""
    return 4 * n * ((1 + SIZES["edges"].memory + 2) * c + 50)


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
    with serial_blas():
        evidence = Evidence(graph, seeds, solve, features)
        verdict = judge(trained.network(evidence.kind, like=seeds.rows), evidence)
    possible = evidence.possible
    del evidence  # it holds most of the memory, and the scores need some
    solve.finish(converged=True)  # the rule is so many rounds, and not their limit
    return Logits.of(labels_on_top(_calibrated(verdict), seeds), possible, calibrated=True)


def _calibrated(verdict: Verdict) -> Array:
    logits: Array = np.asfortranarray(verdict.logits, float)
    logits *= verdict.sharpness[:, None]
    return logits
