"""Tables with one row a node: labels, other attributes, and points."""

import re
from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.errors import listing
from graphssl.files.headers import read_table, words_over_numbers
from graphssl.files.matrices import MATRICES, read_matrix, row_names
from graphssl.files.numbers import numbers
from graphssl.files.source import AnyPath, Dialect, Source
from graphssl.files.table import Table, is_number, plain
from graphssl.labels.reading import are_names

NODES = "node", "id", "nodeid", "vertex", "name", "nodename"
LABELS = "label", "class", "labels", "category", "group", "community", "target"
NAMING = re.compile(r"(.*[ _.])?id|name|node|index|idx|unnamed: 0")  # columns that are no features
UNJOINED = "To add nodes that are on no edge, give --nodes (in Python, read_graph's nodes=)."


class Points(NamedTuple):
    """What `read_points` returns."""

    X: Any
    nodes: list[str]
    labels: dict[str, str] | None  # if the table has a column of them


def read_nodes(path: AnyPath, dialect: Dialect | None = None) -> dict[str, dict[str, str]]:
    """Each node's cells by their columns' names, as `networkx.set_node_attributes` takes them."""
    table, key = node_table(Source(path, dialect), None)
    columns = {table.title(j): table.texts(j) for j in range(len(table.columns)) if j != key}
    return {
        node: {title: cells[row] for title, cells in columns.items() if cells[row]}
        for row, node in enumerate(distinct_names(table, key))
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
    known = None if nodes is None else by_spelling(getattr(nodes, "nodes", nodes))
    if Source(path).suffix in MATRICES:
        raise Source(path).error("labels must be a table of node and label, not an array.")
    table, key = node_table(Source(path, dialect), known)
    j = _label_column(table, key, column)
    labels: dict[Any, str] = {}
    names = table.texts(key)
    for row, (name, label) in enumerate(zip(names, table.texts(j), strict=True)):
        if not label:
            continue
        if not name or (known is not None and name not in known):
            header = "If this row is a header, name the columns node and label."
            advice = header if row == 0 and not table.names else UNJOINED
            raise table.error(f"the node {name!r} is not in the graph. {advice}", row)
        if labels.setdefault(node := name if known is None else known[name], label) != label:
            raise table.error(f"{name!r} is labelled {label!r}, but {labels[node]!r} above.", row)
    if not labels:
        raise table.source.error("no node has a label.")
    if known is not None and (apart := set(names).difference(known, [""])):
        table.source.warn(f"the graph lacks the unlabelled nodes {listing(apart)}. {UNJOINED}")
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
    j = table.find([*LABELS[:2], "target"]) if label is None else table.named(label)
    titles = [table.title(k).casefold() for k in range(len(table.columns))]
    names = [k for k, title in enumerate(titles) if k != j and NAMING.fullmatch(title)]
    key = table.find([*NODES, ""])
    key = names[0] if key is None and names else key
    if key is None and j != 0 and not any(map(is_number, table.strings(0)[:20].to_pylist())):
        key = 0
    if not (
        which := [
            k for k in range(len(table.columns)) if k not in (j, key, table.find([""]), *names)
        ]
    ):
        raise source.error("it has no column of numbers.")
    X = np.array(numbers(table, which)).T
    nodes = row_names(source, len(X)) if key is None else distinct_names(table, key)
    labels = None if j is None else {v: c for v, c in zip(nodes, table.texts(j), strict=True) if c}
    return Points(X, nodes, labels)


def _numbered(table: Table) -> bool:
    """Whether a table of points starts with a header, which pandas may have made of numbers."""
    row = table.first()
    cells = row[1:] if len(row) > 1 and not is_number(row[0]) else row
    if not any(map(is_number, cells)) or (not row[0] and len(row) > 1):
        return True
    counted = cells == list(map(str, range(len(cells))))
    if counted and len(cells) > 4:
        return True
    if counted or words_over_numbers(table) or plain(row[0]) in ("sample", "gene", "cell", "time"):
        raise table.error("this may be a header or a point. Give --header or --no-header.", 0)
    return False


def by_spelling(nodes: Collection[Hashable]) -> dict[str, Hashable]:
    """Cells lose the spaces around them, and names in other formats do not."""
    names = list(map(str, nodes))
    trimmed = dict(zip(map(str.strip, names), nodes, strict=True))
    return trimmed | dict(zip(names, nodes, strict=True))


def node_table(source: Source, known: Collection[str] | None) -> tuple[Table, int]:
    """The table, and its column of nodes."""

    def is_header(row: list[str]) -> bool:
        words = set(map(plain, row))
        return bool(words & set(NODES) and words & set(LABELS))

    def judge(table: Table) -> bool:
        row = table.first()
        if (known and row[0] in known) or is_number(row[0]):
            return False
        if not row[0] or plain(row[0]) in (*NODES, *LABELS):
            return True
        if len(row) > 1 and table.recurs(row[-1], [len(row) - 1]) > 1:
            return False
        words = {*NODES, *LABELS} & set(map(plain, row))
        if not (words or words_over_numbers(table) or known) or len(table.lines) < 2:
            return False
        if not is_number(table.columns[0][1].as_py()):  # it could also be a misspelt name
            source.warn(f"the first row is taken as a header, since {row[0]!r} is no node.")
        return True

    table = read_table(source, is_header, judge)
    if (key := table.find(NODES)) is None:
        label = table.find(LABELS)
        others = [j for j in range(len(table.columns)) if j != label] or [0]
        indexed = label is not None and len(others) == 2 and table.find([""]) == 0  # by pandas
        key = others[indexed]
    return table, key


def _label_column(table: Table, key: int, name: str | None) -> int:
    if name is not None:
        return table.named(name)
    others = [j for j in range(len(table.columns)) if j != key]
    if len(others) > 1 and table.delimiter == " " and not table.names:
        raise table.error("there are more than two cells. Quote names that hold spaces.", 0)
    if not others:
        raise table.source.error("it has one column, and needs a node and its label in each row.")
    found = others[0] if len(others) == 1 else table.find(LABELS)
    if found is None:
        titles = listing(map(table.title, others))
        raise table.source.error(
            f"give the labels' column with --label-attr (in Python, column=): one of {titles}."
        )
    return found


def distinct_names(table: Table, key: int) -> list[str]:
    names, seen = table.texts(key), {""}
    for row, name in enumerate(names):
        if name in seen:
            raise table.error(
                f"the node {name!r} is listed twice." if name else "no node is named.", row
            )
        seen.add(name)
    return names
