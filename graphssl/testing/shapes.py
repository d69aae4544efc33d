"""Large graphs of simple shapes. Each is described by a few numbers, and so is short to print."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import networkx as nx


class Shape(ABC):
    """A recipe for a graph on the nodes 0 to n - 1, in which every edge has the weight 1."""

    def graph(self) -> Any:
        """The NetworkX graph. It keeps its recipe in `G.graph["shape"]`."""
        G = self._unweighted()
        nx.set_edge_attributes(G, 1.0, "weight")
        G.graph["shape"] = self
        return G

    @abstractmethod
    def _unweighted(self) -> Any: ...

    @abstractmethod
    def code(self) -> str:
        """Lines that build the graph as G."""

    @abstractmethod
    def smaller(self) -> Iterator[Shape]:
        """Shapes of the same kind with fewer nodes, the largest reductions first."""


@dataclass(frozen=True)
class Path(Shape):
    """Nodes in a line. If it is directed, its edges point to the higher or to the lower nodes."""

    nodes: int
    pointing: Literal["up", "down"] | None = None

    def _unweighted(self) -> Any:
        G = nx.path_graph(self.nodes, nx.DiGraph if self.pointing else nx.Graph)
        return G.reverse() if self.pointing == "down" else G

    def code(self) -> str:
        if self.pointing is None:
            return f"G = nx.path_graph({self.nodes})"
        reverse = ".reverse()" if self.pointing == "down" else ""
        return f"G = nx.path_graph({self.nodes}, nx.DiGraph){reverse}"

    def smaller(self) -> Iterator[Shape]:
        for nodes in _sizes_below(self.nodes, least=2):
            yield replace(self, nodes=nodes)


@dataclass(frozen=True)
class Cycle(Shape):
    """Nodes in a ring. They all have the same degree, so only their order tells them apart."""

    nodes: int

    def _unweighted(self) -> Any:
        return nx.cycle_graph(self.nodes)

    def code(self) -> str:
        return f"G = nx.cycle_graph({self.nodes})"

    def smaller(self) -> Iterator[Shape]:
        for nodes in _sizes_below(self.nodes, least=3):
            yield replace(self, nodes=nodes)


@dataclass(frozen=True)
class Stars(Shape):
    """Two stars whose hubs are joined. The hubs are the nodes 0 and `few + 1`."""

    few: int  # the leaves of the first star
    many: int  # the leaves of the second

    def _unweighted(self) -> Any:
        G = nx.disjoint_union(nx.star_graph(self.few), nx.star_graph(self.many))
        G.add_edge(0, self.few + 1)
        return G

    def code(self) -> str:
        return (
            f"G = nx.disjoint_union(nx.star_graph({self.few}), nx.star_graph({self.many}))\n"
            f"G.add_edge(0, {self.few + 1})"
        )

    def smaller(self) -> Iterator[Shape]:
        for many in _sizes_below(self.many, least=1):
            yield replace(self, many=many)
        for few in _sizes_below(self.few, least=1):
            yield replace(self, few=few)


@dataclass(frozen=True)
class Mesh(Shape):
    """A rectangular grid, numbered row by row."""

    rows: int
    columns: int

    def _unweighted(self) -> Any:
        return nx.convert_node_labels_to_integers(nx.grid_2d_graph(self.rows, self.columns))

    def code(self) -> str:
        grid = f"nx.grid_2d_graph({self.rows}, {self.columns})"
        return f"G = nx.convert_node_labels_to_integers({grid})"

    def smaller(self) -> Iterator[Shape]:
        for rows in _sizes_below(self.rows, least=1):
            yield replace(self, rows=rows)
        for columns in _sizes_below(self.columns, least=2):
            yield replace(self, columns=columns)


def _sizes_below(size: int, least: int) -> Iterator[int]:
    """From `least` up to `size - 1`, in steps that halve, as in a bisection."""
    reduction = size - least
    while reduction > 0:
        yield size - reduction
        reduction //= 2
