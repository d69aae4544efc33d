"""Scores with a scale for each row, so that nodes far from every label do not underflow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NoReturn, Self

import numpy as np

from graphssl._utils.arrays import (
    Array,
    largest,
    moved,
    on_gpu,
    on_host,
    parts,
    row_max,
    row_sums,
    zeros,
)
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_flag

TOLERANCE = 1e-5  # the summed error of a row, over its best score
TIE = 1e-3  # scores closer than this share of the row's best are a tie
BAND = 2**17  # scores that are worked on at a time, so that temporary arrays stay in the cache
SHORTEST_BAND = 2**11  # rows, below which NumPy's calls would take longer than their work


@dataclass(frozen=True, eq=False)
class Scores:
    """What `solve` returns: n x c scores, of which row i is `rows[i] * 2 ** exponent[i]`.

    Multiply or divide it by anything that broadcasts, or `map` its rows, and the scale is kept.
    `numpy.asarray` gives plain numbers, which may underflow far from the labels.

    Attributes:
        rows: The scores, each row in a unit of its own. `tie` and `error` are in that unit too.
        exponent: Of each row's unit.
        tie: For each row, the gap under which two scores are a tie.
        error: For each row, a bound on the sum of its errors, or None if there is none.
    """

    rows: Array
    exponent: Array
    tie: Array
    error: Array | None

    __array_ufunc__ = None  # so that `array * scores` comes here too

    @classmethod
    def plain(cls, values: Array) -> Scores:
        """Scores that did not come from `solve`, so that nothing is known of their error."""
        return cls(values, zeros(values, len(values)), TIE * largest(values), None)

    @property
    def values(self) -> Array:
        """Plain n x c numbers."""
        return self.unscaled(self.rows)

    @property
    def bound(self) -> float | None:
        """On the error of every entry of `values`, if it is known."""
        if self.error is None:
            return None
        rounding = 1e-13 * largest(self.rows)  # of the final scaling
        return float(self.unscaled(self.error + rounding).max())

    def on_host(self) -> Self:
        return replace(self, **{name: on_host(array) for name, array in vars(self).items()})

    def unscaled(self, rows: Array) -> Array:
        """Apply the scale to an array with one row a node."""
        half = np.exp2(self.exponent / 2)  # the whole might overflow before the rows reduce it
        half = half if rows.ndim == 1 else half[:, None]
        with np.errstate(under="ignore"):
            values: Array = rows * half
            values *= half
        return values

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(on_host(self.values), dtype)

    def __mul__(self, other: Array | float) -> Scores:
        factor = self._factor(other)
        if factor.shape[1] == 1 and factor.min() > 0:  # only the rows' scales change
            return replace(self, exponent=self.exponent + np.log2(factor[:, 0]))
        rows = self.rows * factor
        error = None if self.error is None else self.error * largest(factor)
        growth = largest(rows) / np.maximum(largest(self.rows), np.finfo(float).tiny)
        return Scores(rows, self.exponent, self.tie * growth, error)

    def __rmul__(self, other: Array | float) -> Scores:
        return self * other

    def _factor(self, other: Array | float) -> Array:
        factor = np.atleast_2d(moved(other, self.rows, float))
        if factor.shape[1] not in (1, self.rows.shape[1]):
            raise InputError("To scale each node's scores, multiply by a column: values[:, None].")
        return factor

    def __add__(self, other: object) -> NoReturn:
        raise InputError(
            "Scores cannot be added to, as each row has its own scale. Add the right sides before "
            "solving, or add np.asarray(scores), which gives up the error bound."
        )

    __radd__ = __sub__ = __rsub__ = __add__

    def __truediv__(self, other: Array | float) -> Scores:
        return self * (1 / other)

    def map(self, function: Callable[[Array], Array]) -> Scores:
        """Change each row by a linear function that at most doubles its sum, such as centring.

        Ties are still measured against the row as it was. If a sum is seen to grow by more, the
        error bound is given up.
        """
        most = 2 * (1 + 1e-9) * row_sums(self.rows)
        rows = function(self.rows)
        if self.error is None or np.shape(rows) != self.rows.shape or (row_sums(rows) > most).any():
            return replace(self, rows=rows, error=None)
        return replace(self, rows=rows, error=2 * self.error)

    def with_rows(self, mask: Array, other: Scores) -> Scores:
        # Both come from the solver, and each is the solution on its own rows.
        assert self.error is not None
        assert other.error is not None
        return Scores(
            rows=np.where(mask[:, None], other.rows, self.rows),
            exponent=np.where(mask, other.exponent, self.exponent),
            tie=np.where(mask, other.tie, self.tie),
            error=np.where(mask, other.error, self.error),
        )


@dataclass(frozen=True, eq=False)
class Logits(Scores):
    """Scores that are log-odds but for one factor, which the core fits to make them calibrated.

    Attributes:
        possible: The classes that each node may take. A node with none is unreached.
        calibrated: Whether the rule says that the factor is 1, so that none is fitted.
        trust: None, or for each node a factor from 0 to 1 on its confidence. It is for doubt
            that no class's probability can hold, as when a node is like no labelled class.
    """

    possible: Array
    calibrated: bool = False
    trust: Array | None = None

    @classmethod
    def of(
        cls, values: Array, possible: Array, *, calibrated: bool = False, trust: Array | None = None
    ) -> Logits:
        """From n x c values, and a mask of the shape n x c or 1 x c."""
        check_flag("calibrated", calibrated)
        exponent = zeros(values, len(values))
        return cls(values, exponent, exponent + TIE, None, possible, calibrated, trust)

    def bands(self) -> Iterator[tuple[slice, Logits]]:
        """A few rows at a time, in float64, so that no step needs another n x c array."""
        n, c = self.rows.shape
        gpu = on_gpu(self.rows)  # which is quickest when it is given all the rows at once
        order: Literal["C", "F"] = "C" if gpu else "F"
        for band in parts(n, n if gpu else max(BAND // c, SHORTEST_BAND)):
            values = self.rows[band].astype(float, order=order)
            possible = self.possible if len(self.possible) == 1 else self.possible[band]
            yield band, Logits.of(values, possible.copy(order=order))

    def map(self, function: Callable[[Array], Array]) -> Logits:
        """Change each row by a function. The core calibrates the result afresh."""
        return Logits.of(function(self.rows), self.possible, trust=self.trust)

    def __mul__(self, other: Array | float) -> Logits:
        # The softmax is taken of the rows themselves, so a factor cannot go into their scale.
        return Logits.of(self.rows * self._factor(other), self.possible, trust=self.trust)


def softmax(logits: Array, possible: Array, rough: bool = False) -> Array:
    """Rows that sum to 1 over the possible classes. It overwrites `logits`.

    `rough` is right to 7 digits, and quicker.
    """
    if not possible.all():
        logits -= ~possible * (np.finfo(float).max / 2)  # not inf: a row may have no possible class
    logits -= row_max(logits)[:, None]
    if rough:
        np.maximum(logits, -80, out=logits)  # below it, float32 turns denormal and slow
        logits[:] = np.exp(logits.astype(np.float32))
    else:
        np.exp(logits, out=logits)
    logits /= row_sums(logits)[:, None]
    return logits
