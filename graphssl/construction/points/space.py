"""The space in which neighbours are sought: the points rescaled and denoised, where that helps."""

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array, frozen, moved, on_host, parts
from graphssl.construction.features.columns import ColumnScaling, mostly_zero
from graphssl.construction.features.matrix import Features, sample_rows, unit_rows
from graphssl.construction.features.subspace import leading_directions
from graphssl.construction.features.text import is_text, rarity, tfidf
from graphssl.construction.points.copies import originals

FEWEST, MOST = 32, 128  # principal components
WIDE = 1000  # columns, beyond which nothing of their number squared is formed


class Space:
    """A map that is fitted to the points once, and then applied to new points too."""

    def __init__(self, X: Features, metric: str, rescale: int, denoise: int) -> None:
        self.width, self.sparse, self.metric = X.shape[1], issparse(X), metric
        self.rarity = rarity(X) if rescale and is_text(X) else None
        self.scaling: ColumnScaling | None = None
        if rescale and self.rarity is None:
            # Angles are measured at the origin, so under the cosine metric it must not move.
            keep_zeros = self.sparse or metric == "cosine" or mostly_zero(X)
            self.scaling = ColumnScaling(X, keep_zeros)
        self.centre: Array | None = None
        self.directions: Array | None = None
        count = FEWEST if denoise is True else int(denoise)
        # With few more columns than that, as much signal as noise would be lost.
        if 0 < count < min(X.shape) and (denoise is not True or X.shape[1] > 2 * FEWEST):
            self._fit(self.rescaled(sample_rows(X)), count, more=denoise is True)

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

    def rescaled(self, X: Features) -> Features:
        """The points before denoising."""
        if self.rarity is not None:
            return tfidf(X, self.rarity)
        if self.scaling is None:
            return X
        X = self.scaling(X)
        return unit_rows(X) if self.metric == "cosine" else X

    def __call__(self, X: Features) -> Features:
        if self.directions is None:
            return self.rescaled(X)
        Z = np.empty((X.shape[0], self.directions.shape[1]), like=self.directions)
        for part in parts(X.shape[0], 2**22 // X.shape[1] if self.centre is not None else 2**20):
            block = self.rescaled(X[part])
            Z[part] = (block if self.centre is None else block - self.centre) @ self.directions
        Z = Z[originals(X)]  # BLAS may round equal rows differently
        return frozen(unit_rows(Z) if self.rarity is not None or self.metric == "cosine" else Z)

    def __str__(self) -> str:
        steps = ["tf-idf"] * (self.rarity is not None)
        if self.scaling is not None:
            steps.append(str(self.scaling))
        if self.directions is not None:
            steps.append(f"{self.directions.shape[1]} principal components")
        return " and ".join(filter(None, steps))
