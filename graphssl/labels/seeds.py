"""The given labels, in the form that rules use."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, moved, zeros
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.folds import hidden_masks


@dataclass(frozen=True, eq=False)
class Seeds:
    """The labelled nodes.

    Attributes:
        classes: The user's classes, in the order of the columns.
        rows: The row of each labelled node.
        columns: The column of each labelled node's class; of a soft label, its largest part.
        components: The connected component of every node.
        soft: None, or for each labelled node the share of each class.
        priors: None, or each class's known share of all the nodes.
        weights: None, or for each labelled node how sure its label is, above 0 and at most 1.
    """

    classes: list[Hashable]
    rows: Array
    columns: Array
    components: Array
    soft: Array | None = None
    priors: Array | None = None
    weights: Array | None = None

    @property
    def Y(self) -> Array:
        """A new n x c array: 1, or the label's weight, where a node is labelled with a class."""
        Y = zeros(self.rows, len(self.components), len(self.classes))
        Y[self.rows] = self.weighted
        return Y

    @cached_property
    def weighted(self) -> Array:
        """The rows of Y that are labelled: each of `targets` times its label's weight."""
        return self.targets if self.weights is None else self.targets * self.weights[:, None]

    @cached_property
    def targets(self) -> Array:
        """For each labelled node, the share of each class. The rows sum to 1."""
        if self.soft is not None:
            return self.soft
        targets = zeros(self.rows, len(self.rows), len(self.classes))
        targets[np.arange(len(self.rows), like=self.rows), self.columns] = 1
        return targets

    @property
    def labelled(self) -> Array:
        """A new mask of the n nodes: True where a node is labelled."""
        mask = zeros(self.rows, len(self.components), dtype=bool)
        mask[self.rows] = True
        return mask

    @cached_property
    def overall_shares(self) -> Array:
        """Each class's share of all the labels."""
        return np.asarray(self.counts / len(self.rows), like=self.rows)

    @cached_property
    def counts(self) -> Array:
        """How many labels each class has. A soft label counts towards each by its share."""
        if self.soft is not None:
            return np.asarray(self.soft.sum(axis=0), like=self.rows)
        return np.bincount(self.columns, minlength=len(self.classes)).astype(float)

    @property
    def possible(self) -> Array:
        """A new mask of the classes that have a label in each node's component.

        It is 1 x c if the graph is connected, and otherwise n x c.
        """
        count = int(self.components.max()) + 1
        if self.soft is None:
            rows, columns = self.rows, self.columns
        else:
            labels, columns = np.nonzero(self.soft)
            rows = self.rows[labels]
        by_component = zeros(self.rows, count, len(self.classes), dtype=bool)
        by_component[self.components[rows], columns] = True
        if count == 1:
            return by_component
        return np.take(by_component.T, self.components, axis=1).T

    @cached_property
    def shares(self) -> Array:
        """Each class's share of the labels in a node's component, in a shape that broadcasts.

        It is 1 x c if one component has all the labels, and otherwise n x c.
        """
        return self.by_component(self.weighted, self.rows)

    def by_component(self, X: Array, rows: Array | slice = slice(None)) -> Array:
        """As `shares`, for the sum of any nonnegative rows that are 0 where no label reaches."""
        labelled_components = self.components[self.rows]
        if labelled_components.min() == labelled_components.max():
            return np.asarray(X.sum(axis=0)[None, :] / X.sum(), like=X)
        count = int(self.components.max()) + 1
        sums = np.stack([np.bincount(self.components[rows], column, count) for column in X.T])
        shares = sums / np.maximum(sums.sum(axis=0), 1e-300)
        return np.take(shares, self.components, axis=1).T

    def only(self, kept: Array) -> Seeds:
        """Some of the labels, by a mask over `rows`."""
        return replace(
            self,
            rows=self.rows[kept],
            columns=self.columns[kept],
            soft=None if self.soft is None else self.soft[kept],
            weights=None if self.weights is None else self.weights[kept],
        )

    def of_classes(self, columns: Array) -> Seeds:
        """With only these classes, in ascending order, which must include every label's."""
        if len(columns) == len(self.classes):
            return self
        priors = None if self.priors is None else self.priors[columns]
        return replace(
            self,
            classes=[self.classes[column] for column in columns.tolist()],
            columns=np.searchsorted(columns, self.columns),
            soft=None if self.soft is None else self.soft[:, columns],
            priors=None if priors is None else priors / priors.sum(),
        )

    def in_rows(self, run: slice) -> Seeds:
        """The labels and components of a run of rows, numbered from its start."""
        kept = self.only((run.start <= self.rows) & (self.rows < run.stop))
        return replace(kept, rows=kept.rows - run.start, components=self.components[run])

    def moved(self, like: Array) -> Seeds:
        """These labels, in the same kind of memory as `like`."""
        return replace(
            self,
            rows=moved(self.rows, like),
            columns=moved(self.columns, like),
            components=moved(self.components, like),
            soft=None if self.soft is None else moved(self.soft, like),
            priors=None if self.priors is None else moved(self.priors, like),
            weights=None if self.weights is None else moved(self.weights, like),
        )

    def folds(
        self, graph: AffinityGraph, count: int, features: Any = None
    ) -> Iterator[tuple[Seeds, Seeds]]:
        """For cross-validation, pairs of the labels to keep and the labels to hide.

        Each class is dealt out in order of degree, so the folds are alike and need no chance.
        A class's only label is never hidden. The order of the nodes decides only between labels
        whose surroundings, and whose `NodeFeatures` if given, are the same.
        """
        matrix = None if features is None else features.matrix
        for mask in hidden_masks(graph, self.rows, self.columns, count, matrix):
            hidden = moved(mask, self.rows)
            yield self.only(~hidden), self.only(hidden)
