"""Ridge regression from the nodes to their classes.

Each fit also predicts every labelled node from the others alone, by the leave-one-out formula.
So the network sees a labelled node as it sees any other, and can tell which fits to trust.
"""

import numpy as np

from graphssl import Array


def centred(targets: Array) -> Array:
    """m x c labels as the numbers to predict, with rows that sum to 0."""
    targets = targets / (targets.sum(axis=1, keepdims=True) + 1e-12)
    return np.asarray(targets - 1 / targets.shape[1], like=targets)


def left_out(fitted: Array, targets: Array, leverages: Array) -> Array:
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
        self.left_out = left_out(A.T @ coefficients, targets, (A * solved).sum(axis=0))
        self._slopes = coefficients[:-1].T.astype(np.float32)
        self._intercepts = (coefficients[-1:].T * constant[0, 0]).astype(np.float32)

    def __call__(self, basis: Array) -> Array:
        """c x t predictions, from k x t."""
        predictions: Array = self._slopes @ basis + self._intercepts
        return predictions
