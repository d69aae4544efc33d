"""Tell a table of features from a matrix, and find the names of its rows."""

from collections.abc import Hashable, Sequence
from typing import Any

from scipy.sparse import issparse
lazy import pyarrow as pa

from graphssl._utils.arrays import on_gpu
from graphssl._utils.errors import InputError
from graphssl._utils.scalars import check_eager, is_blank, is_table, python_values
from graphssl.graph.nodes import check_named


def is_indexed(features: object) -> bool:
    """Whether it is a pandas DataFrame or Series, whose index names its rows."""
    return hasattr(type(features), "loc")


def index_of(table: Any) -> list[Hashable]:
    if not table.index.is_unique:
        name = table.index[table.index.duplicated()].tolist()[0]
        raise InputError(f"The index names the nodes, and it holds {name!r} more than once.")
    names: list[Hashable] = table.index.tolist()
    check_named(names)
    return names


def row_names(table: Any, nodes: Sequence[Hashable] | None = None) -> Sequence[Hashable]:
    """The nodes if they are given, or else the table's index, or else 0, 1 and so on."""
    check_eager(table)
    if 0 in table.shape:
        raise InputError(f"The table needs a row and a column, and has the shape {table.shape}.")
    if nodes is None:
        return index_of(table) if is_indexed(table) else range(len(table))
    if len(table) != len(nodes):
        raise InputError(f"There are {len(table):,} rows of features for {len(nodes):,} nodes.")
    return nodes


def is_texts(features: Any) -> bool:
    """Whether it is a list, a Series or an array with a text for each row."""
    is_series = hasattr(features, "is_null") and not is_table(features)
    is_vector = (
        getattr(features, "ndim", 0) == 1 and not issparse(features) and not on_gpu(features)
    )
    if not (isinstance(features, list | tuple) or is_series or is_vector):
        return False
    first = next((row for row in python_values(features) if not is_blank(row)), None)
    return isinstance(first, str)


def as_table(X: Any) -> Any:
    """X if it is a table, a table of one column if it is texts, and otherwise None."""
    if is_table(X):
        return X
    if not is_texts(X):
        return None
    if is_indexed(X):
        return X.to_frame("text")
    return pa.table({"text": [None if is_blank(row) else str(row) for row in python_values(X)]})
