"""Scale the columns, so that no unit of measurement and no wild cell drowns the rest."""

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl._utils.arrays import Array, moved, on_gpu, on_host, parts
from graphssl.construction.features.matrix import Features, sample_rows, values_of
from graphssl.construction.features.spreads import Spreads, spreads

MANY = 48  # graded columns, from which they are taken for pixels, a series or an embedding
BAND = 4.0  # how many times wider or narrower than the typical one such a column may be
ALIKE = 2.0  # the most by which the spreads of fewer columns differ, if they share a unit
CLUMPED = 10.0  # how many times wider than the rest a column of separate clumps may be
CLUMPING = 2.0, 5.0  # its spread over that within clumps: what ties can give, and what is sure
FOREIGN = 1e4  # times wider or narrower than the typical column, which shows another unit
ROOMY = 16  # graded columns, from which neighbours are as far apart as a yes is from a no
KNEE = 2.0  # spreads from the median, beyond which a value grows only as its logarithm
BLOCK = 2**16  # cells that are scaled at once on the host, to stay in the cache


class ColumnScaling:
    """A map of each column that is fitted once, and then applied to new rows too.

    It subtracts the median, multiplies by a factor, and draws in the far tails.

    Args:
        X: The rows to fit.
        keep_zeros: Shift each column back so that 0 stays 0, which changes no distance. A sparse
            matrix is always treated so.
        as_table: The columns stand beside categories or text, so they share no unit. A plain
            measurement gets the spread 1.

    Attributes:
        category_gap: How far apart two categories should be, beside such measurements.
    """

    def __init__(self, X: Features, keep_zeros: bool, as_table: bool = False) -> None:
        found = spreads(on_host(sample_rows(X)))
        varies = found.spread > 0
        self.median, self.factor, self.unit = (
            found.median,
            np.ones(len(varies)),
            np.ones(len(varies)),
        )
        if varies.any():
            varying = Spreads(*(measure[varies] for measure in found))
            wanted, unit = [_table_weights(varying)] * 2 if as_table else _wanted_spreads(varying)
            self.factor[varies] = wanted / varying.spread
            self.unit[:] = unit.min()
            self.unit[varies] = unit
        self.keep_zeros, self.category_gap = keep_zeros, _category_gap(found)

    def __call__(self, X: Features) -> Features:
        """In float64, in the memory and the storage of X."""
        image_of_zero = _drawn_in(-self.median * self.factor, self.unit)
        if issparse(X):
            column = X.indices
            values = (X.data - self.median[column]) * self.factor[column]
            values = _drawn_in(values, self.unit[column])
            return csr_array((values - image_of_zero[column], column, X.indptr), shape=X.shape)
        median, factor, unit = (moved(each, X) for each in (self.median, self.factor, self.unit))
        Z = np.empty(X.shape, like=X)
        for part in parts(len(X), len(X) if on_gpu(X) else BLOCK // X.shape[1]):
            Z[part] = _drawn_in((X[part] - median) * factor, unit)
        if self.keep_zeros:
            Z -= moved(image_of_zero, X)
        return Z

    def __str__(self) -> str:
        count = int((self.factor != 1).sum())
        return f"scaling {count:,} column{'s' * (count > 1)}" if count else ""


def mostly_zero(X: Features) -> bool:
    return bool(2 * np.count_nonzero(values_of(X)) < X.shape[0] * X.shape[1])


def _wanted_spreads(found: Spreads) -> tuple[Array, Array]:
    """The spread that each column is to have, and the unit in which its tails are measured."""
    spread = found.spread
    if spread.max() <= ALIKE * spread.min():
        wanted = spread
    elif found.graded.sum() >= MANY:
        typical = _middle(spread[found.graded])
        wanted = np.clip(spread, typical / BAND, typical * BAND)
        wanted[(spread > typical * FOREIGN) | (spread < typical / FOREIGN)] = typical
    else:
        wanted = _middle(spread) * _table_weights(found)
        return wanted, wanted
    # These columns share a unit, so their spreads mean something, and "far" is the same in each.
    return wanted, np.full(len(spread), wanted.max())


def _table_weights(found: Spreads) -> Array:
    """The relative spreads for a table. No column's unit has any part in them."""
    # Equal spreads would shrink the gap between two clumps to the size of the other columns'
    # noise, so a column that clearly has clumps is made wider.
    with np.errstate(divide="ignore"):
        clumping = found.spread / found.within
    measurement = np.interp(clumping, CLUMPING, (1, CLUMPED))
    return np.asarray(np.where(found.graded, measurement, _category_gap(found)))


def _category_gap(found: Spreads) -> float:
    # Among few measurements neighbours are close, and a wide gap between yes and no would cut
    # the graph into one island for each category.
    return float(np.sqrt(np.clip(found.graded.sum(), 1, ROOMY) / ROOMY))


def _middle(values: Array) -> float:
    return float(np.sort(values)[len(values) // 2])


def _drawn_in(Z: Array, unit: Array) -> Array:
    """Z, changed in place: an excess of t units over the knee becomes log(1 + t) units.

    The order of the values is kept, and so is the slope at the knee.
    """
    far = abs(Z) > KNEE * unit
    tails, unit = Z[far], np.broadcast_to(unit, Z.shape)[far]
    excess = abs(tails) - KNEE * unit
    # This is log(1 + excess / unit), whose quotient could overflow.
    logarithm = np.log(unit + excess) - np.log(unit)
    Z[far] = np.sign(tails) * unit * (KNEE + logarithm)
    return Z
