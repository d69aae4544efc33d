"""A place for each node: rows of length 1, which are alike for nodes likely to share a class."""

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.construction.features.subspace import leading_directions
from graphssl.graph.affinity import AffinityGraph
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace

COLUMNS = 50  # of random signals to diffuse, and of principal components


def by_edges(workspace: Workspace, rng: np.random.Generator) -> Array:
    """Alike for nodes that a long walk confuses."""
    graph = workspace.solver.graph
    degrees = graph.degrees / graph.degrees.max()
    noise = rng.random((COLUMNS, len(graph))).T * np.sqrt(degrees)[:, None] * graph.degrees.max()
    with solving(workspace, "placing nodes") as solve:
        U = solve(noise, shift=graph.walk_shift(0.99)).values
    # A node's own noise would set it apart from all others, so it takes its neighbours' mean.
    X = graph.average(U) + (graph.strengths == 0)[:, None] * U
    X -= X.mean(axis=1, keepdims=True)
    return directions(X, degrees)


def by_features(graph: AffinityGraph, features: NodeFeatures) -> Array:
    """Alike for nodes that have like features, and whose neighbours do."""
    X = features.scaled
    if X.shape[1] > COLUMNS:
        X = X @ leading_directions(X, COLUMNS, passes=2)
    X = np.ascontiguousarray(X.toarray() if issparse(X) else X, float)
    return directions(X + graph.average(X), np.ones(len(X)))


def directions(X: Array, weights: Array) -> Array:
    """Of the rows from their weighted mean, in float32."""
    X = X - weights @ X / weights.sum()
    X /= np.linalg.norm(X, axis=1, keepdims=True) + 1e-300
    return np.asarray(X, np.float32)


def mixed(first: Array, second: Array, share: float) -> Array:
    """Places whose products are those of the first, moved by this share to those of the second."""
    return np.hstack([(1 - share) ** 0.5 * first, share**0.5 * second])
