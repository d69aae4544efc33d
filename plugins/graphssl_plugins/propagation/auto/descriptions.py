"""What the nodes' features, or the points, say of their classes.

No one regression suits texts, tables and images alike. So there are several, and the network
weighs them. All of this runs on the host.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.sparse.linalg import LinearOperator

from graphssl import AffinityGraph, Array, NodeFeatures, leading_directions
from graphssl_plugins.propagation.auto.regression import Anchors, Ridge

RANK = 64  # principal components of the features
NARROW = 400  # columns, up to which the components are exact and twice as many
CONTEXT_RANK = 32  # principal components of the smoothed features
HOPS, FADING = 6, 0.9  # of that smoothing
TELLING = 32  # columns that the regression on the most telling ones keeps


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
    """The features in several bases, each n x k. They do not depend on the labels."""

    def __init__(self, graph: AffinityGraph, features: NodeFeatures) -> None:
        self.graph, self.described, self.text = graph, features.described, features.text
        X = features.scaled
        if issparse(X):
            X = csr_array(X / (np.sqrt((X.data**2).sum() / len(graph)) or 1), dtype=np.float32)
        else:
            X = (X - X[self.described].mean(axis=0)) * self.described[:, None]
            X = (X / (np.sqrt(np.einsum("ij,ij->", X, X) / len(X)) or 1)).astype(np.float32)
        self.X, self._given = X, features.matrix

        self.own = self._principal()
        self.near = _centred(graph.average(self.own[:, -RANK:].copy()))
        self.context = self._surroundings()
        self.whitened = _whitened(self.own)
        # The last uses every column of a sparse matrix, which matters when those are rare words.
        plain = (X if issparse(X) else self.own) * np.float32(2 / len(graph) ** 0.5)
        self.refits = [Refit(self.whitened), Refit(_whitened(self.context)), Refit(plain)]

    def _principal(self) -> Array:
        X = self.X
        if issparse(X) or X.shape[1] > NARROW:
            directions = leading_directions(_operator(X, lambda block: block), RANK, passes=2)
        else:
            directions = np.linalg.eigh(X.T.astype(float) @ X)[1][:, -2 * RANK :]
        components = _padded(X @ directions.astype(np.float32))
        return _centred(components) * self.described[:, None]

    def _surroundings(self) -> Array:
        """The components of the features of each node's surroundings, with rows of length 1."""

        def smooth(block: Array) -> Array:
            total = block
            for _ in range(HOPS):
                total = self.graph.average(total)
                total *= FADING
                total += block
            return _centred(total)

        X = self.X if issparse(self.X) else self.own
        if X.shape[1] > CONTEXT_RANK:
            X = X @ leading_directions(_operator(X, smooth), CONTEXT_RANK, 2).astype(np.float32)
        E = smooth(_padded(X.toarray() if issparse(X) else X))
        lengths = np.sqrt(np.einsum("ij,ij->i", E, E))
        return _centred(E / (lengths + 0.1 * lengths.mean() + 1e-4)[:, None])

    def predictions(self, rows: Array, targets: Array, weights: Array) -> Array:
        """fits x c x n, from the labelled rows, their m x c targets and their weights."""
        keys = self._given[rows] @ self._probe if issparse(self._given) else None
        if keys is None:
            keys = np.einsum("ij,j->i", self._given[rows], self._probe)  # BLAS would round unevenly
        anchors = Anchors(rows, keys, targets, weights)

        def ridge(basis: Array, penalty: float) -> Array:
            size = float(np.einsum("ij,ij->", basis, basis)) / len(basis) + 1e-6
            fit = Ridge(basis[rows].T, targets, weights, penalty * size)
            predictions = fit(basis.T)
            predictions[:, rows] = fit.left_out
            return predictions

        of_own = [
            *anchors.linear(self.X, [1.0, 0.02]),
            ridge(self.whitened, 0.1),
            anchors.smooth(self.own, 0.5, 0.03),
            anchors.smooth(self._telling(rows, targets, weights), 0.5, 0.03),
            anchors.smooth(self._separating(rows, targets, weights), 0.5, 0.1),
        ]
        of_others = [ridge(self.near, 0.5), ridge(self.context, 1.0)]
        return np.stack([fit * self.described for fit in of_own] + of_others)

    @cached_property
    def _probe(self) -> Array:
        return np.random.default_rng(0).normal(size=self.X.shape[1])

    def _telling(self, rows: Array, targets: Array, weights: Array) -> Array:
        """The columns that differ most between the classes, scaled by how much, as a tree would."""
        Y = targets - targets.min(axis=1, keepdims=True)
        Y = Y * weights[:, None]
        sizes = Y.sum(axis=0) + 1e-9
        A = self.X[rows].astype(float)
        mean, squares = A.T @ weights / weights.sum(), (A * A).T @ weights / weights.sum()
        overall = self._column_variances
        between = ((A.T @ Y / sizes - mean[:, None]) ** 2) @ sizes / sizes.sum()
        variances = squares - mean**2 + 0.1 * overall + 1e-12
        explained = np.clip(between / variances, 0, 1)
        chance = min((len(sizes) - 1) / len(rows), 0.5)
        strengths = np.maximum(explained - chance / 2, 0) ** 2 + 0.01 * explained
        # A column fades to nothing as it nears the cut, so no tie there has to be broken.
        if len(strengths) > TELLING:
            strengths = strengths - np.partition(strengths, -TELLING - 1)[-TELLING - 1]
        kept = np.flatnonzero(strengths > 0)
        Z = self.X[:, kept]
        Z = (Z.toarray() if issparse(Z) else Z) - mean[kept].astype(np.float32)
        Z = np.asinh(Z / np.sqrt(variances[kept]).astype(np.float32))
        return _centred(_padded(Z * np.sqrt(strengths[kept]).astype(np.float32)))

    @cached_property
    def _column_variances(self) -> Array:
        return np.asarray((self.X * self.X).mean(axis=0), float)

    def _separating(self, rows: Array, targets: Array, weights: Array) -> Array:
        """The components in the metric in which each class is round, as in discriminant analysis."""
        Y = targets - targets.min(axis=1, keepdims=True)
        A = self.own[rows].astype(float)
        means = (Y * weights[:, None]).T @ A / (Y.T @ weights + 1e-9)[:, None]
        deviations = A - Y @ means
        k = A.shape[1]
        usual = float(np.einsum("ij,ij->", self.own, self.own)) / len(self.own) / k + 1e-9
        # All the nodes' covariance fills in for what few labels cannot show.
        within = (deviations.T * weights) @ deviations + 3 * k * self._covariance
        within = within / (len(rows) + 3 * k) + 0.01 * usual * np.eye(k)
        variances, directions = np.linalg.eigh(within)
        whitening = directions / np.sqrt(variances)
        centres = (means - means.mean(axis=0)) @ whitening
        spreads, axes = np.linalg.eigh(centres.T @ centres / len(centres))
        stretch = np.sqrt(np.maximum(spreads, 0) + 0.3 * spreads.mean() + 1e-9)
        return np.asarray(self.own @ (whitening @ axes * stretch).astype(np.float32))

    @cached_property
    def _covariance(self) -> Array:
        return np.asarray(self.own.T @ self.own / len(self.own), float)


def _operator(X: Array, smooth: Callable[[Array], Array]) -> LinearOperator:
    """`smooth(X)`, for finding its leading directions. Smoothing is taken for its own transpose."""

    def forward(V: Array) -> Array:
        return smooth(np.ascontiguousarray(X @ V.astype(np.float32)))

    def backward(E: Array) -> Array:
        return np.asarray(X.T @ smooth(E), float)

    return LinearOperator(X.shape, None, matmat=forward, rmatmat=backward, dtype=float)


def _centred(block: Array) -> Array:
    block -= np.ones(len(block), block.dtype) @ block / len(block)
    return block


def _padded(block: Array) -> Array:
    """Row-major, and with a column of zeros if it has none."""
    return np.ascontiguousarray(block) if block.shape[1] else np.zeros((len(block), 1), np.float32)


def _whitened(basis: Array) -> Array:
    """B with B Bᵀ the hat matrix of a ridge regression on all the nodes."""
    squares, directions = np.linalg.eigh(basis.T.astype(float) @ basis)
    slack = 0.03 * squares.mean() + 1e-6 * len(basis)
    return np.asarray(basis @ (directions / np.sqrt(squares + slack)).astype(np.float32))
