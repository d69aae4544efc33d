"""Tables with one row a node: labels, other attributes, and points."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from graphssl.errors import listing
from graphssl.files.matrices import MATRICES, read_matrix, row_names
from graphssl.files.numbers import numbers
from graphssl.files.source import AnyPath, Dialect, Source
from graphssl.files.table import Table, is_number, plain, read_table
from graphssl.labels import are_names

NODES = "node", "id", "nodeid", "vertex", "name", "nodename"
LABELS = "label", "class", "labels", "category", "group", "community", "target"


class Points(NamedTuple):
    """What `read_points` returns."""

    X: Any
    nodes: list[str]
    labels: dict[str, str] | None  # if the table has a column of them


def read_nodes(path: AnyPath, dialect: Dialect | None = None) -> dict[str, dict[str, str]]:
    """Each node's cells by their columns' names, as `networkx.set_node_attributes` takes them."""
    table, key = _node_table(Source(path, dialect), None)
    columns = {table.title(j): table.texts(j) for j in range(len(table.columns)) if j != key}
    return {
        node: {title: cells[row] for title, cells in columns.items() if cells[row]}
        for row, node in enumerate(_distinct_names(table, key))
    }


def read_labels(
    path: AnyPath,
    nodes: Collection[Hashable] | None = None,
    column: str | None = None,
    dialect: Dialect | None = None,
) -> dict[Any, str]:
    """The labels in a table of nodes, as written. An empty cell is no label.

    Args:
        nodes: The graph's, or the graph. The keys are then these, matched by how they are written.
        column: The labels' column, if there are several and none is named label or class.
    """
    known = None if nodes is None else _by_spelling(getattr(nodes, "nodes", nodes))
    table, key = _node_table(Source(path, dialect), known)
    j = _label_column(table, key, column)
    labels: dict[Any, str] = {}
    for row, (name, label) in enumerate(zip(table.texts(key), table.texts(j), strict=True)):
        if not label:
            continue
        if not name or (known is not None and name not in known):
            advice = " If this row is a header, give --header." * (row == 0 and not table.names)
            raise table.error(f"the node {name!r} is not in the graph.{advice}", row)
        if labels.setdefault(node := name if known is None else known[name], label) != label:
            raise table.error(f"{name!r} is labelled {label!r}, but {labels[node]!r} above.", row)
    if not labels:
        raise table.source.error("no node has a label.")
    table.source.warn_of_twins(sorted(set(labels.values())), "classes")
    if (
        column is None
        and are_names(len(set(labels.values())), len(known or table.lines))
        and (known or len(table.columns) > 2)
    ):
        others = [table.title(k) for k in range(len(table.columns)) if k not in (j, key)]
        raise table.source.error(
            f"by the column {table.title(j)!r}, nearly every node has a class of its own, so it "
            f"probably holds names. Give --label-attr one of the others: {listing(others)}."
        )
    return labels


def read_points(path: AnyPath, label: str | None = None, dialect: Dialect | None = None) -> Points:
    """A matrix of features, from a table, .npy, .npz or Matrix Market.

    In a table, a column named node, id or name, or a first column of text, names the nodes. They
    are otherwise "0", "1" and so on. `label` is the labels' column; by default, label or class.
    """
    source = Source(path, dialect)
    if source.suffix in MATRICES:
        if label is not None:
            raise source.error("a matrix has no column of labels. Give --labels.")
        X = read_matrix(source, "X")
        if X.ndim != 2:
            raise source.error(f"points need 2 dimensions, and this has the shape {X.shape}.")
        return Points(X.tocsr() if issparse(X) else X, row_names(source, X.shape[0]), None)
    table = read_table(
        source, lambda row: bool({*NODES, *LABELS[:2]} & set(map(plain, row))), _numbered
    )
    j = table.find(LABELS[:2]) if label is None else table.named(label)
    key = table.find([*NODES, ""])
    if key is None and j != 0 and not any(map(is_number, table.strings(0)[:20].to_pylist())):
        key = 0
    if not (which := [k for k in range(len(table.columns)) if k not in (j, key, table.find([""]))]):
        raise source.error("it has no column of numbers.")
    X = np.column_stack(numbers(table, which))
    nodes = row_names(source, len(X)) if key is None else _distinct_names(table, key)
    labels = None if j is None else {v: c for v, c in zip(nodes, table.texts(j), strict=True) if c}
    return Points(X, nodes, labels)


def _numbered(table: Table) -> bool:
    """Whether the first row counts the columns from 0, as pandas names them."""
    row = [column[0].as_py() for column in table.columns]
    row = row[1:] if not row[0] else row
    if not all(map(is_number, row[1:])) and not any(map(is_number, row)):
        return True
    if row != list(map(str, range(len(row)))):
        return False
    if len(row) < len(table.columns) or len(row) > 4:
        return True
    raise table.error("this may be a header or a point. Give --header or --no-header.", 0)


def _by_spelling(nodes: Collection[Hashable]) -> dict[str, Hashable]:
    """Cells lose the spaces around them, and names in other formats do not."""
    names = list(map(str, nodes))
    trimmed = dict(zip(map(str.strip, names), nodes, strict=True))
    return trimmed | dict(zip(names, nodes, strict=True))


def _node_table(source: Source, known: Collection[str] | None) -> tuple[Table, int]:
    """The table, and its column of nodes."""

    def is_header(row: list[str]) -> bool:
        words = set(map(plain, row))
        named, labelled = bool(words & set(NODES)), bool(words & set(LABELS))
        return (named and labelled) or (
            (named or labelled)
            and row[0] not in (known or row[:0])
            and not any(map(is_number, row))
        )

    def guess(table: Table) -> bool:
        return not table.columns[0][0].as_py()

    table = read_table(source, is_header, guess)
    if known and table.names and table.names[0] in known and not is_header(table.names):
        table = read_table(
            Source(source.path, replace(source.dialect, header=False)), is_header, guess
        )
    key = table.find(NODES)
    if key is None:  # the first that is not the labels, nor an index beside a column of names
        label = table.find(LABELS)
        others = [j for j in range(len(table.columns)) if j != label]
        key = (
            others[1]
            if len(others) == 2 and label is not None and not table.names[0]
            else [*others, 0][0]
        )  # type: ignore[index]
    return table, key


def _label_column(table: Table, key: int, name: str | None) -> int:
    if name is not None:
        return table.named(name)
    others = [j for j in range(len(table.columns)) if j != key]
    if not others:
        raise table.source.error("it has one column, and needs a node and its label in each row.")
    found = others[0] if len(others) == 1 else table.find(LABELS)
    if found is None:
        titles = listing(map(table.title, others))
        raise table.source.error(
            f"give the labels' column with --label-attr. The choices: {titles}."
        )
    return found


def _distinct_names(table: Table, key: int) -> list[str]:
    names, seen = table.texts(key), {""}
    for row, name in enumerate(names):
        if name in seen:
            raise table.error(
                f"the node {name!r} is listed twice." if name else "no node is named.", row
            )
        seen.add(name)
    return names
