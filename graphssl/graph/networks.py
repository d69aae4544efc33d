"""Read a NetworkX graph into arrays.

This is most of the time that a large NetworkX graph costs, and most of that is waiting for memory.
So no Python statement runs per edge, and rows are read in batches that stay in the cache.
"""

import sys
from array import array
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial, reduce
from itertools import chain, compress, repeat
from operator import iconcat, itemgetter, methodcaller
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, listing
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import assemble, bad_weight, clean

BATCH = 256  # rows
VALUES = methodcaller("values")
flatten = chain.from_iterable


def is_network(G: object) -> bool:
    networkx = sys.modules.get("networkx")  # whoever has a graph has imported it
    return networkx is not None and isinstance(G, networkx.Graph)


def read_network(G: Any, weight: Hashable | None, self_loops: bool) -> AffinityGraph:
    """The graph's own weights. Parallel edges add, and a missing weight is 1."""
    nodes = list(G)
    if not nodes:
        raise InputError("The graph has no nodes.")
    _check_attribute(G, weight)
    rows = list(map(dict(G.adjacency()).__getitem__, nodes))
    batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    targets = map(_locator(nodes), map(_joined, batches))
    directed = G.is_directed()

    if G.is_multigraph() or (weight is not None and any(flatten(map(VALUES, rows)))):
        read = partial(_weighted_rows, G, nodes, weight)
        parts = map(read, range(0, len(rows), BATCH), batches, targets)
        W = clean(assemble(*map(np.concatenate, zip(*parts, strict=True))), nodes, self_loops)
        return AffinityGraph(nodes, W if directed else W.maximum(W.T.tocsr()), directed)

    target = np.concatenate(list(targets))
    W = assemble(np.ones(len(target)), target, np.fromiter(map(len, rows), int, len(rows)))
    # Transposing is the quickest way to sort the rows of a symmetric matrix.
    return AffinityGraph(nodes, clean(W if directed else W.T.tocsr(), nodes, self_loops), directed)


def _weighted_rows(
    G: Any, nodes: list[Any], weight: Hashable | None, start: int, rows: list[Any], target: Array
) -> tuple[Array, Array, Array]:
    """The weights, targets and counts of some rows. An undirected edge is read at its first end."""
    source = np.repeat(np.arange(start, start + len(rows)), list(map(len, rows)))
    once = (source <= target) | G.is_directed()
    edges = list(compress(_joined(map(VALUES, rows)), once.tobytes()))
    kept = np.flatnonzero(once)
    if G.is_multigraph():
        kept = np.repeat(kept, list(map(len, edges))) if edges else kept
        edges = _joined(map(VALUES, edges))
    source, target = source[kept], target[kept]

    if weight is None or not edges:
        values = [1.0] * len(edges)
    elif type(edges[0]) is dict:
        values = list(map(dict.get, edges, repeat(weight), repeat(1.0)))
    else:
        values = list(map(methodcaller("get", weight, 1.0), edges))
    if (data := _numbers(values)) is None:
        edge = next(e for e, value in enumerate(values) if _numbers([value]) is None)
        raise bad_weight(nodes[source[edge]], nodes[target[edge]], values[edge])
    return data, target, np.bincount(source - start, minlength=len(rows))


def _check_attribute(G: Any, weight: Hashable | None) -> None:
    if not isinstance(weight, Hashable):
        raise InputError(f"weight must be one edge attribute's name, or None, not {weight!r}.")
    if weight in (None, "weight") or any(weight in data for *_, data in G.edges(data=True)):
        return
    names = {name for *_, data in G.edges(data=True) for name in data}
    raise InputError(
        f"No edge has the attribute {weight!r}. The edges' attributes are: {listing(names)}."
    )


def _locator(nodes: list[Any]) -> Callable[[list[Any]], Array]:
    """A function from a list of nodes to their positions."""
    table = None
    if set(map(type, nodes)) == {int} and min(nodes) >= 0 and max(nodes) < 8 * len(nodes):
        table = np.empty(max(nodes) + 1, np.int32)  # small integers need no hashing
        table[nodes] = np.arange(len(nodes), dtype=np.int32)
    position: dict[Any, int] = {}

    def positions(names: list[Any]) -> Array:
        if table is not None:
            with suppress(TypeError):  # a neighbour may be written 1.0 where the node is 1
                return table[np.frombuffer(array("I", names), np.uint32)]
        if not position:
            position.update(zip(nodes, range(len(nodes)), strict=True))
        found = itemgetter(*names)(position) if len(names) > 1 else [position[n] for n in names]
        return np.frombuffer(array("I", found), np.int32)

    return positions


def _joined(groups: Iterable[Iterable[Any]]) -> list[Any]:
    joined: list[Any] = []
    return reduce(iconcat, groups, joined)


def _numbers(values: list[Any]) -> Array | None:
    """`array` rejects text and None, which NumPy would turn into numbers."""
    with suppress(TypeError, ValueError, OverflowError):
        return np.frombuffer(array("d", values))
    return None
