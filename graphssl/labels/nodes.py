"""Find the rows of nodes that the user has named."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl.graph.nodes import type_hint

UNINDEXED = " The table's index is only its row numbers: use set_index with the column of nodes."


def rows_of(names: list[Any], nodes: Sequence[Hashable], role: str) -> Array:
    """The row of each named node. `role` describes them in an error, as in "the labelled node"."""
    rows = find_rows(names, nodes)
    if strangers := [name for name, row in zip(names, rows.tolist(), strict=True) if row < 0]:
        raise InputError(unknown_nodes(strangers, nodes, role))
    return rows


def find_rows(names: list[Any], nodes: Sequence[Hashable]) -> Array:
    """The row of each named node, or -1 if the graph does not have it."""
    n = len(nodes)
    if isinstance(nodes, range) and _are_integers(names):  # the names are the rows
        if not names or (min(names) >= 0 and max(names) < n):
            return np.array(names, np.intp)
        return np.array([name if 0 <= name < n else -1 for name in names], np.intp)
    row_of = dict(zip(nodes, range(n), strict=True))
    return np.array([row_of.get(name, -1) for name in names], np.intp)


def node_attributes(G: Any) -> set[Hashable]:
    return set().union(*G.nodes.values())


def _are_integers(names: list[Any]) -> bool:
    return all(issubclass(kind, int | np.integer) for kind in set(map(type, names)))


def unknown_nodes(names: list[Any], nodes: Iterable[Hashable], role: str) -> str:
    """The message for names that are not among the nodes."""
    name, count = names[0], len(names)
    message = f"The {role} node {name!r} is not in the graph"
    message += f" (nor are {count - 1:,} more, {count:,} in all)." if count > 1 else " (1 in all)."
    return message + type_hint(name, nodes, f"{role} node")
