"""The bands of the matrix, with as much of an AffinityGraph as the solver uses."""

from copy import copy
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.distributed.banded import Banded, by_band
from graphssl.distributed.blocks import NOBODY, Block, Blocks
from graphssl.distributed.cluster import Held


class BandedWeights:
    def __init__(self, blocks: Blocks) -> None:
        self._blocks = blocks

    def __matmul__(self, X: Banded) -> Banded:
        def product(band: Block, pieces: list[Array]) -> Array:
            return np.asfortranarray(band.weights @ band.gathered(pieces))

        blocks = self._blocks
        return X.like(
            blocks.cluster.map(product, blocks.bands, blocks.everyone(X.pieces)), X.sample
        )


class BandedGraph:
    """An undirected graph.

    Only the components that have a label are told apart. They are numbered from 0, and the last of
    the `count` numbers stands for all the others, in which nothing is solved.

    Attributes:
        label_components: That of each of the labelled `rows`.
    """

    directed = False

    def __init__(self, blocks: Blocks, rows: Array) -> None:
        self.blocks, cluster = blocks, blocks.cluster
        first_label = blocks.components(rows)  # the first label in a component stands for it

        def of_labels(number: Array, first: Array) -> tuple[Array, Array]:
            return number[number != NOBODY], first[number != NOBODY]

        first_of_label = np.empty(len(rows), int)
        for numbers, firsts in cluster.collect(of_labels, blocks.marked(rows), first_label):
            first_of_label[numbers] = firsts
        firsts, self.label_components = np.unique(first_of_label, return_inverse=True)
        components = cluster.map(partial(np.searchsorted, firsts), first_label)
        self.components = Banded(cluster, components, len(self), np.zeros(0, int))
        self.count = len(firsts) + 1

    def with_bands(self, bands: Held) -> BandedGraph:
        """This graph with other weights on the same edges."""
        graph = copy(self)
        graph.blocks = copy(self.blocks)
        graph.blocks.bands = bands
        vars(graph).pop("strengths", None)
        return graph

    @property
    def weights(self) -> BandedWeights:
        return BandedWeights(self.blocks)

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
        return self.components < self.count - 1

    def reach(self, marked: Banded) -> Any:
        return (self.component_maxima(marked) > 0) & self.reached

    def component_sums(self, X: Banded) -> Banded:
        return self._by_component(np.add, X)

    def component_maxima(self, values: Banded) -> Banded:
        return self._by_component(np.maximum, values)

    def _by_component(self, combine: np.ufunc, values: Banded) -> Banded:
        count = self.count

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
