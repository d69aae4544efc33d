"""Features in node order, from a node attribute, a mapping, a table or an array."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from graphssl._utils.arrays import Array, frozen, on_host
from graphssl._utils.errors import InputError, listing
from graphssl._utils.scalars import is_blank, is_table, python_values
from graphssl.construction.features.matrix import Features, read_features
from graphssl.construction.features.tables import index_of, is_indexed, is_texts, row_names
from graphssl.construction.features.text import counted, is_words, vocabulary_of, words_of
from graphssl.graph.networks import is_network
from graphssl.graph.nodes import check_one_order, type_hint
from graphssl.labels.nodes import UNINDEXED, find_rows, node_attributes
from graphssl.labels.values import hashable
lazy from graphssl._utils.tables import Frame
lazy from graphssl.construction.features.mixed.encoding import TableEncoding, fit_table
lazy from graphssl.construction.features.mixed.kinds import is_id_name


class FeatureRows(NamedTuple):
    """The features of those nodes that have any.

    Attributes:
        matrix: One row for each node that is `present`.
        present: A mask of the nodes.
        encoding: If the features were a table, how its columns were taken.
    """

    matrix: Features
    present: Array
    encoding: TableEncoding | None = None


def node_features(features: Any, nodes: Sequence[Hashable], G: Any) -> FeatureRows:
    if isinstance(features, FeatureRows):
        return features
    if isinstance(features, str):
        features = _from_attribute(G, features)
    if hasattr(type(features), "to_frame"):  # a Series
        features = features.to_frame(name="value")
    if is_table(features):
        return _from_table(features, nodes)
    if isinstance(features, Mapping) and not issparse(features):
        return _from_values(list(features.values()), _places(python_values(features), nodes), nodes)
    check_one_order(nodes, "features")
    if is_texts(features) and len(features) == len(nodes):
        return _from_values(python_values(features), np.arange(len(nodes)), nodes)
    return FeatureRows(_checked(features, nodes), np.ones(len(nodes), bool))


def with_absent_rows(matrix: Features, present: Array) -> Features:
    """With a row of zeros for each node that has no features."""
    if present.all():
        return matrix
    if issparse(matrix):
        indptr = matrix.indptr[np.append(0, np.cumsum(present))]
        return csr_array((matrix.data, matrix.indices, indptr), (len(present), matrix.shape[1]))
    whole = np.zeros((len(present), matrix.shape[1]), matrix.dtype)
    whole[present] = matrix
    return frozen(whole)


def _from_attribute(G: Any, name: str) -> dict[Hashable, Any]:
    if not is_network(G):
        raise InputError(
            f"features={name!r} is a node attribute, and only a NetworkX graph has those."
        )
    found = {node: data[name] for node, data in G.nodes(data=True) if name in data}
    if not found:
        names = listing(node_attributes(G))
        raise InputError(f"No node has the attribute {name!r}. Their attributes: {names}.")
    return found


def _places(names: list[Any], nodes: Sequence[Hashable]) -> Array:
    """For each node, its place among the names that have features, or -1."""
    places = find_rows(list(nodes), names)
    found = np.count_nonzero(places >= 0)
    # Row numbers that only overlap the nodes would give most of them another node's features.
    numbered = found < min(len(names), len(nodes)) and names == list(range(len(names)))
    if numbered or not found:
        node = nodes[int(places.argmin())]
        advice = UNINDEXED if numbered else " Nor has any other."
        hint = type_hint(names[0], nodes, "features' name for it") if names and not found else ""
        raise InputError(f"Node {node!r} has no features.{advice}{hint}")
    return places


def _from_table(table: Any, nodes: Sequence[Hashable]) -> FeatureRows:
    frame = Frame(table)
    names = frame.names
    key = _key_column(frame, nodes)
    if is_indexed(table):
        index = index_of(table)
        is_unset = index == list(range(len(index)))
        if is_unset and key is not None and python_values(frame[key]) != index:
            raise InputError(f"The column {key!r} of the features holds nodes.{UNINDEXED}")
        places = _places(index, nodes)
    elif key is not None:
        places = _places(python_values(frame[key]), nodes)
        names = [name for name in names if name != key]
    else:
        check_one_order(nodes, "features", "Give the table a column 'node' that holds the nodes.")
        places = np.arange(len(row_names(table, nodes)))
    if len(names) == 1 and frame.holds_objects(names[0]):
        return _from_values(python_values(frame[names[0]]), places, nodes)

    present = places >= 0
    named = list(compress(nodes, present.tolist()))
    rows = frame.rows(places[present], names)
    matrix, filled, encoding = fit_table(rows, row_names(rows, named), True, compact=False)
    matrix = _checked(matrix, named)
    present[present] = filled
    return FeatureRows(matrix if filled.all() else matrix[filled], present, encoding)


def _key_column(frame: Frame, nodes: Sequence[Hashable]) -> Hashable | None:
    """The column that names the nodes, if there is one."""
    for name in filter(is_id_name, frame.names):
        values = python_values(frame[name])
        names, known = set(filter(hashable, values)), set(nodes)
        if len(names) == len(values) and (names <= known or known <= names):
            return name
    return None


def _from_values(values: list[Any], places: Array, nodes: Sequence[Hashable]) -> FeatureRows:
    """From a text, some words, a number or a vector for each node that has a place."""
    rows: list[Any] = [values[place] if place >= 0 else None for place in places.tolist()]
    present = np.array([not is_blank(row) for row in rows])
    given = list(compress(rows, present.tolist()))
    if any(map(is_words, rows)) and all(map(is_words, given)):
        # A node with no text has no words, which says as much.
        texts = [row if is_words(row) else "" for row in rows]
        words = [words_of(text) if isinstance(text, str) else text for text in texts]
        return FeatureRows(
            _checked(counted(words, vocabulary_of(words)), nodes), np.ones_like(present)
        )
    if not given:
        raise InputError("No node has any features.")
    if not issparse(given[0]):
        matrix = list(map(np.ravel, given))
    elif len({row.shape for row in given}) == 1:
        matrix = vstack([row.reshape(1, -1) for row in given])
    else:
        raise InputError("The nodes' sparse features must all have one length.")
    return FeatureRows(_checked(matrix, list(compress(nodes, present.tolist()))), present)


def _checked(X: Any, nodes: Sequence[Hashable]) -> Features:
    return read_features(on_host(X), "euclidean", nodes)[0]
