"""The forms in which users give a value for some nodes: labels, tags or real values."""

from collections.abc import Container, Hashable, Sequence
from itertools import compress, repeat
from operator import is_not, itemgetter
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, on_gpu
from graphssl._utils.errors import InputError, listing
from graphssl.graph.networks import is_network
from graphssl.labels.nodes import UNINDEXED, check_rows, find_rows, node_attributes
from graphssl.labels.values import hashable, missing


def entries(
    labels: Any, nodes: Sequence[Hashable], G: Any, markers: Container[Hashable] = ()
) -> tuple[Array, Any]:
    """The rows that were given a value, and those values as a list or an array of numbers.

    Some of the values may still be `missing`.
    """
    if isinstance(labels, str):
        return np.arange(len(nodes)), _from_attribute(G, labels)
    if hasattr(type(labels), "unreached"):
        raise InputError("labels is a result. Pass the labels that it was made from.")
    if hasattr(labels, "columns"):
        raise InputError("labels is a table. Pass one of its columns, indexed by node.")
    if hasattr(labels, "items"):
        return _from_mapping(labels, nodes, markers)
    return _from_sequence(_as_sequence(labels), nodes)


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
    return values


def _from_mapping(
    labels: Any, nodes: Sequence[Hashable], markers: Container[Hashable]
) -> tuple[Array, list[Any]]:
    """A mapping or a Series."""
    names = list(labels.keys())
    values = labels.tolist() if hasattr(labels, "tolist") else list(labels.values())
    rows = find_rows(names, nodes)
    try:
        check_rows(rows, names, nodes, "labelled")
    except InputError:
        # A table of all the nodes may list some that are on no edge, if it gives them no label.
        kept = [not (hashable(value) and missing(value, markers)) for value in values]
        rows, values = rows[kept], list(compress(values, kept))
        try:
            check_rows(rows, list(compress(names, kept)), nodes, "labelled")
        except InputError as error:
            unindexed = hasattr(labels, "iloc") and names == list(range(len(names)))
            raise InputError(f"{error}{UNINDEXED if unindexed else ''}") from None
    return rows, values


def _as_sequence(labels: Any) -> Any:
    """A Python sequence, or a NumPy or CuPy array of one dimension."""
    if hasattr(labels, "isna"):  # a pandas array, whose integers NumPy would turn into floats
        labels = labels.tolist()
    if isinstance(labels, Sequence):
        return labels
    if hasattr(labels, "__array__") and not on_gpu(labels):
        labels = np.asanyarray(labels)
    if getattr(labels, "ndim", None) != 1:
        shape = f" of shape {labels.shape}" if hasattr(labels, "shape") else ""
        raise InputError(
            "labels must be a node attribute's name, a mapping from node to class, or a "
            f"sequence in node order, not {type(labels).__name__}{shape}."
        )
    return labels


def _from_sequence(labels: Any, nodes: Sequence[Hashable]) -> tuple[Array, Any]:
    if len(labels) != len(nodes):
        raise InputError(
            f"There are {len(labels):,} labels for {len(nodes):,} nodes. A sequence needs one "
            "entry a node, None where it is unlabelled; a mapping may hold only some nodes."
        )
    if isinstance(labels, Sequence) and all(map(_is_pair, labels, nodes)):
        raise InputError("labels is a sequence of (node, class) pairs. Pass dict(labels).")
    if isinstance(labels, Sequence) or labels.dtype.kind not in "biuf":
        return np.arange(len(nodes)), list(labels)
    present = ~np.isnan(labels)
    if np.ma.isMA(labels):
        present = np.ma.filled(present, False)
    rows = np.flatnonzero(present)
    return rows, np.asarray(labels[rows], like=rows)


def _is_pair(label: object, node: Hashable) -> bool:
    return isinstance(label, tuple) and len(label) == 2 and bool(label[0] == node)
