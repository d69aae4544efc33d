"""What a weighting plugin is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, Sparse, frozen, on_host, repeated, zeros
from graphssl.construction.features.distances import distances, in_metric
from graphssl.construction.features.matrix import Features
from graphssl.graph.matrices import assemble

BLOCK = 2**22  # edges that a plugin sees at once
SCALE_RANK = 7  # the neighbour whose distance is a node's scale (Zelnik-Manor and Perona 2004)


@dataclass(eq=False)
class Links:
    """All the edges that are to be weighted, in CSR order."""

    indptr: Array
    target: Array
    weight: Array | None = None  # None for points, whose edges weigh 1
    distance: Array | None = None  # None if it is yet to be computed
    features: Features | None = None
    metric: str = "euclidean"
    memory: dict[str, Any] = field(default_factory=dict)  # what is fixed once, for new points too
    known_scale: Array | None = None  # of the first nodes, if the rest are new points

    def blocks(self) -> Iterator[Edges]:
        """The edges, in blocks of whole rows."""
        marks = np.arange(0, len(self.target), BLOCK, like=self.indptr)
        starts = np.unique(np.searchsorted(self.indptr, marks, side="right") - 1).tolist()
        for start, stop in pairwise([*starts, len(self.indptr) - 1]):
            yield Edges(self, start, stop)

    @cached_property
    def local_scale(self) -> Array:
        scale = zeros(self.indptr, len(self.indptr) - 1)
        for edges in self.blocks():
            scale[edges.rows] = _ranked_distance(edges)
        if self.known_scale is not None:
            scale[: len(self.known_scale)] = self.known_scale
        found = scale[scale > 0]
        if "typical scale" not in self.memory:
            self.memory["typical scale"] = float(np.median(found)) if len(found) else 1.0
        return frozen(np.where(scale > 0, scale, self.memory["typical scale"]))


class Edges:
    """A block of edges, as read-only arrays with one entry an edge, grouped by source.

    An undirected edge comes once in each direction. A block holds all the edges of its rows.

    Attributes:
        source: The row of the node that the edge leaves.
        target: The row of the node that it points to.
        rows: The slice of the nodes whose edges these are.
        indptr: Where the edges of each of those nodes start, as in a CSR matrix.
        features: The features of all nodes, dense or CSR, or None.
    """

    def __init__(self, links: Links, start: int, stop: int) -> None:
        self._links, self.rows = links, slice(start, stop)
        self.span = slice(int(links.indptr[start]), int(links.indptr[stop]))
        self.indptr = frozen(links.indptr[start : stop + 1] - links.indptr[start])
        self.source = frozen(start + repeated(self.indptr))
        self.target = frozen(links.target[self.span])
        self.features = links.features

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def weight(self) -> Array:
        """The present weight. It is 1 between points."""
        given = self._links.weight
        return frozen(np.ones_like(self.target, float) if given is None else given[self.span])

    @cached_property
    def distance(self) -> Array:
        """The distance between the ends' features, or with no features 1 / the weight."""
        links, X = self._links, self.features
        if links.distance is not None:
            return frozen(links.distance[self.span])
        if X is None:
            return frozen(1 / self.weight)
        return frozen(in_metric(distances(X, self.source, X, self.target), links.metric))

    @property
    def local_scale(self) -> Array:
        """For every node, the distance to its 7th neighbour or its last, copies aside. Never 0."""
        return self._links.local_scale

    @property
    def typical_scale(self) -> float:
        """The median `local_scale` of the fitted nodes."""
        _ = self._links.local_scale
        return float(self._links.memory["typical scale"])

    @property
    def adjacency(self) -> Sparse | None:
        """The whole graph's edges as a SciPy matrix of ones, or None while weighting new points."""
        links = self._links
        if links.known_scale is not None:
            return None
        target, indptr = on_host(links.target), on_host(links.indptr)
        return assemble(np.ones(len(target)), target, np.diff(indptr))

    def once[T](self, name: str, compute: Callable[[], T]) -> T:
        """`compute()` the first time, and that same value for later blocks and for new points."""
        memory = self._links.memory
        if name not in memory:
            memory[name] = compute()
        value: T = memory[name]
        return value


def _ranked_distance(edges: Edges) -> Array:
    """For each row, the SCALE_RANK-th smallest distance above 0 or else the largest, or 0."""
    counts = np.diff(edges.indptr)
    to_copies = edges.distance == 0
    if counts.min() == counts.max() and not to_copies.any():
        rank = min(int(counts[0]), SCALE_RANK) - 1
        return np.sort(edges.distance.reshape(len(counts), -1))[:, rank]
    copies = np.bincount(edges.source - edges.rows.start, to_copies.astype(float), len(counts))
    ranks = np.minimum(counts, SCALE_RANK + copies.astype(np.int32)) - 1
    ordered = edges.distance[np.lexsort(np.stack([edges.distance, edges.source]))]
    return np.where(counts > 0, ordered[edges.indptr[:-1] + ranks], 0)
