"""Features in node order, from a node attribute, a mapping, a table or an array."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from graphssl._utils.arrays import on_host
from graphssl._utils.errors import InputError, listing
from graphssl._utils.scalars import is_table
from graphssl.construction.features.matrix import Features, index_of, read_features
from graphssl.graph.networks import is_network
from graphssl.graph.nodes import check_one_order
from graphssl.labels.nodes import UNINDEXED, node_attributes
from graphssl.labels.values import missing


def node_features(features: Any, nodes: Sequence[Hashable], G: Any) -> Features:
    if isinstance(features, str):
        if not is_network(G):
            raise InputError(
                f"features={features!r} is a node attribute, and only a NetworkX graph has those."
            )
        found = {node: data[features] for node, data in G.nodes(data=True) if features in data}
        if not found:
            names = listing(node_attributes(G))
            raise InputError(f"No node has the attribute {features!r}. Their attributes: {names}.")
        features = found
    named = hasattr(features, "loc")
    if named or (isinstance(features, Mapping) and not issparse(features)):
        known = set(index_of(features) if named else features)
        for node in nodes:
            if node not in known:
                numbered = named and known == set(range(len(known)))
                raise InputError(f"Node {node!r} has no features.{UNINDEXED * numbered}")
        if is_table(features) and features.shape[1] > 1:
            features = features.reindex(nodes)
        else:
            column = features.iloc[:, 0] if is_table(features) else features
            rows = list(map(dict(column.items()).__getitem__, nodes))
            if any(map(_is_words, rows)) and all(_is_words(r) or _is_blank(r) for r in rows):
                features = _counted([row if _is_words(row) else "" for row in rows])
            elif not issparse(rows[0]):
                features = list(map(np.ravel, rows))
            elif len({row.shape for row in rows}) == 1:
                features = vstack([row.reshape(1, -1) for row in rows])
            else:
                raise InputError("The nodes' sparse features must all have one length.")
    else:
        check_one_order(nodes, "features")
    return read_features(on_host(features), "euclidean", nodes)[0]


def _is_words(row: object) -> bool:
    listed = isinstance(row, list | tuple | set | frozenset)
    return isinstance(row, str) or (listed and all(isinstance(word, str) for word in row))  # type: ignore[attr-defined]


def _is_blank(row: object) -> bool:
    """As pandas reads an empty cell."""
    return isinstance(row, Hashable) and missing(row)


def _counted(rows: list[Any]) -> Features:
    """How often each row, a text or a collection of words, has each word."""
    rows = [re.findall(r"\w+", row.casefold()) if isinstance(row, str) else row for row in rows]
    column = {word: j for j, word in enumerate(sorted(set().union(*rows)))}
    columns = [column[word] for row in rows for word in row]
    indptr = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, indptr), (len(rows), len(column) or 1))
