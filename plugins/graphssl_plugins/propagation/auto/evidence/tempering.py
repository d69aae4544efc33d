"""Keep a few very heavy edges from drowning all the others."""

import numpy as np

from graphssl import AffinityGraph

TINIEST = np.finfo(float).tiny


def tempered(graph: AffinityGraph) -> AffinityGraph:
    """With each weight w as t log(1 + w / t), where t is the usual weight at the edge's two ends.

    Counts of calls or contacts have heavy tails, and the thousandth says less than the first. A
    weak edge keeps its weight, so it still divides what it did.
    """
    W = graph.weights
    if not W.nnz or W.data.min() == W.data.max():
        return graph
    source, target = graph.ends
    logs = np.log(W.data)
    usual = np.bincount(source, logs, len(graph)) / np.maximum(np.diff(W.indptr), 1)
    log_usual = (usual[source] + usual[target]) / 2
    # Far below t a weight is kept as it is, so clipping the ratio there changes nothing.
    log_ratios = np.maximum(logs - log_usual, -30)
    weights = np.exp(logs - log_ratios + np.log(np.logaddexp(0, log_ratios)))
    np.maximum(weights, TINIEST, out=weights)
    result = AffinityGraph(graph.nodes, type(W)((weights, W.indices, W.indptr), W.shape), False)
    result.share_structure_of(graph)
    return result
