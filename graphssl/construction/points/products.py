"""Squared distances from inner products: fast, but only to within a known error."""

import os

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array, on_gpu, parts
from graphssl.construction.features.matrix import Features, squared_norms

BLOCK = 2**22  # the most distances that are held at once
CACHED = 2**16  # as many as stay in the cache


class Products:
    """Points and queries, centred and scaled to lose as little as `dtype` must.

    With no queries, the points are their own.
    """

    def __init__(self, X: Features, Q: Features | None, dtype: type) -> None:
        self.own = Q is None
        terms = int(np.diff(X.indptr).max()) if issparse(X) else X.shape[1]
        terms += int(np.diff(Q.indptr).max()) if Q is not None and issparse(Q) else 0
        self.precision = float(np.finfo(dtype).eps) * (terms + 8) / 2
        if on_gpu(X) and dtype is np.float32 and os.environ.get("CUPY_TF32", "0") != "0":
            self.precision += 2**-10  # the user has told CuPy to multiply with 10 bits
        self.unit = 1.0
        if not issparse(X):
            centre = np.median(X[:: len(X) // 100 + 1], axis=0)  # which no outlier drags away
            reach = max(float(A.max()) - float(A.min()) for A in (X, X if Q is None else Q))
            reach += float(abs(centre - (X if Q is None else Q)[0]).max())
            self.unit = 2.0 ** np.frexp(reach)[1] if not 1e-8 < reach < 1e8 else 1.0
            X, Q = (None if A is None else self._centred(A, centre, dtype) for A in (X, Q))
        self.points, self.queries = X, X if Q is None else Q
        self.across = X.T.tocsr() if issparse(X) else X.T
        self.norms = squared_norms(X)
        self.query_norms = self.norms if Q is None else squared_norms(Q)

    def _centred(self, A: Array, centre: Array, dtype: type) -> Array:
        centred: Array = np.empty_like(A, dtype)
        for part in parts(len(A), (2**24 if on_gpu(A) else 2**16) // A.shape[1]):
            difference = A[part] - centre.astype(np.result_type(centre.dtype, dtype))
            centred[part] = difference if self.unit == 1 else difference / np.float64(self.unit)
        return centred

    def error(self, radius: Array) -> Array:
        """For each query, the most that a squared distance within `radius` can be wrong by."""
        span = 2 * np.sqrt(self.query_norms) + radius / self.unit
        return np.asarray((self.precision * span**2 + 1e-36) * self.unit**2, like=span)

    def parts(self) -> list[slice]:
        """The queries, as many at a time as `squares` should be asked for."""
        n = len(self.norms)
        rows = 32 * BLOCK // n if on_gpu(self.norms) else max(CACHED // n, min(64, BLOCK // n))
        return parts(len(self.query_norms), rows)

    def squares(self, part: slice) -> Array:
        """Some queries' squared distances to all points."""
        squares = self.queries[part] @ self.across
        squares = squares.toarray() if issparse(squares) else squares.astype(float, copy=False)
        squares *= -2
        squares += self.norms
        squares += self.query_norms[part, None]
        return np.asarray(squares if self.unit == 1 else squares * self.unit**2, like=squares)
