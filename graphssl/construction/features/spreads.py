"""Where each column lies and how widely it varies, by measures that wild cells cannot move."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, issparse

from graphssl._utils.arrays import Array, parts, sources
from graphssl.construction.features.matrix import Features

QUANTILE = 0.75  # of the deviations; for normal data that is 1.15 standard deviations
AS_SPREAD = 1.5  # takes the usual width of a quarter of normal data to their spread
ROUNDING = 1e-14  # a deviation below this share of the median is an error of arithmetic
REMOTE = 50.0  # spreads from the median
CROWD = 20  # remote rows, which are then too many to be slips
BLOCK = 2**18  # cells that are sorted at once


class Spreads(NamedTuple):
    """One entry a column.

    Attributes:
        median: The lower median, which is one of the column's own values.
        spread: The upper quartile of the deviations from it. Cells at the median do not count, so
            a column of yes or no has the gap between the two, however rare either is. It is 0
            only for a constant column.
        graded: Whether there are smaller deviations too, as in a measurement.
        within: The spread within the column's clumps, from how far apart values lie whose ranks
            differ by a quarter of the rows. It is near `spread` if there is one clump, and far
            less if there are two. It is `spread` where half the cells are at the median.
    """

    median: Array
    spread: Array
    graded: Array
    within: Array


def spreads(X: Features) -> Spreads:
    """The same for a NumPy array as for its sparse form, and for any order of the rows."""
    found = _of_columns(X)
    # If most rows are nearly copies of one, that measured only their jitter, and all the other
    # rows seem remote. Rows that hold a code for "missing" are remote too, but do not vary.
    remote = _remote_rows(X, found)
    if remote.sum() < CROWD:
        return found
    others = _of_columns(X[remote])
    return others if 2 * others.graded.sum() > found.graded.sum() else found


def _remote_rows(X: Features, found: Spreads) -> Array:
    """Mark the rows that are very far from the median in most of the columns that vary."""
    limit = np.where(found.spread > 0, REMOTE * found.spread, np.inf)
    if issparse(X):
        far = abs(X.data - found.median[X.indices]) > limit[X.indices]
        counts = np.bincount(sources(X)[far], minlength=X.shape[0])
    else:
        counts = (np.greater(X, found.median + limit) | np.less(X, found.median - limit)).sum(1)
    return np.asarray(2 * counts > np.count_nonzero(found.spread))


def _of_columns(X: Features) -> Spreads:
    n, d = X.shape
    found = Spreads(np.zeros(d), np.zeros(d), np.zeros(d, bool), np.zeros(d))
    full = np.arange(d)
    if issparse(X):
        X = csc_array(X)
        counts = np.diff(X.indptr)
        full = np.flatnonzero(2 * counts >= n)
        thin = np.flatnonzero((counts > 0) & (2 * counts < n))  # their median is 0
        found.spread[thin], found.graded[thin] = _of_thin_columns(X[:, thin])
        found.within[thin] = found.spread[thin]
    for part in parts(len(full), BLOCK // n):
        columns = full[part]
        block = X[:, columns].toarray() if issparse(X) else X[:, columns]
        for whole, piece in zip(found, _of_full_columns(block), strict=True):
            whole[columns] = piece
    return found


def _of_full_columns(block: Array) -> Spreads:
    n, d = block.shape
    values = np.array(block.T, float, order="C")
    values.sort(axis=1)
    median = values[:, (n - 1) // 2]
    deviations = abs(values - median[:, None])
    deviations.sort(axis=1)
    counts = (deviations > ROUNDING * abs(median[:, None])).sum(axis=1)
    ends = n * np.arange(1, d + 1)
    spread, graded = _of_runs(deviations.ravel(), ends, np.maximum(counts, 1))
    spread *= counts > 0
    quarter = max(n // 4, 1)
    widths = values[:, quarter:] - values[:, :-quarter]
    measured = graded & (2 * counts > n)
    within = spread.copy()
    if measured.any():
        within[measured] = AS_SPREAD * np.median(widths[measured], axis=1)
    return Spreads(median, spread, graded, within)


def _of_thin_columns(X: Features) -> tuple[Array, Array]:
    counts = np.diff(X.indptr)
    column = np.repeat(np.arange(len(counts)), counts)
    deviations = abs(X.data)
    return _of_runs(deviations[np.lexsort((deviations, column))], X.indptr[1:], counts)


def _of_runs(deviations: Array, ends: Array, counts: Array) -> tuple[Array, Array]:
    """`spread` and `graded`, where a column's sorted deviations are the last before its end."""
    starts = ends - counts
    spread = deviations[starts + (QUANTILE * (counts - 1)).astype(int)]
    return spread, spread > deviations[starts]
