"""The points of a graph, as a rule sees them."""

from functools import cached_property

import numpy as np

from graphssl._utils.arrays import Array, on_host
from graphssl.construction.features.matrix import Features, squared_norms
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.construction.points.space import Space
lazy from graphssl.construction.features.mixed.encoding import TableEncoding


class PointFeatures(NodeFeatures):
    """Features that are scaled as `from_points` scaled them.

    Args:
        given: The points as they were read.
        space: The map that was fitted to them.
        searched: Its image of them, among which the neighbours were sought.
        encoding: How their table was read, if they were one.
    """

    def __init__(
        self, given: Features, space: Space, searched: Features, encoding: TableEncoding | None
    ) -> None:
        super().__init__(on_host(given), encoding=encoding)
        self.text = space.rarity is not None
        self._space, self._searched = space, searched

    @cached_property
    def scaled(self) -> Features:
        """The points after rescaling and before denoising."""
        if self._space.directions is None:
            return on_host(self._searched)
        return self._space.rescaled(self.matrix)

    @cached_property
    def described(self) -> Array:
        """The origin is a point like any other, but an empty text or direction says nothing."""
        if self.text or self._space.metric == "cosine":
            return squared_norms(self.matrix) > 0
        return np.ones(self.matrix.shape[0], bool)
