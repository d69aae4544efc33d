"""The forms in which users give a value for some nodes: labels, tags or real values."""

from collections.abc import Container, Hashable, Sequence
from itertools import compress, repeat
from operator import is_not, itemgetter
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array, on_gpu
from graphssl._utils.errors import InputError, listing
from graphssl._utils.scalars import is_table, python_values, unwrapped
from graphssl.graph.networks import is_network
from graphssl.graph.nodes import check_one_order
from graphssl.labels.nodes import UNINDEXED, find_rows, node_attributes, unknown_nodes
from graphssl.labels.values import missing

IGNORE_THEM = ' To leave out the labels of such nodes, pass unknown="ignore".'


class Entries(NamedTuple):
    """The values that the user gave.

    Attributes:
        rows: Those that were given a value, each once.
        values: A list, or an array of numbers. Some may still be `missing`.
        ignored: How many more were for nodes that are not in the graph.
    """

    rows: Array
    values: Any
    ignored: int = 0


def entries(
    labels: Any,
    nodes: Sequence[Hashable],
    G: Any,
    markers: Container[Hashable] = (),
    unknown: str = "error",
) -> Entries:
    """From an attribute's name, a mapping or Series, or a sequence in node order."""
    check_unknown(unknown)
    if isinstance(labels, str):
        return Entries(np.arange(len(nodes)), _from_attribute(G, labels))
    if hasattr(type(labels), "unreached"):
        raise InputError("labels is a result. Pass the labels that it was made from.")
    if is_table(labels):
        raise InputError("labels is a table. Pass one of its columns, indexed by node.")
    if hasattr(labels, "items"):
        return _from_mapping(labels, nodes, markers, unknown)
    return _from_sequence(_as_sequence(labels), nodes)


def check_unknown(unknown: object) -> None:
    if not isinstance(unknown, str) or unknown not in ("error", "ignore"):
        raise InputError(f"unknown must be 'error' or 'ignore', not {unknown!r}.")


def _from_attribute(G: Any, name: str) -> list[Any]:
    if not is_network(G):
        raise InputError(
            f"labels={name!r} names a node attribute, and only a NetworkX graph has those. "
            "Pass a mapping from node to class, or a sequence in node order."
        )
    values = list(map(itemgetter(1), G.nodes(data=name)))
    if not any(map(is_not, values, repeat(None))):
        raise InputError(
            f"No node has a label in the attribute {name!r}. "
            f"The nodes' attributes are: {listing(node_attributes(G))}."
        )
    return unwrapped(values)


def _from_mapping(
    labels: Any, nodes: Sequence[Hashable], markers: Container[Hashable], unknown: str
) -> Entries:
    """A mapping or a Series."""
    names = python_values(labels.keys())
    values = python_values(labels if hasattr(labels, "tolist") else labels.values())
    rows = find_rows(names, nodes)
    if not names or (rows.min() >= 0 and np.bincount(rows).max() == 1):
        return Entries(rows, values)

    # A table may list a node twice, or one that is on no edge. Only its labels can be at fault.
    labelled = np.array([not missing(value, markers) for value in values])
    strangers = list(dict.fromkeys(compress(names, labelled & (rows < 0))))
    kept = labelled & (rows >= 0)
    if strangers and not (unknown == "ignore" and kept.any()):
        message = unknown_nodes(strangers, nodes, "labelled")
        if hasattr(type(labels), "iloc") and names == list(range(len(names))):
            message += UNINDEXED
        raise InputError(message + (IGNORE_THEM if kept.any() else " No labelled node is in it."))
    value_of = _one_value_a_row(rows[kept], list(compress(values, kept)), nodes)
    return Entries(np.array(list(value_of), np.intp), list(value_of.values()), len(strangers))


def _one_value_a_row(rows: Array, values: list[Any], nodes: Sequence[Hashable]) -> dict[int, Any]:
    value_of: dict[int, Any] = {}
    for row, value in zip(rows.tolist(), values, strict=True):
        first = value_of.setdefault(row, value)
        if first is not value and (type(first) is np.ndarray or np.any(first != value)):
            raise InputError(
                f"Node {nodes[row]!r} is listed twice, with different labels: "
                f"{first!r} and {value!r}."
            )
    return value_of


def _as_sequence(labels: Any) -> Any:
    """A list, or a NumPy or CuPy array of one dimension."""
    # NumPy would turn a column's integers into floats, if some are missing.
    is_column = any(hasattr(labels, name) for name in ("isna", "is_null"))
    if is_column or isinstance(labels, Sequence):
        return python_values(labels)
    if hasattr(labels, "__array__") and not on_gpu(labels):
        labels = np.asanyarray(labels)
    if getattr(labels, "ndim", None) != 1:
        shape = f" of shape {labels.shape}" if hasattr(labels, "shape") else ""
        raise InputError(
            "labels must be a node attribute's name, a mapping from node to class, or a "
            f"sequence in node order, not {type(labels).__name__}{shape}."
        )
    return labels if labels.dtype.kind in "biuf" else unwrapped(list(labels))


def _from_sequence(labels: Any, nodes: Sequence[Hashable]) -> Entries:
    if len(labels) != len(nodes):
        raise InputError(
            f"There are {len(labels):,} labels for {len(nodes):,} nodes. A sequence needs one "
            "entry a node, None where it is unlabelled; a mapping may hold only some nodes."
        )
    if isinstance(labels, list) and all(map(_is_pair, labels, nodes, strict=True)):
        raise InputError("labels is a sequence of (node, class) pairs. Pass dict(labels).")
    check_one_order(nodes, "labels")
    if isinstance(labels, list):
        return Entries(np.arange(len(nodes)), labels)
    present = ~np.isnan(labels)
    if np.ma.isMA(labels):
        present = np.ma.filled(present, False)
    rows = np.flatnonzero(present)
    return Entries(rows, np.asarray(labels[rows], like=rows))


def _is_pair(label: object, node: Hashable) -> bool:
    return isinstance(label, tuple) and len(label) == 2 and bool(label[0] == node)
