"""The given labels in float32, and the classes that each component has."""

import numpy as np

from graphssl import AffinityGraph, Array, Band, Seeds


def in_contest(seeds: Seeds) -> Array:
    """A mask of the labels in whose component there is also a label of another class."""
    components = seeds.components[seeds.rows]
    _, first, groups = np.unique(components, return_index=True, return_inverse=True)
    unlike_the_first = seeds.columns != seeds.columns[first[groups]]
    contested = np.zeros_like(first, bool)
    contested[groups[unlike_the_first]] = True
    return np.asarray(contested[groups], like=contested)


class Labels:
    """The m labels of the whole graph, in the order of their rows, and the n nodes that are here.

    Attributes:
        own: Which of the labels are on the nodes here. On one machine that is all of them.
        rows: Of those labels.
        targets: m x c, with rows that sum to each label's weight.
        weights: m, from 0 to 1.
        node_weights: The same for all n nodes, with 0 where there is no label.
        surest: The largest weight in each class, by which those of its labels were divided.
        counts: The weight of each class's labels.
        averaging: c x m, which takes the weighted mean over each class's labels.
        groups: Each node's component, where all those without a label count as one, the last.
        label_groups: The same for each label.
        reached: A mask of the nodes that have a path to a label.
        reached_count: How many those are in the whole graph.
    """

    def __init__(self, graph: AffinityGraph, seeds: Seeds) -> None:
        order = np.argsort(seeds.rows)
        self.band = graph.band
        self.own, self.rows = graph.band.own(seeds.rows[order])
        self.columns = seeds.columns[order]
        self.targets = seeds.weighted[order].astype(np.float32, order="C")
        # The network takes a class with little weight for one that was seldom labelled, and makes
        # up for it. So its labels are weighed only against those of their own class.
        self.surest = np.ones_like(self.targets[0])
        if seeds.weights is not None:
            heaviest = ((self.targets > 0) * seeds.weights[order][:, None]).max(axis=0)
            self.surest[heaviest > 0] = heaviest[heaviest > 0]
            self.targets /= self.surest[self.columns][:, None]
        self.weights = self.targets.sum(axis=1)
        self.counts = self.targets.sum(axis=0) + 1e-6
        self.shares = self.counts / self.counts.sum()
        self.averaging = (self.targets / self.counts).T
        self.priors = seeds.priors
        self.n, self.c = len(graph), len(seeds.classes)
        self.node_weights = np.zeros(self.n, np.float32, like=self.rows)
        self.node_weights[self.rows] = self.weights[self.own]

        # Only the components with a label get a row of the table. The others share its last row.
        labelled, of_label = np.unique(seeds.components[seeds.rows[order]], return_inverse=True)
        numbers = np.zeros(int(seeds.components.max()) + 1, int, like=self.rows) + len(labelled)
        numbers[labelled] = np.arange(len(labelled), like=self.rows)
        self.groups, self.label_groups = numbers[graph.components], of_label
        self.reached = self.groups < len(labelled)
        self.reached_count = int(graph.band.total(self.reached.sum()))
        self._present = np.zeros((self.c, len(labelled) + 1), bool, like=self.rows)
        self._present[self.columns, of_label] = True
        self._alike = len(labelled) == 1 and bool(self.reached.all())

    def present(self, rows: slice | Array) -> Array:
        """c x t: the classes with a label in each node's component. c x 1 if there is only one."""
        return self._present[:, :1] if self._alike else self._present[:, self.groups[rows]]

    def within(self, rows: slice) -> tuple[slice, Array]:
        """The labels that lie in a run of rows, and their places in it."""
        within, places = Band(rows, self.n).own(self.rows)
        return slice(self.own.start + within.start, self.own.start + within.stop), places

    def at(self, values: Array) -> Array:
        """From a number for each node here, that of each of the m labelled nodes."""
        return self.band.joined(values[self.rows])

    def block(self, values: Array) -> Array:
        """n x c, with these values in the rows of the `own` labels, and 0 elsewhere."""
        block = np.zeros((self.n, self.c), np.float32, like=values)
        block[self.rows] = values
        return block

    def evened(self) -> Array:
        """A weight for each label, with mean 1, that goes most of the way to equal classes."""
        weights = self.targets @ self.counts**-0.75
        return np.asarray(weights / weights.mean(), like=weights)
