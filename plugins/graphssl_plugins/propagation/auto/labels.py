"""The given labels in float32, and the classes that each component has."""

import numpy as np

from graphssl import AffinityGraph, Array, Seeds


class Labels:
    """The m labels, in the order of their rows.

    Attributes:
        targets: m x c, with rows that sum to each label's weight.
        weights: m, from 0 to 1.
        counts: The weight of each class's labels.
        reached: A mask of the nodes that have a path to a label.
    """

    def __init__(self, graph: AffinityGraph, seeds: Seeds) -> None:
        order = np.argsort(seeds.rows)
        self.rows, self.columns = seeds.rows[order], seeds.columns[order]
        self.targets = np.ascontiguousarray(seeds.targets[order], np.float32)
        if seeds.weights is not None:
            self.targets *= seeds.weights[order][:, None]
        self.weights = self.targets.sum(axis=1)
        self.counts = self.targets.sum(axis=0) + 1e-6
        self.shares = self.counts / self.counts.sum()
        self.n, self.c = len(graph), len(seeds.classes)

        # Only the components with a label get a row of the table. The others share its last row.
        labelled, of_label = np.unique(seeds.components[self.rows], return_inverse=True)
        numbers = np.full(int(seeds.components.max()) + 1, len(labelled), like=self.rows)
        numbers[labelled] = np.arange(len(labelled), like=self.rows)
        self.groups = numbers[seeds.components]
        self.reached = self.groups < len(labelled)
        self._present = np.zeros((self.c, len(labelled) + 1), bool, like=self.rows)
        self._present[self.columns, of_label] = True
        self._alike = len(labelled) == 1 and bool(self.reached.all())

    def present(self, rows: slice | Array) -> Array:
        """c x t: the classes with a label in each node's component. c x 1 if there is only one."""
        return self._present[:, :1] if self._alike else self._present[:, self.groups[rows]]

    def within(self, rows: slice) -> slice:
        """The labels that lie in a run of rows."""
        ends = np.searchsorted(self.rows, np.asarray([rows.start, rows.stop], like=self.rows))
        return slice(*ends.tolist())

    def block(self, values: Array) -> Array:
        """n x c, with these values in the labelled rows and 0 elsewhere."""
        block = np.zeros((self.n, self.c), np.float32, like=values)
        block[self.rows] = values
        return block

    def evened(self) -> Array:
        """A weight for each label, with mean 1, that goes most of the way to equal classes."""
        weights = self.weights * (self.targets @ self.counts**-0.75) / (self.weights + 1e-12)
        return np.asarray(weights / weights.mean(), like=weights)
