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
from graphssl.labels.reading import NoLabels, Unset, read_labels
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace

PROBES = 50  # random signals, whose diffusion gives each node a position
CANDIDATES, WITNESSES = 2000, 2000  # at least so many nodes are offered, and stand for the rest


def suggest(
    G: Any,
    labels: Any = "label",
    count: int = 10,
    *,
    weight: Hashable | None = "weight",
    unlabeled: object = Unset.UNSET,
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
    covered, doubt = _known(G, workspace, labels, unlabeled)
    free = np.setdiff1d(np.arange(len(graph)), covered)
    if not (count := min(count, len(free))):
        return []
    rng, degrees = np.random.default_rng(0), graph.degrees / graph.degrees.max()
    offered = free[np.argsort(rng.exponential(size=len(free)) / np.maximum(degrees[free], 1e-99))]
    offered = np.sort(offered[: max(CANDIDATES, 2 * count)])
    witnesses = rng.permutation(len(graph))[: max(WITNESSES, 2 * count)]
    need = 40 * PROBES * len(graph) + 12 * len(offered) * len(witnesses)
    require_memory(need, f"Choosing {count:,} of {len(graph):,} nodes", "Ask for fewer at a time.")
    X = _positions(workspace, rng)

    def likeness(rows: Array) -> Array:
        joined = graph.components[rows, None] == graph.components[witnesses]
        return np.asarray((1 + X[rows] @ X[witnesses].T) / 2 * joined)

    # Greedy facility location: each choice brings the most witnesses nearer to a label.
    cover = np.zeros(len(witnesses), np.float32)
    for part in parts(len(covered), CANDIDATES):
        np.maximum(cover, likeness(covered[part]).max(axis=0), out=cover)
    K, weights = likeness(offered), doubt[witnesses].astype(np.float32)
    appeal = degrees[offered] ** 0.2  # a well-connected node is likelier to be typical
    gains, chosen = np.maximum(K - cover, 0) @ weights, []
    for _ in range(count):
        best = int((appeal * (gains + 1e-3)).argmax())
        chosen.append(graph.nodes[int(offered[best])])
        nearer = np.flatnonzero(K[best] > cover)
        gains -= (
            np.clip(K[:, nearer] - cover[nearer], 0, (K[best] - cover)[nearer]) @ weights[nearer]
        )
        cover[nearer], appeal[best], gains[best] = K[best, nearer], 1, -np.inf
    return chosen


def _known(G: Any, workspace: Workspace, labels: Any, unlabeled: object) -> tuple[Array, Array]:
    """The labelled rows, and for each node how much it would matter to learn its class."""
    graph = workspace.solver.graph
    doubt = np.ones(len(graph))
    try:
        known = read_labels({} if labels is None else labels, graph.nodes, G, unlabeled)
    except NoLabels:
        return np.empty(0, np.intp), doubt
    if len(known.classes) > 1:
        settings = RuleSettings.checked(graph, "auto", "auto", {})
        answer = Problem.posed(settings, graph, graph, known).answer(workspace)
        confidence = probabilities(answer.scores, answer.seeds).max(axis=1) * (answer.columns >= 0)
        doubt = 1.1 - np.searchsorted(np.sort(confidence), confidence) / len(graph)
    return on_host(known.rows), doubt


def _positions(workspace: Workspace, rng: np.random.Generator) -> Array:
    """Rows of length 1, which are alike for nodes that a long walk confuses."""
    graph = workspace.solver.graph
    degrees = graph.degrees / graph.degrees.max()
    noise = rng.random((PROBES, len(graph))).T * np.sqrt(degrees)[:, None] * graph.degrees.max()
    with solving(workspace, "placing nodes") as solve:
        U = solve(noise, shift=graph.walk_shift(0.99)).values
    X = graph.average(U) + (graph.strengths == 0)[:, None] * U
    X -= X.mean(axis=1, keepdims=True)
    X -= degrees @ X / degrees.sum()
    return np.asarray(X / (np.linalg.norm(X, axis=1, keepdims=True) + 1e-300), np.float32)
