"""The given labels, in the form that rules use."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphssl.arrays import Array, zeros


@dataclass(frozen=True, eq=False)
class Seeds:
    """The labelled nodes.

    Attributes:
        classes: The user's classes, in the order of the columns.
        rows: The row of each labelled node.
        columns: The column of each labelled node's class.
        components: The connected component of every node.
    """

    classes: list[Hashable]
    rows: Array
    columns: Array
    components: Array

    @property
    def Y(self) -> Array:
        """A new n x c array: 1 where a node is labelled with a class, and 0 elsewhere."""
        Y = zeros(self.rows, len(self.components), len(self.classes))
        Y[self.rows, self.columns] = 1
        return Y

    @property
    def labelled(self) -> Array:
        """A new mask of the n nodes: True where a node is labelled."""
        mask = zeros(self.rows, len(self.components), dtype=bool)
        mask[self.rows] = True
        return mask

    @property
    def overall_shares(self) -> Array:
        """Each class's share of all the labels."""
        return np.bincount(self.columns, minlength=len(self.classes)) / len(self.rows)

    @cached_property
    def shares(self) -> Array:
        """Each class's share of the labels in a node's component, in a shape that broadcasts.

        It is 1 x c if one component has all the labels, and otherwise n x c.
        """
        home = self.components[self.rows]
        if home.min() == home.max():
            return self.overall_shares[None, :]
        c, count = len(self.classes), int(self.components.max()) + 1
        counts = np.bincount(self.columns * count + home, minlength=c * count).reshape(c, count)
        return np.take(counts / np.maximum(counts.sum(axis=0), 1), self.components, axis=1).T
