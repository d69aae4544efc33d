"""The nodes' features, or the points, in several bases. They do not depend on the labels.

All of this is on the host, in float32.
"""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.sparse.linalg import LinearOperator

from graphssl import AffinityGraph, Array, NodeFeatures, leading_directions

type Matrix = Any  # dense, or sparse by rows

RANK = 64  # principal components of the features
NARROW = 400  # dense columns, up to which the components are exact and twice as many
CONTEXT_RANK = 32  # principal components of the smoothed features
HOPS, FADING = 6, 0.9  # of that smoothing


class Refit:
    """B Bᵀ without its diagonal: each node's beliefs, as foretold from those of nodes like it."""

    def __init__(self, basis: Array) -> None:
        self._basis = basis
        self._diagonal = np.asarray((basis * basis).sum(axis=1))[:, None]

    def __call__(self, block: Array) -> Array:
        fitted: Array = self._basis @ (self._basis.T @ block)
        fitted -= self._diagonal * block
        return fitted


class Descriptions:
    """Each basis is n x k.

    Attributes:
        X: The scaled features, with rows of usual length 1. Dense ones are centred.
        own: Their principal components.
        whitened: Those, with about equal variances.
        near: The mean of each node's neighbours' components.
        context: The components of the features of each node's wider surroundings.
    """

    def __init__(self, graph: AffinityGraph, features: NodeFeatures, are_points: bool) -> None:
        self.described, self.text, self.are_points = features.described, features.text, are_points
        self.as_given = _columns_in_use(features.matrix)
        self.X = _of_unit_length(_columns_in_use(features.scaled), self.described)
        self.own = _centred(_principal(self.X)) * self.described[:, None]
        self.whitened = _whitened(self.own)
        self.near = _centred(graph.average(self.own[:, -RANK:].copy()))
        self.context = self._surroundings(graph)
        # The last uses every column of a sparse matrix, which matters when those are rare words.
        plain = (self.X if issparse(self.X) else self.own) * np.float32(2 / len(graph) ** 0.5)
        self.refits = [Refit(self.whitened), Refit(_whitened(self.context)), Refit(plain)]

    def _surroundings(self, graph: AffinityGraph) -> Array:
        smooth = partial(_smoothed, graph)
        if issparse(self.X):
            # Smoothing first finds the words that go with the graph, which the components may miss.
            E = smooth(_projected(self.X, CONTEXT_RANK, smooth))
        else:
            E = _exact_components(smooth(self.own), CONTEXT_RANK)
        lengths = np.sqrt(np.einsum("ij,ij->i", E, E))
        return _centred(E / (lengths + 0.1 * lengths.mean() + 1e-4)[:, None])


def describe(
    given: AffinityGraph, graph: AffinityGraph, features: NodeFeatures | None
) -> Descriptions | None:
    """Of the features, or else of the graph's points. None if there are none that say anything."""
    are_points = features is None
    features = given.points if features is None else features
    if features is None or not features.described.any():
        return None
    # They are kept for other labels on the same graph, without keeping that graph alive.
    key = weakref.ref(given), are_points
    return features.once(key, lambda: Descriptions(graph.on_host, features, are_points))


def _columns_in_use(X: Matrix) -> Matrix:
    """Hashed words have millions of columns, which are nearly all empty."""
    if not issparse(X):
        return X
    used = np.zeros(X.shape[1], bool)
    used[X.indices] = True
    columns = (np.cumsum(used, dtype=np.int32) - 1)[X.indices]
    return csr_array((X.data, columns, X.indptr), shape=(X.shape[0], max(used.sum(), 1)))


def _of_unit_length(X: Matrix, described: Array) -> Matrix:
    if issparse(X):
        size = np.sqrt((X.data**2).sum() / X.shape[0])
        return csr_array(X / (size or 1), dtype=np.float32)
    X = (X - X[described].mean(axis=0)) * described[:, None]
    X /= np.sqrt(np.einsum("ij,ij->", X, X) / len(X)) or 1
    return X.astype(np.float32)


def _principal(X: Array) -> Array:
    if issparse(X) or X.shape[1] > NARROW:
        return _projected(X, RANK, lambda block: block)
    return _exact_components(X, 2 * RANK)


def _exact_components(X: Array, count: int) -> Array:
    precise = X.astype(float)
    _, directions = np.linalg.eigh(precise.T @ precise)
    return np.asarray(X @ directions[:, -count:].astype(np.float32))


def _projected(X: Array, count: int, smooth: Callable[[Array], Array]) -> Array:
    """X along the leading directions of `smooth(X)`. Smoothing stands in for its own transpose."""

    def forward(V: Array) -> Array:
        return smooth(np.ascontiguousarray(X @ V.astype(np.float32)))

    def backward(E: Array) -> Array:
        return np.asarray(X.T @ smooth(E), float)

    A = LinearOperator(X.shape, forward, backward, matmat=forward, rmatmat=backward, dtype=float)
    return padded(X @ leading_directions(A, count, passes=2).astype(np.float32))


def _smoothed(graph: AffinityGraph, block: Array) -> Array:
    total = block
    for _ in range(HOPS):
        total = graph.average(total)
        total *= FADING
        total += block
    return _centred(total)


def _centred(block: Array) -> Array:
    block -= np.ones(len(block), block.dtype) @ block / len(block)
    return block


def padded(block: Array) -> Array:
    """Row-major, and with a column of zeros if it has none."""
    return np.ascontiguousarray(block) if block.shape[1] else np.zeros((len(block), 1), np.float32)


def _whitened(basis: Array) -> Array:
    """B, such that B Bᵀ is the hat matrix of a ridge regression on all the nodes."""
    precise = basis.astype(float)
    squares, directions = np.linalg.eigh(precise.T @ precise)
    slack = 0.03 * squares.mean() + 1e-6 * len(basis)
    return np.asarray(basis @ (directions / np.sqrt(squares + slack)).astype(np.float32))
