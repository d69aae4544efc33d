"""Choose the nodes whose labels would tell the most."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, on_host, parts
from graphssl._utils.memory import require_memory
from graphssl._utils.options import check_count
from graphssl.construction.features.scaled import NodeFeatures, features_of
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.inputs import undirected_on_host
from graphssl.inference.problem import Problem
from graphssl.inference.result import Result
from graphssl.inference.settings import RuleSettings
from graphssl.labels.examples import candidate_mask
from graphssl.labels.reading import Labels, NoLabels, read_labels
from graphssl.labels.values import Unset, warn_if_all_labelled
from graphssl.solvers.workspace import Workspace
from graphssl.tasks.suggestion import positions
from graphssl.tasks.suggestion.covering import facility_location

CANDIDATES = 2000  # nodes to choose from, at least
SAMPLE = 2000  # nodes that stand for all in judging a choice, at least
OF_FEATURES, OF_BELIEFS = 0.7, 0.3  # their shares in a node's position
SMALL = 20  # nodes in a component whose nodes count half: its label tells nothing of the rest


def suggest(
    G: Any,
    labels: Any = "label",
    count: int = 10,
    *,
    features: Any = None,
    candidates: Any = None,
    weight: Hashable | None = "weight",
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
) -> list[Hashable]:
    """The unlabelled nodes whose labels would tell the most, best first.

    They are chosen as a batch, so that they do not repeat one another.

    Args:
        labels: As for `classify`, or None or empty to choose the first ones.
        features: As for `classify`. On a graph from `from_points`, the points by default.
        candidates: The nodes that can be labelled, as a list or a mask. By default, all.

    >>> import networkx as nx
    >>> suggest(nx.disjoint_union(nx.star_graph(4), nx.star_graph(6)), {0: "a"}, 1)
    [5]
    """
    check_count("count", count)
    graph = undirected_on_host(G, weight)
    known = _read(labels, graph, G, unlabeled, unknown)
    warn_if_all_labelled(len(known.rows), len(graph), unlabeled)
    described = features_of(features, graph, G)
    allowed = candidate_mask(candidates, graph.nodes, unknown)
    allowed[known.rows] = False
    count = min(count, int(allowed.sum()))
    if not count:
        return []
    rows = _chosen(graph, known, described, np.flatnonzero(allowed), count)
    return [graph.nodes[row] for row in rows.tolist()]


def _read(labels: Any, graph: AffinityGraph, G: Any, unlabeled: object, unknown: str) -> Labels:
    try:
        known = read_labels({} if labels is None else labels, graph.nodes, G, unlabeled, unknown)
    except NoLabels:
        return Labels([], np.empty(0, np.intp), np.empty(0, np.intp))
    return known._replace(rows=on_host(known.rows), columns=on_host(known.columns))


def _chosen(
    graph: AffinityGraph, known: Labels, features: NodeFeatures | None, allowed: Array, count: int
) -> Array:
    rng = np.random.default_rng(0)
    candidates = np.sort(rng.permutation(allowed)[: max(CANDIDATES, 2 * count)])
    sample = rng.permutation(len(graph))[: max(SAMPLE, 2 * count)]
    size = 50 * positions.COLUMNS * len(graph) + 12 * len(candidates) * len(sample)
    require_memory(size, f"Choosing {count:,} of {len(graph):,} nodes", "Ask for fewer at a time.")
    X, doubt = _places_and_doubts(graph, known, features, rng)

    def similarity(rows: Array) -> Array:
        """Of these nodes to those of the sample, from 0 to 1."""
        K: Array = X[rows] @ X[sample].T
        K += 1
        K /= 2
        if features is None or features is graph.points:  # a label stays in its component
            K *= graph.components[rows, None] == graph.components[sample]
        return K

    covered = np.zeros(len(sample), np.float32)
    for part in parts(len(known.rows), CANDIDATES):
        np.maximum(covered, similarity(known.rows[part]).max(axis=0), out=covered)
    sizes = np.bincount(graph.components)[graph.components[sample]]
    weights = (doubt[sample] * sizes / (sizes + SMALL)).astype(np.float32)
    # A node at the fringe says little of others. A hub is untypical, so it only wins a tie.
    relative = graph.degrees[candidates] / np.median(graph.degrees)
    appeal = np.minimum(relative**0.5, relative**0.01)
    return candidates[facility_location(similarity(candidates), covered, weights, appeal, count)]


def _places_and_doubts(
    graph: AffinityGraph, known: Labels, features: NodeFeatures | None, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Each node's position, and how much it would matter to learn its class."""
    workspace = Workspace(graph)  # the solves share an ordering and a hierarchy
    X = positions.by_edges(workspace, rng)
    if features is not None and features.described.any():
        X = positions.mixed(X, positions.by_features(graph, features), OF_FEATURES)
    if len(known.classes) < 2:
        return X, np.ones(len(graph))

    options = {} if features is graph.points else {"features": features}
    problem = Problem.posed(
        RuleSettings.checked(graph, "auto", "auto", options), graph, graph, known
    )
    result = Result(problem, problem.answer(workspace))
    beliefs = positions.directions(np.sqrt(result.probabilities), np.ones(len(graph)))
    return positions.mixed(
        X, beliefs, OF_BELIEFS
    ), 1.05 - result.confidence  # even the surest counts
