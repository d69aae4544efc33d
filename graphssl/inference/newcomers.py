"""New nodes, given by name with their neighbours, as a matrix of weights."""

from collections import Counter
from collections.abc import Container, Hashable, Sequence
from math import inf
from numbers import Real
from typing import Any

from scipy.sparse import coo_array

from graphssl._utils.arrays import Sparse
from graphssl._utils.errors import InputError
from graphssl._utils.scalars import python_values
from graphssl.graph.matrices import bad_weight
from graphssl.labels.nodes import unknown_nodes
from graphssl.labels.values import hashable


def weights_by_name(new: Any, nodes: Sequence[Hashable]) -> tuple[list[Hashable], Sparse]:
    """The new nodes, and a row for each with its weights to `nodes`. Repeated neighbours add."""
    row_of = dict(zip(nodes, range(len(nodes)), strict=True))
    names = python_values(new.keys())
    _check_new(names, row_of)
    sources, targets, weights = [], [], []
    for source, (name, given) in enumerate(new.items()):
        for neighbour, weight in _edges(name, given, row_of):
            sources.append(source)
            targets.append(neighbour)
            weights.append(weight)
    if strangers := list(dict.fromkeys(node for node in targets if node not in row_of)):
        among_new = " New nodes do not affect one another." * (strangers[0] in names)
        raise InputError(unknown_nodes(strangers, nodes, "neighbouring") + among_new)
    columns = list(map(row_of.__getitem__, targets))
    return names, coo_array((weights, (sources, columns)), (len(names), len(nodes)), float)


def _check_new(names: list[Hashable], nodes: Container[Hashable]) -> None:
    for name, count in Counter(names).items():
        if name in nodes:
            raise InputError(f"The new node {name!r} is already in the graph.")
        if count > 1:
            raise InputError(f"The new node {name!r} is listed twice.")


def _edges(name: Hashable, given: Any, nodes: Container[Hashable]) -> list[tuple[Any, float]]:
    """From one neighbour, a collection of them, or a mapping from neighbour to weight."""
    if hasattr(given, "items"):
        neighbours = python_values(given.keys())
        weights = python_values(weight for _, weight in given.items())
    else:
        is_one = isinstance(given, str) or not hasattr(given, "__iter__")
        neighbours = python_values(
            [given] if is_one or (hashable(given) and given in nodes) else given
        )
        weights = [1.0] * len(neighbours)
    if not all(map(hashable, neighbours)):
        raise InputError(f"The neighbours of {name!r} must be nodes, and are {given!r:.80}.")
    for neighbour, weight in zip(neighbours, weights, strict=True):
        if not (isinstance(weight, Real) and 0 <= float(weight) < inf):
            raise bad_weight(name, neighbour, weight)
    return list(zip(neighbours, weights, strict=True))
