"""One input for a plugin of any kind, its smaller variants, and the code that rebuilds it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from graphssl._utils.arrays import Array
from graphssl.testing.shapes import Shape

Edge = tuple[int, int, float]
READABLE_NODES = 12  # a graph with more is printed as its shape, and not edge by edge


@dataclass(frozen=True, eq=False)
class Case:
    """A labelled graph on the nodes 0 to n - 1, which may be in any order.

    Attributes:
        G: The NetworkX graph.
        labels: Some nodes' classes. For a coarsening or an interpolation, the nodes to keep.
        order: Another order of the nodes.
        X: None, or the features. Row i holds those of node i.
    """

    G: Any
    labels: dict[int, str]
    order: list[int]
    X: Array | None = None

    @property
    def edges(self) -> list[Edge]:
        return list(self.G.edges(data="weight", default=1.0))

    @property
    def adjacency(self) -> Array:
        """An n x n mask of the edges, without the self-loops."""
        mask: Array = nx.to_numpy_array(self.G) > 0
        np.fill_diagonal(mask, False)
        return mask

    @property
    def features(self) -> dict[int, Array] | None:
        return None if self.X is None else {node: self.X[node] for node in self.G}

    @property
    def rows(self) -> Array:
        """For the nodes 0 to n - 1, their positions in G, and so their rows in any answer."""
        return np.argsort(list(self.G))

    @property
    def reversed_classes(self) -> dict[str, str]:
        """New names for the classes, which put their columns in the opposite order."""
        classes = sorted(set(self.labels.values()))
        return dict(zip(classes, reversed(classes), strict=True))

    def reordered(self, order: list[int]) -> Case:
        """The same graph, with the nodes in this order and the edges listed backwards."""
        return replace(self, G=self._graph(order, reversed(self.edges)))

    def heavier(self, factor: float) -> Case:
        edges = [(u, v, weight * factor) for u, v, weight in self.edges]
        return replace(self, G=self._graph(self.G, edges))

    def renamed(self, names: dict[str, str]) -> Case:
        """The same labelled nodes, with new names for their classes."""
        return replace(self, labels={node: names[name] for node, name in self.labels.items()})

    def smaller(self) -> Iterator[Case]:
        """This case less one node, or less one edge, in every way that leaves a label."""
        for node in self.G:
            if len(self.G) > 2 and self.labels.keys() - {node}:
                yield self._without_node(node)
        edges = self.edges
        for k in range(len(edges)):
            yield replace(self, G=self._graph(self.G, edges[:k] + edges[k + 1 :]))

    def code(self) -> str:
        """Lines that define G, labels, order and X."""
        return (
            f"G = nx.empty_graph({len(self.G)}, nx.{type(self.G).__name__})\n"
            f"G.add_weighted_edges_from({self.edges})\n"
            f"labels, order = {self.labels}, {self.order}\n"
            f"X = {None if self.X is None else self.X.tolist()}"
        )

    def _without_node(self, gone: int) -> Case:
        """The nodes above it move down by one, so that the numbers leave no gap."""
        number = {node: node - (node > gone) for node in self.G if node != gone}
        edges = [(number[u], number[v], w) for u, v, w in self.edges if gone not in (u, v)]
        labels = {number[node]: name for node, name in self.labels.items() if node != gone}
        order = [number[node] for node in self.order if node != gone]
        X = None if self.X is None else np.delete(self.X, gone, axis=0)
        return Case(self._graph(number.values(), edges), labels, order, X)

    def _graph(self, nodes: Iterable[int], edges: Iterable[Edge]) -> Any:
        G = type(self.G)()
        G.add_nodes_from(nodes)
        G.add_weighted_edges_from(edges)
        return G


class LargeCase(Case):
    """A case whose graph has a `Shape`. Its order and its features follow from a fixed seed."""

    @classmethod
    def of(cls, G: Any, labels: dict[int, str], has_features: bool) -> Case:
        """The case on a shape's graph. A small one is an ordinary case, and shrinks as those do."""
        order = np.random.default_rng(0).permutation(len(G)).tolist()
        X = np.random.default_rng(0).normal(size=(len(G), 2)) if has_features else None
        kind = cls if len(G) > READABLE_NODES else Case
        return kind(G, labels, order, X)

    @property
    def shape(self) -> Shape:
        shape: Shape = self.G.graph["shape"]
        return shape

    def smaller(self) -> Iterator[Case]:
        """This case on a smaller shape, or less one label."""
        for shape in self.shape.smaller():
            G = shape.graph()
            # A label whose node is gone moves to the last node.
            labels = {min(node, len(G) - 1): name for node, name in self.labels.items()}
            yield self.of(G, labels, has_features=self.X is not None)
        if len(self.labels) > 1:
            for gone in self.labels:
                labels = {node: name for node, name in self.labels.items() if node != gone}
                yield replace(self, labels=labels)

    def code(self) -> str:
        X = None if self.X is None else "np.random.default_rng(0).normal(size=(len(G), 2))"
        return (
            f"{self.shape.code()}\n"
            f"labels = {self.labels}\n"
            "order = np.random.default_rng(0).permutation(len(G)).tolist()\n"
            f"X = {X}"
        )
