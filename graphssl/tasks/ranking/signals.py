"""What each node has in common with the positives.

A positive is always near itself. So each signal also gives what the positives would get from one
another alone, which shows how much the signal is worth.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.examples import Examples

ALPHA = 0.9  # the chance that the walk goes on, as under the rule commute
FAINT = 0.1  # of a walk's mean. Below it, a node is simply far, and how far says little more


class Prior(NamedTuple):
    """A normal belief in a signal's coefficient, which few positives change little."""

    mean: float
    deviation: float


NEARNESS = Prior(1.5, 0.5)
AVOIDANCE = Prior(-0.7, 0.3)  # of nearness to the negatives
DEGREE = Prior(0.2, 0.35)
ADJACENCY = Prior(-0.2, 0.45)  # the walk has counted the positive neighbours already
LIKENESS = Prior(0.3, 0.45)


class Signal(NamedTuple):
    values: Array  # for all n nodes
    left_out: Array  # for each positive, from the others alone
    prior: Prior


def nearness(graph: AffinityGraph, log_walk: Array, positives: Examples) -> Signal:
    """From the log of the positives' walk over its mean."""
    rows, walk = positives.rows, np.exp(log_walk)
    edges = graph.weights[rows]
    chances = csr_array(edges / graph.degrees[rows][:, None])
    back = chances.multiply(edges / graph.degrees).sum(axis=1)
    # What a positive hears from its neighbours, less what is only its own walk come back.
    heard = chances @ walk - ALPHA * back * walk[rows]
    return Signal(np.maximum(log_walk, np.log(FAINT)), np.log(np.maximum(heard, FAINT)), NEARNESS)


def avoidance(log_walk: Array, positives: Examples) -> Signal:
    """From the log of the negatives' walk over its mean."""
    values = np.logaddexp(log_walk, np.log(FAINT))
    return Signal(values, values[positives.rows], AVOIDANCE)


def of_edges(graph: AffinityGraph, positives: Examples) -> Iterator[Signal]:
    """The numbers of each node's neighbours, and of those that are positives."""
    W, rows = graph.weights, positives.rows
    neighbours = np.log(np.maximum(np.diff(W.indptr), 1), dtype=np.float32)
    # Hubs count as far as the positives are hubs. To have more edges than any is no evidence.
    neighbours = np.minimum(neighbours, neighbours[rows].max())
    yield Signal(neighbours, neighbours[rows], DEGREE)

    edges = W[rows]
    counts = np.bincount(
        edges.indices, np.repeat(positives.weights, np.diff(edges.indptr)), len(graph)
    )
    counts = np.log1p(counts, dtype=np.float32)
    yield Signal(counts, counts[rows], ADJACENCY)


def of_features(
    graph: AffinityGraph, features: NodeFeatures, positives: Examples
) -> Iterator[Signal]:
    """How like the positives' mean a node's features are, and those of the nodes around it."""
    X, described = features.scaled, features.described
    rows, shares = positives.rows, positives.weights * described[positives.rows]
    if not shares.any():
        return
    shares = shares / shares.sum()
    usual = np.asarray(X.T @ described / described.sum())
    direction = X[rows].T @ shares - usual
    likeness = (X @ direction - usual @ direction) * described

    # A positive's own features are part of that mean. Its row is left out as the sum is smoothed.
    spread = csr_array(
        (np.ones(len(rows)), rows, np.arange(len(rows) + 1)), (len(rows), len(graph))
    )
    for hops in 0, 2:
        for _ in range(hops):
            likeness = graph.average(likeness[:, None])[:, 0]
            spread = csr_array(spread / graph.degrees) @ graph.weights
        own = shares * _centred_products(spread @ X, spread @ described, X[rows], usual)
        left_out = (likeness[rows] - own) / np.maximum(1 - shares, 1e-9)
        unit = 2 * np.delete(likeness, rows).std() + 1e-12 if len(rows) < len(graph) else 1.0
        # The arcsinh keeps a node with one wild feature from the top.
        yield Signal(2 * np.arcsinh(likeness / unit), 2 * np.arcsinh(left_out / unit), LIKENESS)


def _centred_products(A: Array, parts: Array, B: Array, usual: Array) -> Array:
    """Row by row, (A - parts * usual) · (B - usual), with sparse rows kept sparse."""
    products = (A * B).sum(axis=1)
    return np.asarray(products - A @ usual - parts * (B @ usual - usual @ usual))
