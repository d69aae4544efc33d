"""The bands of the matrix, with as much of an AffinityGraph as the solver uses."""

from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.distributed.banded import Banded, by_band
from graphssl.distributed.blocks import Band, Blocks
from graphssl.distributed.cluster import Held


class BandedWeights:
    def __init__(self, blocks: Blocks) -> None:
        self._blocks = blocks

    def __matmul__(self, X: Banded) -> Banded:
        def product(band: Band, pieces: list[Array]) -> Array:
            return np.asfortranarray(band.weights @ band.gathered(pieces))

        blocks = self._blocks
        return X.like(
            blocks.cluster.map(product, blocks.bands, blocks.everyone(X.pieces)), X.sample
        )


class BandedGraph:
    """An undirected graph.

    Only the components that have a label are told apart. They are numbered from 0, and the last of
    the `count` numbers stands for all the others, in which nothing is solved.
    """

    directed = False

    def __init__(self, blocks: Blocks, components: Held, count: int) -> None:
        self.blocks = blocks
        self.weights = BandedWeights(blocks)
        self.components = Banded(blocks.cluster, components, len(self), np.zeros(0, int))
        self._count = count

    def __len__(self) -> int:
        return int(self.blocks.starts[-1])

    @cached_property
    def strengths(self) -> Banded:
        return self._of_bands(attrgetter("strengths"), float)

    @property
    def degrees(self) -> Any:
        return self.strengths + (self.strengths == 0)

    @property
    def row_numbers(self) -> Banded:
        return self._of_bands(lambda band: band.first + np.arange(len(band.strengths)), int)

    @property
    def reached(self) -> Any:
        """A mask of the nodes whose component has a label."""
        return self.components < self._count - 1

    def reach(self, marked: Banded) -> Any:
        return (self.component_maxima(marked) > 0) & self.reached

    def component_sums(self, X: Banded) -> Banded:
        return self._by_component(np.add, X)

    def component_maxima(self, values: Banded) -> Banded:
        return self._by_component(np.maximum, values)

    def _by_component(self, combine: np.ufunc, values: Banded) -> Banded:
        count = self._count

        def in_band(components: Array, piece: Array) -> Array:
            table = np.zeros((count, *piece.shape[1:]))
            combine.at(table, components, piece.astype(float, copy=False))
            return table

        tables = self.blocks.cluster.collect(in_band, self.components.pieces, values.pieces)
        spread: Banded = by_band(np.take, combine.reduce(tables), self.components, 0)
        return spread

    def _of_bands(self, function: Any, dtype: type) -> Banded:
        pieces = self.blocks.cluster.map(function, self.blocks.bands)
        return self.components.like(pieces, np.zeros(0, dtype))
