"""Kernel ridge regression on a bounded number of the labelled rows, on the host."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import issparse

from graphssl import Array, in_parallel
from graphssl_plugins.propagation.auto.evidence.descriptions import Matrix
from graphssl_plugins.propagation.auto.evidence.regression import left_out

MOST_ANCHORS = 600  # the cost of a fit grows with their cube
WIDTH = 0.5  # of the smooth kernel, over the usual length of a row
ENTRIES = 2**17  # of a kernel that are formed at a time


class Anchors:
    """The labelled rows that a kernel regression is built on.

    Identical rows are merged, and of too many an even sample is taken. Both go by the features
    alone, so the order of the nodes cannot count.

    Attributes:
        rows: Of the anchors, among the nodes.
    """

    def __init__(self, X: Array, rows: Array, targets: Array, weights: Array) -> None:
        _, first, group = np.unique(_keys(X[rows]), return_index=True, return_inverse=True)
        totals = np.bincount(group, weights)
        sums = np.zeros((len(first), targets.shape[1]))
        np.add.at(sums, group, targets * weights[:, None])

        # A row's chance of being kept follows its weight, so that rare classes stay.
        chances = np.ones(len(first))
        if len(first) > MOST_ANCHORS:
            chances = np.minimum(totals * (MOST_ANCHORS / totals.sum()), 1)
        places = np.cumsum(chances) + 0.318  # off the whole numbers, where rounding would decide
        kept = np.diff(np.floor(places), prepend=0) > 0
        self.rows = rows[first[kept]]
        self._targets = (sums / totals[:, None])[kept]
        self._weights = (totals / chances)[kept] * chances.mean()

        # A label that is no anchor needs no leaving out.
        used = kept[group]
        self._label_rows, self._label_targets = rows[used], targets[used]
        self._label_anchors = (np.cumsum(kept) - 1)[group[used]]
        self._label_parts = (weights / totals[group])[used]

    def _fit(self, gram: Array, penalty: float, apply: Callable[[Array], Array]) -> Array:
        """c x n predictions. `apply` multiplies a block by the kernel of the nodes and anchors."""
        size = float(np.trace(gram)) / len(gram) or 1.0
        slack = penalty * size / self._weights
        inverse = np.linalg.inv(gram + size + np.diag(slack))  # `size` stands for a constant
        coefficients = inverse @ self._targets
        constant = size * coefficients.sum(axis=0)
        predictions = np.ascontiguousarray((apply(coefficients) + constant).T, np.float32)

        fitted = self._targets - slack[:, None] * coefficients
        leverages = (1 - slack * np.diag(inverse))[self._label_anchors] * self._label_parts
        predictions[:, self._label_rows] = left_out(
            fitted[self._label_anchors], self._label_targets, leverages
        )
        return predictions

    def linear(self, X: Matrix, penalties: list[float]) -> list[Array]:
        """Linear fits to all the columns of X, which may be sparse."""
        A = X[self.rows]
        gram = A @ A.T
        gram = np.asarray(gram.toarray() if issparse(gram) else gram, float)

        def apply(coefficients: Array) -> Array:
            return np.asarray(X @ (A.T @ coefficients).astype(X.dtype))

        return [self._fit(gram, penalty, apply) for penalty in penalties]

    def smooth(self, Z: Array, penalty: float) -> Array:
        """A fit with a Matérn kernel to the rows of Z, which is centred."""
        scale = WIDTH * (float(np.einsum("ij,ij->", Z, Z, dtype=float)) / len(Z)) ** 0.5
        Z = Z / np.float32(scale or 1)
        A = Z[self.rows]

        def apply(coefficients: Array) -> Array:
            result, factors = (
                np.empty((len(Z), coefficients.shape[1])),
                coefficients.astype(Z.dtype),
            )
            size = max(ENTRIES // len(A), 1)

            def work(first: int, last: int) -> None:
                for start in range(first * size, last * size, size):
                    part = slice(start, start + size)
                    result[part] = _matern(Z[part], A) @ factors

            in_parallel(work, -(-len(Z) // size), 8 * len(Z) * len(A))
            return result

        precise = A.astype(float)
        return self._fit(_matern(precise, precise), penalty, apply)


def _matern(X: Array, A: Array) -> Array:
    """(1 + r) exp(-r) of the distances. It is flat at 0, so rounding in a distance does no harm."""
    r = X @ (-2 * A.T)
    r += np.einsum("ij,ij->i", X, X)[:, None]
    r += np.einsum("ij,ij->i", A, A)
    np.sqrt(np.clip(r, 0, 3600, out=r), out=r)
    kernel: Array = np.exp(-r)
    r += 1
    kernel *= r
    return kernel


def _keys(A: Array) -> Array:
    """A number for each row, which is the same for equal rows and seldom for others."""
    direction = np.random.default_rng(0).normal(size=A.shape[1])
    # Not BLAS, which may round equal rows differently.
    return np.asarray(A @ direction if issparse(A) else np.einsum("ij,j->i", A, direction))
