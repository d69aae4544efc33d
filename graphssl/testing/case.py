"""One input for a plugin of any kind."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from hypothesis import strategies as st

from graphssl._utils.arrays import Array
from graphssl.testing.strategies import point_sets, problems


@dataclass(frozen=True, eq=False)
class Case:
    """A graph on the nodes 0 to n - 1, which may be in any order."""

    G: Any
    labels: dict[int, str]  # for a coarsening or an interpolation, the nodes to keep
    order: list[int]  # another order of the nodes
    X: Array | None = None  # row i holds the features of node i

    def reordered(self, order: list[int]) -> "Case":
        return self._rebuilt(order, list(self.G.edges(data="weight"))[::-1])

    def heavier(self, factor: float) -> "Case":
        return self._rebuilt(
            list(self.G), [(u, v, w * factor) for u, v, w in self.G.edges(data="weight")]
        )

    def smaller(self) -> Iterator["Case"]:
        """This case less one node, or less one edge, in every way that leaves a label."""
        edges = list(self.G.edges(data="weight"))
        for gone in self.G if len(self.G) > 2 else ():
            name = {node: node - (node > gone) for node in self.G if node != gone}
            if labels := {name[node]: c for node, c in self.labels.items() if node != gone}:
                kept = [(name[u], name[v], w) for u, v, w in edges if gone not in (u, v)]
                order = [name[node] for node in self.order if node != gone]
                X = None if self.X is None else self.X[list(name)]
                yield Case(self._rebuilt(list(name.values()), kept).G, labels, order, X)
        for gone in range(len(edges)):
            yield self._rebuilt(list(self.G), edges[:gone] + edges[gone + 1 :])

    def _rebuilt(self, nodes: list[int], edges: list[Any]) -> "Case":
        G = type(self.G)()
        G.add_nodes_from(nodes)
        G.add_weighted_edges_from(edges)
        return replace(self, G=G)

    def code(self) -> str:
        """Lines that define G, labels, order and X."""
        return (
            f"G = nx.empty_graph({len(self.G)}, nx.{type(self.G).__name__})\n"
            f"G.add_weighted_edges_from({list(self.G.edges(data='weight'))})\n"
            f"labels, order = {self.labels}, {self.order}\n"
            f"X = {None if self.X is None else self.X.tolist()}"
        )


@st.composite
def cases(draw: st.DrawFn, kind: str, features: bool) -> Case:
    directed = None if kind in ("weighting", "propagation") else False
    G, labels = draw(problems(classes=5 if kind == "propagation" else 3, directed=directed))
    X = draw(point_sets(size=len(G))) if features else None
    return Case(G, labels, list(draw(st.permutations(list(G)))), X)
