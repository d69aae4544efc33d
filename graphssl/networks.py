"""Read a NetworkX graph into arrays.

This is nearly all the time that a large NetworkX graph costs, so no Python statement runs per edge:
every loop is a chain of built-in iterators.
"""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, compress, repeat
from operator import methodcaller
from typing import Any

import numpy as np

from graphssl.arrays import Array
from graphssl.errors import InputError, listing
from graphssl.graph import AffinityGraph
from graphssl.matrices import assemble, bad_weight, clean

flatten = chain.from_iterable


def read_network(G: Any, weight: Hashable | None, self_loops: bool) -> AffinityGraph:
    """The graph's own weights. Parallel edges add, and a missing weight is 1."""
    adjacency = dict(G.adjacency())
    nodes = list(G)
    rows = list(map(adjacency.__getitem__, nodes))
    counts = np.fromiter(map(len, rows), np.int32, len(rows))
    source = np.repeat(np.arange(len(nodes), dtype=np.int32), counts)
    target = _positions(nodes, rows, len(source))

    # An undirected edge is listed at both ends, and its attributes are read at one.
    once = slice(None) if G.is_directed() else source <= target
    source, target = source[once], target[once]

    def attributes() -> Iterator[Mapping[Any, Any]]:
        return _values(edges) if G.is_multigraph() else iter(edges)

    edges: list[Any] = []
    if G.is_multigraph() or weight is not None:
        listed = _values(rows)
        edges = list(listed if isinstance(once, slice) else compress(listed, once.tobytes()))
    if G.is_multigraph():
        repeats = np.fromiter(map(len, edges), np.int32, len(edges))
        source, target = np.repeat(source, repeats), np.repeat(target, repeats)

    if weight not in (None, "weight") and not any(weight in data for data in attributes()):
        raise InputError(
            f"No edge has the attribute {weight!r}. "
            f"The edges' attributes are: {listing(set(flatten(attributes())))}."
        )
    if weight is None or not any(attributes()):
        data = np.ones(len(source))
    else:
        plain = type(next(attributes())) is dict
        get = (dict.get, attributes(), repeat(weight), repeat(1.0))
        values = list(map(*get) if plain else map(methodcaller("get", weight, 1.0), attributes()))
        if (numbers := _numbers(values)) is None:
            edge = next(e for e, value in enumerate(values) if _numbers([value]) is None)
            raise bad_weight(nodes[source[edge]], nodes[target[edge]], values[edge])
        data = numbers

    W = clean(assemble(data, target, np.bincount(source, minlength=len(nodes))), nodes, self_loops)
    if not G.is_directed():
        W = W.maximum(W.T.tocsr())
    return AffinityGraph(nodes, W, G.is_directed())


def _positions(nodes: list[Any], rows: list[Any], count: int) -> Array:
    """The position of every neighbour of every node."""
    if set(map(type, nodes)) == {int} and min(nodes) >= 0 and max(nodes) < 8 * len(nodes):
        table = np.empty(max(nodes) + 1, np.int32)  # small integers need no hashing
        table[nodes] = np.arange(len(nodes), dtype=np.int32)
        return table[np.fromiter(flatten(rows), np.intp, count)]
    position = dict(zip(nodes, range(len(nodes)), strict=True))
    return np.fromiter(map(position.__getitem__, flatten(rows)), np.int32, count)


def _values(mappings: Iterable[Any]) -> Iterator[Any]:
    return flatten(map(methodcaller("values"), mappings))


def _numbers(values: list[Any]) -> Array | None:
    """`array` rejects text and None, which NumPy would turn into numbers."""
    with suppress(TypeError, ValueError, OverflowError):
        return np.frombuffer(array("d", values))
    return None
