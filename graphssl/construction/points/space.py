"""The space in which neighbours are sought: the points rescaled and denoised, where that helps."""

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array, frozen, moved, on_host, parts
from graphssl.construction.features.matrix import Features, unit_rows
from graphssl.construction.features.subspace import leading_directions
from graphssl.construction.features.text import is_text, rarity, tfidf
from graphssl.construction.points.copies import originals

WIDEST = 3.0  # a column's range, over the lower quartile of the columns' ranges
FEWEST, MOST = 32, 128  # principal components
WIDE = 1000  # columns, beyond which nothing of their number squared is formed
SAMPLE = 10_000  # rows, which is plenty to find them


class Space:
    """A map that is fitted to the points once, and then applied to new points too."""

    def __init__(self, X: Features, metric: str, rescale: int, denoise: int) -> None:
        self.width, self.sparse, self.metric = X.shape[1], issparse(X), metric
        self.rarity = rarity(X) if rescale and is_text(X) else None
        self.scale = _narrowing(X) if rescale and self.rarity is None else None
        self.centre: Array | None = None
        self.directions: Array | None = None
        count = FEWEST if denoise is True else int(denoise)
        # With few more columns than that, as much signal as noise would be lost.
        if 0 < count < min(X.shape) and (denoise is not True or X.shape[1] > 2 * FEWEST):
            self._fit(self(_sample(X)), count, more=denoise is True)

    def _fit(self, X: Features, count: int, more: bool) -> None:
        d = X.shape[1]
        if issparse(X) and (self.rarity is not None or d > WIDE):
            self.directions = leading_directions(X, count)
            return
        dense = (X.toarray() if issparse(X) else X).astype(float)
        self.centre = dense.mean(axis=0)
        dense -= self.centre
        dense /= max(dense.max(), -dense.min()) or 1
        if d > WIDE:
            self.directions = moved(leading_directions(on_host(dense), 2 * count), dense)
            return
        variances, directions = np.linalg.eigh(dense.T @ dense)
        if more:  # noise alone seldom reaches twice the mean
            count = min(max(count, int((variances > 2 * variances.mean()).sum())), MOST)
        self.directions = directions[:, -count:].copy()

    def __call__(self, X: Features) -> Features:
        if self.rarity is not None:
            X = tfidf(X, self.rarity)
        elif self.scale is not None:
            X = (X * self.scale).tocsr() if issparse(X) else X * self.scale
        if self.directions is None:
            return unit_rows(X) if self.scale is not None and self.metric == "cosine" else X
        Z = np.empty((X.shape[0], self.directions.shape[1]), like=self.directions)
        for part in parts(X.shape[0], 2**22 // X.shape[1] if self.centre is not None else 2**20):
            Z[part] = (X[part] if self.centre is None else X[part] - self.centre) @ self.directions
        Z = Z[originals(X)]  # BLAS may round equal rows differently
        return frozen(unit_rows(Z) if self.rarity is not None or self.metric == "cosine" else Z)

    def __str__(self) -> str:
        steps = ["tf-idf"] * (self.rarity is not None)
        if self.scale is not None:
            steps.append(f"narrowing {int((self.scale < 1).sum()):,} wide columns")
        if self.directions is not None:
            steps.append(f"{self.directions.shape[1]} principal components")
        return " and ".join(steps)


def _sample(X: Features) -> Features:
    return X[:: max(X.shape[0] // SAMPLE, 1)]


def _narrowing(X: Features) -> Array | None:
    """A factor for each column, so that no unit of measurement drowns the others."""
    if X.shape[1] > WIDE:
        return None
    sample = _sample(X)
    sample = sample.toarray() if issparse(sample) else sample
    low, high = sample.min(axis=0), sample.max(axis=0)
    ranges = high.astype(float) - low
    measured = ((low < sample) & (sample < high)).any(axis=0)  # and not a mere yes or no
    varying = np.sort(ranges[measured & (ranges > 1e-9 * ranges.max())])
    if len(varying) <= 3:  # these are places, whose axes share a unit
        return None
    limit = WIDEST * varying[len(varying) // 4]
    return None if varying[-1] <= limit else limit / np.maximum(ranges, limit)
