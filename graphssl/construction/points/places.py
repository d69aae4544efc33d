"""The rows at each place, and links that favour none of them."""

import numpy as np

from graphssl._utils.arrays import Array, moved, repeated
from graphssl.graph.matrices import offsets

CLIQUE = 64  # copies of a row, up to which it is linked to them all
SCATTERED = 16  # the links to its copies that a row has beyond that


class Places:
    """Rows, grouped by the place that they are at. The rows of a place stand in a ring.

    Args:
        original: For each row, the first row that equals it.

    Attributes:
        size: For each row, the number of rows at its place.
        twin_counts: For each row, the number of those that it is linked to.
    """

    def __init__(self, original: Array) -> None:
        self._rows = np.argsort(original, kind="stable").astype(np.int32)
        self._start = np.searchsorted(original[self._rows], original)
        self._position = np.argsort(self._rows) - self._start
        self.size = np.bincount(original)[original]
        self.twin_counts = np.where(self.size - 1 <= CLIQUE, self.size - 1, SCATTERED)
        self._gate_counts = np.minimum(self.size, CLIQUE + 1)

    @property
    def gates(self) -> Array:
        """A mask of the rows that hold their place's links to other places.

        They are all of its rows or, of very many, an evenly spaced few. If thousands linked to the
        same neighbour, its one label would outweigh any number among themselves.
        """
        gate = -(-self._position * self._gate_counts // self.size)  # the next, rounding up
        return np.asarray(gate * self.size // self._gate_counts == self._position, like=gate)

    def dealt(self, firsts: Array, turns: Array) -> Array:
        """The gate whose turn it is, at the place of each of these first rows."""
        count = self._gate_counts[firsts]
        return self._ahead(firsts, turns % count * self.size[firsts] // count)

    def _ahead(self, rows: Array, steps: Array) -> Array:
        """The row that is so many steps round the ring from each of `rows`."""
        position = (self._position[rows] + steps) % self.size[rows]
        return np.asarray(self._rows[self._start[rows] + position], like=rows)

    def twins(self, rows: Array) -> tuple[Array, Array]:
        """The links from `rows` to their copies: an index into `rows`, and the copy.

        Every row of a place takes the same steps round its ring, so none becomes a hub. The steps
        are uneven, one from each equal arc, so that a walk soon forgets where it began.
        """
        starts = offsets(self.twin_counts[rows])
        index = repeated(starts)
        source = rows[index]
        arc = np.arange(len(index), like=index) - starts[index]
        others, arcs = self.size[source] - 1, self.twin_counts[source]
        shifts = np.random.default_rng(0).random(CLIQUE)
        shifts[0] = 0  # a step of 1 makes the ring connected
        shift = (moved(shifts, index)[arc] * (others // arcs)).astype(np.int64)
        return index, self._ahead(source, 1 + arc * others // arcs + shift)
