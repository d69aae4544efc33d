"""Read labels in any of the forms that users give them."""

import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from itertools import repeat
from numbers import Number, Real
from operator import is_not, itemgetter
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array, on_gpu
from graphssl._utils.errors import InputError, listing
from graphssl.graph.networks import is_network

UNINDEXED = " The table's index is only its row numbers: use set_index with the column of nodes."


class Unset(Enum):
    """The default of `unlabeled=`, where None has a meaning of its own."""

    UNSET = "unset"


class NoLabels(InputError):
    """Labels were given in a form that can be read, but there are none."""


class Labels(NamedTuple):
    """As in `Seeds`."""

    classes: list[Hashable]
    rows: Array
    columns: Array
    soft: Array | None = None


def read_labels(
    labels: Any, nodes: Sequence[Hashable], G: Any = None, unlabeled: object = Unset.UNSET
) -> Labels:
    if not isinstance(unlabeled, Hashable):
        raise InputError(f"unlabeled must be one value, such as -1 or '?', not {unlabeled!r}.")
    markers = {unlabeled}
    rows, given = entries(labels, nodes, G, markers)
    if isinstance(given, list) and any(issubclass(t, Mapping) for t in set(map(type, given))):
        return _soft(rows, given, nodes, markers)
    values, codes = _distinct(rows, given, nodes)
    if isinstance(labels, np.ndarray) and labels.dtype.kind == "U":
        markers |= {"nan", str(unlabeled)}  # what NumPy makes of them in an array of strings
    classes = in_order([value for value in values if not missing(value, markers)])
    if not classes:
        raise NoLabels("No node has a label. Give at least one.")
    column = {value: j for j, value in enumerate(classes)}
    columns = np.asarray([column.get(value, -1) for value in values], like=codes)[codes]
    rows, columns = rows[columns >= 0], columns[columns >= 0]

    if isinstance(labels, str) and are_names(len(classes), len(nodes)):
        raise InputError(
            f"By the attribute {labels!r}, nearly every node has a class of its own, so it "
            f"probably holds names. Other attributes: {listing(node_attributes(G) - {labels})}."
        )
    if len(rows) == len(nodes) and unlabeled is Unset.UNSET and -1 in column:
        raise InputError(
            "Every node has a label, and some are -1, which is ambiguous. Pass unlabeled=-1 "
            "if -1 marks the unlabelled nodes, or unlabeled=None if it is a class."
        )
    return Labels(classes, rows, columns)


def are_names(classes: int, nodes: int) -> bool:
    return classes > max(0.9 * nodes, 2)


def _soft(
    rows: Array, given: list[Any], nodes: Sequence[Hashable], markers: set[Hashable]
) -> Labels:
    """Labels of which some are mappings from class to share."""
    _distinct(rows, [None if isinstance(label, Mapping) else label for label in given], nodes)
    kept = {
        row: label if isinstance(label, Mapping) else {label: 1}
        for row, label in zip(rows.tolist(), given, strict=True)
        if isinstance(label, Mapping) or not missing(label, markers)
    }
    for row, label in kept.items():
        shares = list(label.values())
        if not (
            all(isinstance(s, Real) and 0 <= float(s) < np.inf for s in shares) and any(shares)
        ):
            raise InputError(
                f"Node {nodes[row]!r} has the soft label {label!r}. Its shares must be numbers, "
                "0 or more, and not all 0."
            )
    classes = in_order(list({name for label in kept.values() for name in label if label[name]}))
    soft = np.array([[label.get(name, 0) for name in classes] for label in kept.values()], float)
    soft /= soft.sum(axis=1, keepdims=True)
    return Labels(classes, np.array(list(kept)), soft.argmax(axis=1), soft)


def entries(
    labels: Any, nodes: Sequence[Hashable], G: Any, markers: Iterable[Hashable] = ()
) -> tuple[Array, Any]:
    """The rows that were given a value, and those values as a list or an array of numbers."""
    if isinstance(labels, str):
        return np.arange(len(nodes)), _attribute(G, labels)
    if hasattr(type(labels), "unreached"):
        raise InputError("labels is a result. Pass the labels that it was made from.")
    if hasattr(labels, "columns"):
        raise InputError("labels is a table. Pass one of its columns, indexed by node.")
    if hasattr(labels, "items"):  # a mapping or a Series
        values = labels.tolist() if hasattr(labels, "tolist") else list(labels.values())
        return _named(list(labels.keys()), values, nodes, markers, table=hasattr(labels, "iloc"))

    if hasattr(labels, "isna"):  # a pandas array, whose integers NumPy would make floats
        labels = labels.tolist()
    if not isinstance(labels, Sequence):
        if hasattr(labels, "__array__") and not on_gpu(labels):
            labels = np.asanyarray(labels)
        if getattr(labels, "ndim", None) != 1:
            shape = f" of shape {labels.shape}" if hasattr(labels, "shape") else ""
            raise InputError(
                "labels must be a node attribute's name, a mapping from node to class, or a "
                f"sequence in node order, not {type(labels).__name__}{shape}."
            )
    if len(labels) != len(nodes):
        raise InputError(
            f"There are {len(labels):,} labels for {len(nodes):,} nodes. A sequence needs one "
            "entry a node, None where it is unlabelled; a mapping may hold only some nodes."
        )
    if isinstance(labels, Sequence) and all(map(_is_pair, labels, nodes)):
        raise InputError("labels is a sequence of (node, class) pairs. Pass dict(labels).")
    if isinstance(labels, Sequence) or labels.dtype.kind not in "biuf":
        return np.arange(len(nodes)), list(labels)
    present = labels == labels  # not NaN, and not masked
    rows = np.flatnonzero(np.ma.filled(present, False) if np.ma.isMA(labels) else present)
    return rows, np.asarray(labels[rows], like=rows)


def _named(
    keys: list[Any],
    values: list[Any],
    nodes: Sequence[Hashable],
    markers: Iterable[Hashable],
    table: bool,
) -> tuple[Array, list[Any]]:
    """A table of all the nodes may list some that are on no edge, if it gives them no label."""
    with suppress(InputError):
        return rows_of(keys, nodes, "labelled"), values
    kept = [
        k for k, value in enumerate(values) if not (_hashable(value) and missing(value, markers))
    ]
    try:
        return rows_of([keys[k] for k in kept], nodes, "labelled"), [values[k] for k in kept]
    except InputError as error:
        numbered = table and keys == list(range(len(keys)))
        raise InputError(f"{error}{UNINDEXED * numbered}") from None


def _is_pair(label: object, node: Hashable) -> bool:
    return isinstance(label, tuple) and len(label) == 2 and bool(label[0] == node)


def _distinct(rows: Array, values: Any, nodes: Sequence[Hashable]) -> tuple[list[Any], Array]:
    """The distinct values, and which one each row has."""
    if not isinstance(values, list):
        distinct = np.unique(values)
        return distinct.tolist(), np.searchsorted(distinct, values)
    masked = np.ma.masked
    values = [None if value is masked else value for value in values]
    try:
        code = {value: k for k, value in enumerate(dict.fromkeys(values))}
    except TypeError:
        row, value = next(pair for pair in zip(rows, values, strict=True) if not _hashable(pair[1]))
        raise InputError(
            f"Node {nodes[row]!r} has the label {value!r}. A class must be hashable, "
            "like a string, a number or a tuple. For several labels a node, use graphssl.tag."
        ) from None
    return list(code), np.fromiter(map(code.__getitem__, values), np.intp, len(values))


def _hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _attribute(G: Any, name: str) -> list[Any]:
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
    return values


def node_attributes(G: Any) -> set[Hashable]:
    return set().union(*G.nodes.values())


def rows_of(keys: list[Any], nodes: Sequence[Hashable], role: str) -> Array:
    """The row of each named node."""
    if isinstance(nodes, range) and all(
        issubclass(t, int | np.integer) for t in set(map(type, keys))
    ):
        inside = not keys or 0 <= min(keys) <= max(keys) < len(nodes)
        found = keys if inside else [key if 0 <= key < len(nodes) else -1 for key in keys]
    else:
        position = dict(zip(nodes, range(len(nodes)), strict=True))
        found = [position.get(key, -1) for key in keys]
    rows = np.array(found, np.intp)
    if (rows < 0).any():
        raise _unknown_node(keys[rows.argmin()], int((rows < 0).sum()), nodes, role)
    if len(rows) and (counts := np.bincount(rows)).max() > 1:
        raise InputError(f"Node {nodes[int(counts.argmax())]!r} is listed twice in the labels.")
    return rows


def _unknown_node(key: object, count: int, nodes: Iterable[Hashable], role: str) -> InputError:
    message = f"The {role} node {key!r} is not in the graph"
    message += f" (nor are {count - 1:,} more)." if count > 1 else "."
    for node in nodes:
        if str(node) == str(key).strip():
            message += (
                f" The graph has {node!r}, of type {type(node).__name__}; "
                f"the {role} node is of type {type(key).__name__}."
            )
            break
    return InputError(message)


def missing(value: Any, markers: Iterable[Hashable]) -> bool:
    pandas = sys.modules.get("pandas")
    if value is None or value is np.ma.masked or (pandas and value is pandas.NA):
        return True
    blank = isinstance(value, str) and not value.strip()
    return bool(blank or np.any(value != value) or value in markers)


def in_order(classes: list[Any]) -> list[Any]:
    """In an order that does not depend on the order of the nodes, since ties follow it."""
    classes = sorted(classes, key=lambda value: (not isinstance(value, Number), repr(value)))
    with suppress(TypeError, ValueError):
        return sorted(classes)
    return classes
