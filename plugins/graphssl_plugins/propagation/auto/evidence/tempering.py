"""Keep a few very heavy edges from drowning all the others."""

from math import log

import numpy as np

from graphssl import AffinityGraph

NEGLIGIBLE = 0.01  # of the usual weight
SILENT = 1e-30  # a factor under which float32 walks ignore an edge, and exact solves still see it
TINIEST = np.finfo(float).tiny


def tempered(graph: AffinityGraph) -> AffinityGraph:
    """With each weight w as t log(1 + w / t), where t is the usual weight at the edge's two ends.

    Counts of calls or contacts have heavy tails, and the thousandth says less than the first. A
    weak edge stays weak, so it still divides what it did.
    """
    W = graph.weights
    if not W.nnz or W.data.min() == W.data.max():
        return graph
    source, target = graph.ends
    logs = np.log(W.data)
    # An edge has a say in what is usual by the root of its chance. A kernel matrix has many
    # negligible entries, and by a plain mean all its real edges would count as very heavy.
    says = np.sqrt(W.data / graph.degrees[source])
    totals = np.maximum(np.bincount(source, says, len(graph)), TINIEST)
    usual = np.bincount(source, says * logs, len(graph)) / totals
    log_usual = (usual[source] + usual[target]) / 2
    # Far below t a weight is kept as it is, so clipping the ratio there changes nothing.
    log_ratios = np.maximum(logs - log_usual, -30)
    weights = np.exp(logs - log_ratios + np.log(np.logaddexp(0, log_ratios)))
    # A walk must not count a node as reached through an edge that is negligible at both its ends.
    weights[logs < np.minimum(usual[source], usual[target]) + log(NEGLIGIBLE)] *= SILENT
    np.maximum(weights, TINIEST, out=weights)
    result = AffinityGraph(graph.nodes, type(W)((weights, W.indices, W.indptr), W.shape), False)
    result.share_structure_of(graph)
    return result
