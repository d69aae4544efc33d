"""Fill in a missing number from the row's other numbers."""

from functools import cached_property

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array
from graphssl.construction.features.matrix import Features

SAMPLE = 4000  # rows
WIDEST = 200  # columns, beyond which a gap just gets its column's median
RIDGE = 0.05  # on the correlations, so that columns which nearly repeat cannot blow a guess up
FARTHEST = 4.0  # standard deviations, beyond which a cell has no more say about the others
SWEEPS = 5
REFITS = 3


class Gaps:
    """A gap gets its mean under a normal model of the columns, given the rest of its row.

    One constant for all gaps would put rows side by side only because they lack the same cell.

    Args:
        X: The rows to fit, with NaN for the gaps. Each column has some number.
    """

    def __init__(self, X: Features) -> None:
        # Most tables have no gaps, so only a sample is kept, and nothing is fitted until one comes.
        if issparse(X):
            self._fitted = np.zeros((1, X.shape[1]))
            return
        sample = X[:: -(-len(X) // SAMPLE)]
        unseen = np.isnan(sample).all(axis=0)
        self._fitted = np.vstack([sample, X[np.isnan(X[:, unseen]).argmin(axis=0)]])

    def filled(self, X: Features) -> Features:
        if issparse(X) or not (gaps := np.isnan(X)).any():
            return X
        lowest, low, median, high, highest = self._quantiles
        rows = gaps.any(axis=1)
        guesses = median + self._unit * _guessed(
            self._standard(X[rows]), gaps[rows], self._precision
        )
        # A column of yes or no must stay one, or it would be scaled as a measurement.
        nearer_end = np.where(2 * guesses > lowest + highest, highest, lowest)
        guesses = np.where(self._has_two_values, nearer_end, np.clip(guesses, low, high))
        X = X.copy()
        X[gaps] = guesses[gaps[rows]]
        return X

    @cached_property
    def _quantiles(self) -> Array:
        return np.nanquantile(self._fitted, [0, 0.02, 0.5, 0.98, 1], axis=0, method="nearest")

    @cached_property
    def _unit(self) -> Array:
        """Each column's standard deviation, without its tails."""
        _, low, _, high, _ = self._quantiles
        deviation = np.nanstd(np.clip(self._fitted, low, high), axis=0)
        return np.where(high > low, deviation, 1)

    @cached_property
    def _has_two_values(self) -> Array:
        lowest, *_, highest = self._quantiles
        return np.asarray(~((lowest < self._fitted) & (self._fitted < highest)).any(axis=0))

    def _standard(self, X: Array) -> Array:
        """Centred on the median, and 0 in the gaps."""
        Z: Array = np.clip((X - self._quantiles[2]) / self._unit, -FARTHEST, FARTHEST)
        return np.nan_to_num(Z)

    @cached_property
    def _precision(self) -> Array | None:
        """The inverse of the correlations. They and the gaps are estimated in turn."""
        n, d = self._fitted.shape
        if d > WIDEST:
            return None
        Z, gaps, precision = self._standard(self._fitted), np.isnan(self._fitted), None
        for _ in range(REFITS):
            Z = _guessed(Z, gaps, precision)
            precision = np.linalg.inv(Z.T @ Z / n + (RIDGE + d / n) * np.eye(d))
        return precision


def _guessed(Z: Array, gaps: Array, precision: Array | None) -> Array:
    """Z, changed in place: Gauss-Seidel sweeps take each gap to its conditional mean."""
    if precision is None:
        return Z
    for j in np.tile(np.flatnonzero(gaps.any(axis=0)), SWEEPS):
        rows = gaps[:, j]
        Z[rows, j] -= (Z[rows] * precision[j]).sum(axis=1) / precision[j, j]
    return Z
