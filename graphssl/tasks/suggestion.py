"""Which nodes to label next."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, on_host, parts
from graphssl._utils.memory import require_memory
from graphssl._utils.options import check_count
from graphssl.graph.inputs import undirected_on_host
from graphssl.inference.problem import Problem
from graphssl.inference.settings import RuleSettings
from graphssl.labels.decision import probabilities
from graphssl.labels.reading import NoLabels, read_labels
from graphssl.labels.values import Unset, warn_if_all_labelled
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace

PROBES = 50  # random signals, whose diffusion gives each node a position
CANDIDATES = 2000  # nodes to choose from, at least
SAMPLE = 2000  # nodes that stand for all in judging a choice, at least
TYPICALITY = 0.2  # the power of its degree that favours a node: a hub is likelier to be typical


def suggest(
    G: Any,
    labels: Any = "label",
    count: int = 10,
    *,
    weight: Hashable | None = "weight",
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
) -> list[Hashable]:
    """The unlabelled nodes whose labels would tell the most, best first.

    They are chosen as a batch, so that they do not repeat one another. `labels` may be None or
    empty, to choose the first ones.

    >>> import networkx as nx
    >>> suggest(nx.disjoint_union(nx.star_graph(4), nx.star_graph(6)), {0: "a"}, 1)
    [5]
    """
    check_count("count", count)
    graph = undirected_on_host(G, weight)
    workspace = Workspace(graph)  # the two solves share an ordering and a hierarchy
    labelled, doubt = _known(G, workspace, labels, unlabeled, unknown)
    warn_if_all_labelled(len(labelled), len(graph), unlabeled)
    unlabelled = np.setdiff1d(np.arange(len(graph)), labelled)
    count = min(count, len(unlabelled))
    if not count:
        return []

    # Sorting exponential draws over the degrees samples in proportion to them, without replacement.
    rng = np.random.default_rng(0)
    degrees = graph.degrees / graph.degrees.max()
    keys = rng.exponential(size=len(unlabelled)) / np.maximum(degrees[unlabelled], 1e-99)
    candidates = np.sort(unlabelled[np.argsort(keys)][: max(CANDIDATES, 2 * count)])
    sample = rng.permutation(len(graph))[: max(SAMPLE, 2 * count)]
    size = 40 * PROBES * len(graph) + 12 * len(candidates) * len(sample)
    require_memory(size, f"Choosing {count:,} of {len(graph):,} nodes", "Ask for fewer at a time.")
    X = _positions(workspace, rng)

    def similarity(rows: Array) -> Array:
        """Of these nodes to those of the sample, from 0 to 1."""
        K: Array = X[rows] @ X[sample].T
        K += 1
        K /= 2
        K *= graph.components[rows, None] == graph.components[sample]
        return K

    covered = np.zeros(len(sample), np.float32)
    for part in parts(len(labelled), CANDIDATES):
        np.maximum(covered, similarity(labelled[part]).max(axis=0), out=covered)
    weights = doubt[sample].astype(np.float32)
    appeal = degrees[candidates] ** TYPICALITY
    chosen = _facility_location(similarity(candidates), covered, weights, appeal, count)
    return [graph.nodes[row] for row in candidates[chosen].tolist()]


def _facility_location(
    similarity: Array, covered: Array, weights: Array, appeal: Array, count: int
) -> list[int]:
    """Greedily, the candidates that bring the sample's nodes the nearest to a label.

    `covered` is each of those nodes' similarity to its nearest label so far.
    """
    improvements = similarity - covered
    gains = np.maximum(improvements, 0, out=improvements) @ weights
    chosen = []
    for _ in range(count):
        best = int((appeal * (gains + 1e-3)).argmax())  # when nothing is left to gain, by appeal
        chosen.append(best)
        # What the best one has gained, the others can no longer gain.
        nearer = np.flatnonzero(similarity[best] > covered)
        gained = (similarity[best] - covered)[nearer]
        gains -= np.clip(similarity[:, nearer] - covered[nearer], 0, gained) @ weights[nearer]
        covered[nearer] = similarity[best, nearer]
        gains[best] = -np.inf
        appeal[best] = 1  # as an appeal of 0 times that gain would be NaN
    return chosen


def _known(
    G: Any, workspace: Workspace, labels: Any, unlabeled: object, unknown: str
) -> tuple[Array, Array]:
    """The labelled rows, and for each node how much it would matter to learn its class."""
    graph = workspace.solver.graph
    doubt = np.ones(len(graph))
    try:
        known = read_labels({} if labels is None else labels, graph.nodes, G, unlabeled, unknown)
    except NoLabels:
        return np.empty(0, np.intp), doubt
    if len(known.classes) > 1:
        settings = RuleSettings.checked(graph, "auto", "auto", {})
        answer = Problem.posed(settings, graph, graph, known).answer(workspace)
        confidence = probabilities(answer.scores, answer.seeds).max(axis=1) * (answer.columns >= 0)
        quantile = np.searchsorted(np.sort(confidence), confidence) / len(graph)
        doubt = 1.1 - quantile  # so that even the surest node counts for a little
    return on_host(known.rows), doubt


def _positions(workspace: Workspace, rng: np.random.Generator) -> Array:
    """Rows of length 1, which are alike for nodes that a long walk confuses."""
    graph = workspace.solver.graph
    degrees = graph.degrees / graph.degrees.max()
    noise = rng.random((PROBES, len(graph))).T * np.sqrt(degrees)[:, None] * graph.degrees.max()
    with solving(workspace, "placing nodes") as solve:
        U = solve(noise, shift=graph.walk_shift(0.99)).values
    # A node's own noise would set it apart from all others, so it takes its neighbours' mean.
    X = graph.average(U) + (graph.strengths == 0)[:, None] * U
    X -= X.mean(axis=1, keepdims=True)
    X -= degrees @ X / degrees.sum()
    X /= np.linalg.norm(X, axis=1, keepdims=True) + 1e-300
    return np.asarray(X, np.float32)
