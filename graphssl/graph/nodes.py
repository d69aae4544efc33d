"""Checks on the nodes' names and on their order."""

from collections.abc import Hashable, Iterable, Sequence

from graphssl._utils.errors import InputError
from graphssl._utils.names import FrozenList
from graphssl._utils.scalars import is_null, python_values

NA_AS_NAME = "If pandas took a name such as NA for missing, read with keep_default_na=False."


class ArrivalOrder(FrozenList):
    """Nodes in the order in which a graph met them, which the user may never have chosen."""


def listed_nodes(nodes: Iterable[Hashable]) -> list[Hashable]:
    """The names that the user gave as `nodes=`."""
    if isinstance(nodes, str) or not hasattr(nodes, "__iter__"):
        raise InputError(f"nodes= must list the nodes, as range(n) does, and is {nodes!r}.")
    names = python_values(nodes)
    check_named(names)
    try:
        distinct = len(set(names))
    except TypeError as error:
        raise InputError(f"nodes= must hold names, such as numbers or texts: {error}.") from None
    if distinct < len(names):
        last_row = {name: row for row, name in enumerate(names)}
        twice = next(name for row, name in enumerate(names) if last_row[name] != row)
        raise InputError(f"nodes= must hold different names, and holds {twice!r} more than once.")
    return names


def check_named(nodes: Sequence[Hashable]) -> None:
    """Refuse NaN as a node. It would join all the edges that lack an end."""
    if set(map(type, nodes)) <= {int, str, tuple}:
        return
    for node in filter(is_null, nodes):
        raise InputError(
            f"One node is {node!r}, which marks a missing name. Drop the rows that lack one. "
            + NA_AS_NAME
        )


def check_one_order(nodes: Sequence[Hashable], name: str, advice: str | None = None) -> None:
    """Refuse the sequence `name` where it could be in the graph's order or in that of the ids."""
    if not isinstance(nodes, ArrivalOrder):
        return
    for first in 0, 1:
        ids = range(first, first + len(nodes))
        if ids[-1] in nodes and nodes != list(ids) and set(nodes) == set(ids):
            by_node = (
                f"Pass dict(enumerate({name}{', 1' * first})) if it is in the order of the ids, "
                f"or dict(zip(G.nodes, {name})) if it is in the graph's."
            )
            raise InputError(
                f"The nodes are {first} to {ids[-1]}, but the graph has them in another order, so "
                f"{name} could be in either. {advice or by_node}"
            )


def type_hint(name: object, nodes: Iterable[Hashable], role: str) -> str:
    """A sentence for an error, if a name that is no node looks like one."""
    for node in nodes:
        if str(node) == str(name).strip():  # as when 7 was read from a file as "7"
            return (
                f" The graph has {node!r}, of type {type(node).__name__}; "
                f"the {role} is of type {type(name).__name__}."
            )
        if isinstance(node, tuple) and len(node) == 2 and str(node[1]) == str(name):
            return f" The graph has {node!r}: in a bipartite graph, a node is (side, id)."
    return ""
