"""Ridge regression from the nodes to their classes.

Each fit also predicts every labelled node from the others alone, by the leave-one-out formula.
So the network sees a labelled node as it sees any other, and can tell which fits to trust.
"""

from collections.abc import Callable

import numpy as np

from graphssl import Array, in_parallel

MOST_ANCHORS = 600  # labelled rows in a kernel regression, whose cost grows with their cube
ENTRIES = 2**17  # of a kernel that are formed at a time


def centred(targets: Array) -> Array:
    """m x c labels as the numbers to predict, with rows that sum to 0."""
    targets = targets / (targets.sum(axis=1, keepdims=True) + 1e-12)
    return np.asarray(targets - 1 / targets.shape[1], like=targets)


def _left_out(fitted: Array, targets: Array, leverages: Array) -> Array:
    leverages = np.minimum(leverages, 1 - 1e-9)[:, None]
    left_out: Array = (fitted - leverages * targets) / (1 - leverages)
    return left_out.T.astype(np.float32)


class Ridge:
    """A linear fit to a basis of k x m, with a constant that is only mildly held back.

    Attributes:
        left_out: c x m predictions for the labelled nodes.
    """

    def __init__(self, basis: Array, targets: Array, weights: Array, penalty: float) -> None:
        constant = np.full_like(basis[:1], 2 * penalty**0.5)
        A = np.concatenate([basis, constant]).astype(float)
        gram = (A * weights) @ A.T
        gram += penalty * np.asarray(np.eye(len(A)), like=A)
        solved = np.linalg.inv(gram) @ (A * weights)
        coefficients = solved @ targets
        self.left_out = _left_out(A.T @ coefficients, targets, (A * solved).sum(axis=0))
        self._slopes = coefficients[:-1].T.astype(np.float32)
        self._intercepts = (coefficients[-1:].T * constant[0, 0]).astype(np.float32)

    def __call__(self, basis: Array) -> Array:
        """c x t predictions, from k x t."""
        predictions: Array = self._slopes @ basis + self._intercepts
        return predictions


class Anchors:
    """The labelled rows that a kernel regression is built on.

    Identical rows are merged, and of too many an even sample is taken. Both go by `keys`, a number
    for each labelled row that depends on its features alone, so the order of the nodes cannot count.

    Attributes:
        rows: Of the anchors, among the nodes.
    """

    def __init__(self, rows: Array, keys: Array, targets: Array, weights: Array) -> None:
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        totals = np.bincount(group, weights)
        sums = np.zeros((len(first), targets.shape[1]))
        np.add.at(sums, group, targets * weights[:, None])

        # A row's chance of being kept follows its weight, so that rare classes stay.
        chances = np.ones(len(first))
        if len(first) > MOST_ANCHORS:
            chances = np.minimum(totals * (MOST_ANCHORS / totals.sum()), 1)
        kept = np.diff(np.floor(np.cumsum(chances) + 0.318), prepend=0) > 0
        self.rows = rows[first[kept]]
        self._targets = (sums / totals[:, None])[kept]
        self._weights = (totals / chances)[kept] * chances.mean()

        # A label that is no anchor needs no leaving out.
        used = kept[group]
        self._label_rows, self._label_targets = rows[used], targets[used]
        self._label_anchors = (np.cumsum(kept) - 1)[group[used]]
        self._label_parts = (weights / totals[group])[used]

    def fit(self, gram: Array, penalty: float, apply: Callable[[Array], Array]) -> Array:
        """c x n predictions. `apply` multiplies the kernel of all nodes and the anchors by a block."""
        size = float(np.trace(gram)) / len(gram) or 1.0
        slack = penalty * size / self._weights
        inverse = np.linalg.inv(gram + size + np.diag(slack))  # `size` stands for a constant
        coefficients = inverse @ self._targets
        constant = size * coefficients.sum(axis=0)
        predictions = np.ascontiguousarray((apply(coefficients) + constant).T, np.float32)

        fitted = self._targets - slack[:, None] * coefficients
        leverages = (1 - slack * np.diag(inverse))[self._label_anchors] * self._label_parts
        predictions[:, self._label_rows] = _left_out(
            fitted[self._label_anchors], self._label_targets, leverages
        )
        return predictions

    def linear(self, X: Array, penalties: list[float]) -> list[Array]:
        """Linear fits to all the columns of X, which may be sparse."""
        A = X[self.rows]
        gram = A @ A.T
        gram = np.asarray(gram.toarray() if hasattr(gram, "toarray") else gram, float)

        def apply(coefficients: Array) -> Array:
            return np.asarray(X @ (A.T @ coefficients).astype(X.dtype))

        return [self.fit(gram, penalty, apply) for penalty in penalties]

    def smooth(self, Z: Array, width: float, penalty: float) -> Array:
        """A fit with a Matérn kernel, whose `width` is in units of the rows' usual length."""
        scale = width * (float(np.einsum("ij,ij->", Z, Z, dtype=float)) / len(Z)) ** 0.5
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
        return self.fit(_matern(precise, precise), penalty, apply)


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
