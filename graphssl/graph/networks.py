"""Read a NetworkX graph into arrays.

NetworkX keeps a row for each node: a mapping from each neighbour to the edge's attributes or, in a
multigraph, to the parallel edges by key.

Reading the rows is most of the time that a large NetworkX graph costs, and most of that is waiting
for memory. So the loops over edges are left to `map` and `itertools`, which run in C, and rows are
read in batches that stay in the processor's cache.
"""

import sys
from array import array
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, compress, repeat
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, Sparse
from graphssl._utils.errors import InputError, listing
from graphssl._utils.options import check_flag
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.edge_types import checked_type_weights, unnamed_type
from graphssl.graph.matrices import assemble, bad_weight, clean
from graphssl.graph.nodes import ArrivalOrder, check_named

BATCH = 256  # rows
Row = Mapping[Hashable, Any]
_values = methodcaller("values")


def is_network(G: object) -> bool:
    networkx = sys.modules.get("networkx")  # whoever has a graph has imported it
    return networkx is not None and isinstance(G, networkx.Graph)


def read_network(
    G: Any,
    weight: Hashable | None,
    self_loops: bool,
    edge_type: Hashable | None = None,
    type_weights: Any = None,
) -> AffinityGraph:
    """The graph's own weights. Parallel edges add, and a missing weight is 1."""
    check_flag("self_loops", self_loops)
    nodes = ArrivalOrder(G)
    if not nodes:
        raise InputError("The graph has no nodes.")
    check_named(nodes)
    factors = checked_type_weights(edge_type, type_weights)
    _check_attribute(G, "weight", weight)
    _check_attribute(G, "edge_type", edge_type)
    reader = _Reader(G, nodes, weight, edge_type, factors)

    if reader.has_unit_weights():
        W = reader.unit_weights()
        if not reader.directed:
            W = W.T.tocsr()  # the quickest way to sort the rows of a symmetric matrix
        W = clean(W, nodes, self_loops)
    else:
        W = clean(reader.weights(), nodes, self_loops)
        if not reader.directed:
            W = W.maximum(W.T.tocsr())  # mirror the upper triangle without doubling the diagonal
    return AffinityGraph(nodes, W, reader.directed)


def _check_attribute(G: Any, option: str, name: Hashable | None) -> None:
    """Refuse a name that no edge has, which is likely to be misspelt."""
    if not isinstance(name, Hashable):
        raise InputError(f"{option} must be one edge attribute's name, or None, not {name!r}.")
    if name in (None, "weight"):
        return
    if any(name in attributes for *_, attributes in G.edges(data=True)):
        return
    names = {other for *_, attributes in G.edges(data=True) for other in attributes}
    raise InputError(
        f"No edge has the attribute {name!r}. The edges' attributes are: {listing(names)}."
    )


class _Reader:
    """Turns a graph's rows into a CSR matrix, which is not yet sorted or checked."""

    def __init__(
        self,
        G: Any,
        nodes: list[Any],
        weight: Hashable | None,
        edge_type: Hashable | None,
        factors: dict[Hashable, float],
    ) -> None:
        self.nodes, self.weight = nodes, weight
        self.edge_type, self.factors = edge_type, factors
        self.directed: bool = G.is_directed()
        self.multigraph: bool = G.is_multigraph()
        self.numbering = _Numbering(nodes)
        row_of = dict(G.adjacency())
        self.rows: list[Row] = list(map(row_of.__getitem__, nodes))
        # A view that filters or merges edges works out its rows each time that they are read.
        self.is_view = not isinstance(self.rows[0], dict)

    def has_unit_weights(self) -> bool:
        """Whether the neighbours alone give the matrix."""
        # A view's filter may show an undirected edge at one end only, which `weights` allows for.
        if self.multigraph or self.is_view or self.edge_type is not None:
            return False
        attributes = chain.from_iterable(map(_values, self.rows))
        return self.weight is None or not any(attributes)

    def unit_weights(self) -> Sparse:
        """A 1 for each neighbour of each node."""
        n = len(self.rows)
        batches = (self.rows[start : start + BATCH] for start in range(0, n, BATCH))
        target = np.concatenate([self.numbering.of(_joined(rows)) for rows in batches])
        counts = np.fromiter(map(len, self.rows), int, n)
        return assemble(np.ones(len(target)), target, counts)

    def weights(self) -> Sparse:
        """One entry for each edge. Those of an undirected graph are in the upper triangle."""
        batches = map(self._read_batch, range(0, len(self.rows), BATCH))
        weights, targets, counts = zip(*batches, strict=True)
        return assemble(np.concatenate(weights), np.concatenate(targets), np.concatenate(counts))

    def _read_batch(self, start: int) -> tuple[Array, Array, Array]:
        """The weight and target of each edge in a batch of rows, and each row's number of them."""
        rows = self.rows[start : start + BATCH]
        if self.is_view:
            rows = list(map(self._copied, rows))
        source = np.repeat(np.arange(start, start + len(rows)), list(map(len, rows)))
        target = self.numbering.of(_joined(rows))
        edges = _joined(map(_values, rows))
        if not self.directed:
            # Each edge is in the rows of both its ends. Like `G.edges`, read it at the first.
            at_first_end = source <= target
            source, target = source[at_first_end], target[at_first_end]
            edges = list(compress(edges, at_first_end.tobytes()))
        if self.multigraph and edges:
            parallel = list(map(len, edges))
            source, target = np.repeat(source, parallel), np.repeat(target, parallel)
            edges = _joined(map(_values, edges))
        weights = self._edge_weights(edges, source, target)
        if self.edge_type is not None:
            weights = self._typed(weights, edges, source, target)
        return weights, target, np.bincount(source - start, minlength=len(rows))

    def _copied(self, row: Row) -> Row:
        """A view's row as a dict. Its own `len` may count edges that its filter hides."""
        if self.multigraph:
            return {neighbour: dict(parallel.items()) for neighbour, parallel in row.items()}
        return dict(row.items())

    def _edge_weights(self, edges: list[Any], source: Array, target: Array) -> Array:
        """The weight among each edge's attributes. The ends are only for an error's message."""
        if self.weight is None or not edges:
            return np.ones(len(edges))
        if type(edges[0]) is dict:  # which spares looking up the method for each edge
            values = list(map(dict.get, edges, repeat(self.weight), repeat(1.0)))
        else:
            values = list(map(methodcaller("get", self.weight, 1.0), edges))
        weights = _as_floats(values)
        if weights is None:
            bad = next(edge for edge, value in enumerate(values) if _as_floats([value]) is None)
            raise bad_weight(self.nodes[source[bad]], self.nodes[target[bad]], values[bad])
        return weights

    def _typed(self, weights: Array, edges: list[Any], source: Array, target: Array) -> Array:
        """The weights, each times the factor of its edge's type."""
        kinds = list(map(methodcaller("get", self.edge_type), edges))
        known = (kind if isinstance(kind, Hashable) else None for kind in kinds)
        factors = np.fromiter(map(self.factors.get, known, repeat(np.nan)), float, len(kinds))
        if (unnamed := np.isnan(factors)).any():
            bad = int(unnamed.argmax())
            edge = self.nodes[source[bad]], self.nodes[target[bad]]
            raise InputError(f"The edge {edge!r} {unnamed_type(kinds[bad], self.factors)}")
        # A bad weight stays as it is, so that a factor of 0 cannot hide it from the checks.
        valid = (weights >= 0) & (weights < np.inf)
        return weights * np.where(valid, factors, 1)


class _Numbering:
    """Finds the row numbers of nodes."""

    def __init__(self, nodes: list[Any]) -> None:
        self.nodes = nodes
        # Small integers can index an array, which is much quicker than hashing them.
        self.by_index: Array | None = None
        all_integers = set(map(type, nodes)) == {int}
        if all_integers and min(nodes) >= 0 and max(nodes) < 8 * len(nodes):
            self.by_index = np.empty(max(nodes) + 1, np.int32)
            self.by_index[nodes] = np.arange(len(nodes), dtype=np.int32)

    @cached_property
    def by_name(self) -> dict[Any, int]:
        return dict(zip(self.nodes, range(len(self.nodes)), strict=True))

    def of(self, names: list[Any]) -> Array:
        # `array` converts a list of integers several times faster than NumPy does.
        if self.by_index is not None:
            with suppress(TypeError):  # a neighbour may be written 1.0 where the node is 1
                return self.by_index[np.frombuffer(array("I", names), np.uint32)]
        if len(names) > 1:  # `itemgetter` returns a tuple only then
            numbers = itemgetter(*names)(self.by_name)
        else:
            numbers = [self.by_name[name] for name in names]
        return np.frombuffer(array("I", numbers), np.int32)


def _joined(groups: Iterable[Iterable[Any]]) -> list[Any]:
    joined: list[Any] = []
    for group in groups:
        joined += group
    return joined


def _as_floats(values: list[Any]) -> Array | None:
    """The values, or None unless all are numbers. NumPy would accept text and None too."""
    with suppress(TypeError, ValueError, OverflowError):
        return np.frombuffer(array("d", values))
    return None
