"""Keep a few very heavy edges from drowning all the others."""

from math import inf, log
from typing import NamedTuple

import numpy as np

from graphssl import AffinityGraph, Array

NEGLIGIBLE = 0.01  # of the usual weight
SILENT = 1e-30  # a factor under which float32 walks ignore an edge, and exact solves still see it
TINIEST = np.finfo(float).tiny


class Tempered(NamedTuple):
    graph: AffinityGraph  # with the weights that walks and beliefs follow
    neighbours: Array  # of each node, less the negligible ones, which in a kernel matrix are most


def tempered(graph: AffinityGraph) -> Tempered:
    """With each weight w as t log(1 + w / t), where t is the usual weight at the edge's two ends.

    Counts of calls or contacts have heavy tails, and the thousandth says less than the first. A
    weak edge stays weak, so it still divides what it did.
    """
    W = graph.weights
    # The weights between points were made for this rule, and need no tempering.
    if graph.points is not None or _all_equal(graph):
        return Tempered(graph, np.diff(W.indptr))
    source, target = graph.ends
    logs = np.log(W.data)
    # An edge has a say in what is usual by the root of its chance. A kernel matrix has many
    # negligible entries, and by a plain mean all its real edges would count as very heavy.
    says = np.sqrt(W.data / graph.degrees[source])
    totals = np.maximum(np.bincount(source, says, len(graph)), TINIEST)
    usual = np.bincount(source, says * logs, len(graph)) / totals
    usual = graph.band.by_column(usual)
    log_usual = (usual[source] + usual[target]) / 2
    # Far below t a weight is kept as it is, so clipping the ratio there changes nothing.
    log_ratios = np.maximum(logs - log_usual, -30)
    weights = np.exp(logs - log_ratios + np.log(np.logaddexp(0, log_ratios)))
    # A walk must not count a node as reached through an edge that is negligible at both its ends.
    negligible = logs < np.minimum(usual[source], usual[target]) + log(NEGLIGIBLE)
    weights[negligible] *= SILENT
    np.maximum(weights, TINIEST, out=weights)
    return Tempered(graph.reweighted(weights), np.bincount(source, 1.0 - negligible, len(graph)))


def _all_equal(graph: AffinityGraph) -> bool:
    """Whether every edge has the same weight."""
    weights, largest = graph.weights.data, graph.band.largest
    lightest, heaviest = (weights.min(), weights.max()) if len(weights) else (inf, 0.0)
    return bool(largest(heaviest) <= -largest(-lightest))
