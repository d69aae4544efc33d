"""The rows of a graph that are here, and the ways to combine them with those that are elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from scipy.sparse import vstack

from graphssl._utils.arrays import Array, Sparse


def _alone(value: Any) -> list[Any]:
    return [value]


@dataclass(frozen=True)
class Band:
    """A run of a graph's rows. On one machine it is all of them, and these methods cost nothing.

    On Dask, `total`, `largest`, `joined` and `by_column` wait for the other bands. So every band
    must make the same calls in the same order.

    Attributes:
        rows: Among those of the whole graph.
        size: How many nodes the whole graph has.
    """

    rows: slice
    size: int
    _number: int = 0
    _exchange: Callable[[Any], list[Any]] = _alone  # from this band's value to every band's

    def total(self, value: Any) -> Any:
        """The sum of every band's number or array."""
        return reduce(add, self._exchange(value))

    def largest(self, value: Any) -> Any:
        """The largest of every band's number, or of their arrays entry by entry."""
        return reduce(np.maximum, self._exchange(value))

    def joined(self, values: Array, axis: int = 0) -> Array:
        """Every band's array, end to end in the order of their rows."""
        return end_to_end(self._exchange(values), axis=axis)

    def by_column(self, values: Array) -> Array:
        """From a row for each node here, one for each column of `graph.weights`."""
        return end_to_end(self._exchange(values), first=self._number)

    def rows_of(self, columns: Array) -> Array:
        """The whole graph's rows for these columns, which start at this band and wrap around."""
        rows: Array = (columns.astype(int) + self.rows.start) % self.size
        return rows

    def own(self, ascending: Array) -> tuple[slice, Array]:
        """Which of some rows of the whole graph are here, and their numbers here."""
        ends = np.asarray([self.rows.start, self.rows.stop], like=ascending)
        which = slice(*np.searchsorted(ascending, ends).tolist())
        return which, ascending[which] - self.rows.start

    def among(self, W: Sparse, rows: Array) -> Sparse:
        """Of this band's matrix, the entries between some rows of the whole graph."""
        if W.shape[0] == self.size:
            return W[rows][:, rows]
        _, places = self.own(rows)
        return vstack(self._exchange(W[places][:, (rows - self.rows.start) % self.size]), "csr")


def end_to_end(pieces: list[Array], first: int = 0, axis: int = 0) -> Array:
    """The pieces as one array, which starts with the one numbered `first` and wraps around."""
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces[first:] + pieces[:first], axis)
