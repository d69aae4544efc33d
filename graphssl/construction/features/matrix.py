"""Read a matrix of features from an array or a sparse matrix."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from graphssl._utils.arrays import Array, frozen, on_gpu, row_sums, sources
from graphssl._utils.errors import InputError, listing
from graphssl.graph.matrices import in_native_byte_order

type Features = Any  # n x d: a row-major float array, or a CSR array
METRICS = "euclidean", "cosine"
LARGEST = 1e140  # squares of anything beyond it, or beyond its inverse, leave float64
SAMPLE = 10_000  # rows, which is plenty to fit scales and directions


def check_metric(metric: object) -> None:
    if metric not in METRICS:
        raise InputError(f"There is no metric {metric!r}. The choices are: {listing(METRICS)}.")


def read_features(
    X: Any, metric: str, nodes: Sequence[Hashable] | None = None
) -> tuple[Features, Sequence[Hashable]]:
    """A checked copy, and its rows' names. Under the cosine metric the rows have length 1, or 0."""
    X = _numbers(X)
    nodes = range(X.shape[0]) if nodes is None else nodes
    if X.shape[0] != len(nodes):
        raise InputError(f"There are {X.shape[0]:,} rows of features for {len(nodes):,} nodes.")

    values = values_of(X).ravel()
    size = float(np.maximum(values.max(), -values.min())) if len(values) else 0.0
    if not size < np.inf:
        entry = int(np.isfinite(values).argmin())
        row, j = (sources(X)[entry], X.indices[entry]) if issparse(X) else divmod(entry, X.shape[1])
        raise not_finite(values[entry], nodes[row], int(j))
    if size and not 1 / LARGEST < size < LARGEST:
        raise InputError(f"The largest feature is {size:.0e}. Scale the features to be nearer 1.")
    X = unit_rows(X) if metric == "cosine" else X
    if issparse(X):
        X.data = frozen(X.data)
    return X if issparse(X) else frozen(X), nodes


def not_finite(value: float, node: Hashable, column: Hashable) -> InputError:
    return InputError(
        f"The features hold {value} in row {node!r}, column {column!r}. Every number must be "
        "finite, except that in a table, such as a DataFrame, NaN is a missing cell."
    )


def _numbers(X: Any) -> Features:
    if on_gpu(X) and hasattr(X, "nnz"):
        raise InputError("Features on a GPU must be dense. Pass X.get() for sparse ones.")
    try:
        if np.ma.isMA(X):
            X = np.ma.filled(X.astype(float), np.nan)
        X = X if issparse(X) or on_gpu(X) else np.asarray(X)
        X = X.astype(float) if X.dtype == object else X
    except (TypeError, ValueError) as error:
        raise InputError(f"The features must be rows of numbers, of one length: {error}") from None
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(
            f"The features must have one row a point and at least one column, not shape {X.shape}. "
            "Use X.reshape(len(X), -1) for images or single numbers, and [x] for one point."
        )
    if X.dtype.kind not in "biuf":
        raise InputError(f"The features must be real numbers, not {X.dtype}.")
    if issparse(X):
        X = csr_array(in_native_byte_order(X).copy().astype(float, copy=False))
        X.sum_duplicates()
        X.eliminate_zeros()
        return X
    # float32 holds small integers exactly, and every difference is taken in float64.
    return X.astype(np.float32 if np.can_cast(X.dtype, np.float32) else float, order="C")


def squared_norms(X: Features) -> Array:
    if issparse(X):
        return np.bincount(sources(X), X.data**2, X.shape[0])
    if on_gpu(X):
        return row_sums(X.astype(float) ** 2)
    return np.asarray(np.einsum("ij,ij->i", X, X, dtype=float))


def unit_rows(X: Features) -> Features:
    norms = np.sqrt(squared_norms(X))
    norms[norms == 0] = 1
    if issparse(X):
        return csr_array((X.data / norms[sources(X)], X.indices, X.indptr), shape=X.shape)
    return X / norms[:, None]


def values_of(X: Features) -> Array:
    """The array that holds X's numbers."""
    values: Array = X.data if issparse(X) else X
    return values


def sample_rows(X: Features) -> Features:
    """All the rows, or of very many an evenly spaced SAMPLE or more."""
    return X[:: max(X.shape[0] // SAMPLE, 1)]


def stacked(top: Features, bottom: Features) -> Features:
    return vstack([top, bottom], format="csr") if issparse(top) else np.concatenate([top, bottom])
