"""Tables of features: those of points, and those of a graph's nodes."""

import re
from collections.abc import Collection, Hashable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import issparse

from graphssl._utils.errors import listing
from graphssl._utils.scalars import MISSING
from graphssl._utils.tables import to_numpy
from graphssl.files.headers import LABELS, NODES, for_points
from graphssl.files.matrices import MATRICES, read_matrix, row_names
from graphssl.files.names import find_nodes
from graphssl.files.nodes import UNJOINED, Nodes, NodeTable
from graphssl.files.numbers import decimal_mark, no_number, numbers
from graphssl.files.source import AnyPath, Dialect, Source
from graphssl.files.table import Table

NAMING = re.compile(r"(.*[ _.])?id|name|node|index|idx|unnamed: 0|").fullmatch  # no features
TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum:?").fullmatch
STRAY = 0.1  # of a column's cells. So few words among numbers are more likely slips than text.


class Points(NamedTuple):
    """What `read_points` returns."""

    X: Any  # an array, or an Arrow table if some cells are text or missing
    nodes: list[str]
    labels: dict[str, str] | None  # if the table has a column of them


def read_points(
    path: AnyPath,
    label: str | None = None,
    dialect: Dialect | None = None,
    *,
    node_column: str | None = None,
    unlabeled: str | Collection[str] = (),
    text_columns: Collection[str] = (),
) -> Points:
    """What `from_points` takes, from a table, .npy, .npz or Matrix Market.

    In a table, a column named node, id or name, or a first column of distinct names, names the
    nodes. They are otherwise "0", "1" and so on.

    Args:
        label: The labels' column; by default, label or class.
        unlabeled: As in `read_labels`.
        text_columns: Those to take as text, though they hold numbers.
    """
    source = Source.of(path, dialect)
    if source.suffix in MATRICES:
        if label is not None or node_column is not None:
            raise source.error("a matrix has no column of labels or names. Give --labels.")
        X = read_matrix(source, "X")
        if X.ndim != 2:
            raise source.error(f"points need 2 dimensions, and this has the shape {X.shape}.")
        return Points(X.tocsr() if issparse(X) else X, row_names(source, X.shape[0]), None)
    rows = FeatureTable(source, None, node_column, label, text_columns)
    X, nodes = rows.points(), rows.distinct()
    unlabelled = label is None and (rows.label is None or not any(rows.table.texts(rows.label)))
    return Points(
        X, nodes, None if unlabelled else rows.labels(nodes, label or rows.label, unlabeled)
    )


def read_features(
    path: AnyPath,
    nodes: Nodes,
    column: str | None = None,
    dialect: Dialect | None = None,
    *,
    node_column: str | None = None,
) -> Any:
    """What `classify` takes as `features=`.

    A table is read as by `read_points`, and a node may have no row. A table of node and text gives
    words, and there a node may have several rows too.

    Args:
        nodes: The graph's, or the graph.
        column: Read only this column.
    """
    source, nodes = Source.of(path, dialect), getattr(nodes, "nodes", nodes)
    if column is not None:
        rows = NodeTable.read(source, nodes, node_column, optional=False)
        return features_of(rows, [rows.table.named(column)], nodes)
    if source.suffix not in MATRICES:
        return FeatureTable(source, nodes, node_column, None).of_nodes(nodes)
    X, names, _ = read_points(source)
    row_of = {node: row for row, node in enumerate(find_nodes(names, nodes))}
    if None in row_of or len(names) != len(nodes):
        raise source.error(f"its rows, {names[0]} to {names[-1]}, are not the graph's nodes.")
    return X[[row_of[node] for node in nodes]]


class FeatureTable(NodeTable):
    """A table in which all but the nodes' names and labels describe them.

    Args:
        nodes: The graph's, if these are its features.
        optional: The columns that it may lack, as they were meant for another file.
        as_written: Keep the numbers' texts, which is slower.
    """

    def __init__(
        self,
        source: Source,
        nodes: Nodes | None,
        node_column: str | None,
        label: str | None,
        text_columns: Collection[str] = (),
        optional: Collection[str | None] = (),
        as_written: bool = False,
    ) -> None:
        table = Table.open(source, for_points(nodes, node_column, label))

        def column(name: str | None) -> int | None:
            if name is None:
                return None
            return table.lookup(name) if name in optional else table.named(name)

        self.label = column(label)
        self.label = table.find([*LABELS[:2], "target"]) if self.label is None else self.label
        self.texts = set(map(table.named, text_columns))
        unlabelled = [j for j in range(table.width) if j != self.label]
        naming = [j for j in unlabelled if table.names and NAMING(table.names[j].casefold())]
        key = column(node_column)
        chosen, key = key is not None, table.find([*NODES, ""]) if key is None else key
        plain = set(unlabelled) - {0, key, *naming, *self.texts}
        quick = not (as_written or source.dialect.decimal == "," or table.layout.delimiter == ";")
        table.load({j: pa.float64() for j in plain if quick and table.layout.numeric(j)})
        if key is None and len(unlabelled) > 1:
            candidates = (j for j in [*naming, 0] if j != self.label and j not in self.texts)
            key = next((j for j in candidates if _holds_names(table, j, j in naming, nodes)), None)
        super().__init__(table, key, chosen)
        if TOTAL(self.names[-1]) and source.dialect.names != "exact":
            raise table.error("this may be a row of totals. Delete it, or give --names exact.", -1)
        self.which = [j for j in unlabelled if j != key and (j not in naming or j in self.texts)]
        if unused := set(naming) - {key} - self.texts:
            source.note(f"{table.titles(unused)} left out, as ids")
        if not self.which:
            raise source.error("it has no column of features.")

    def points(self) -> Any:
        return typed(self.table, self.which, self.texts)

    def of_nodes(self, nodes: Nodes, ignore_unknown: bool = False) -> Any:
        found = zip(self.names, self.find(nodes), strict=True)
        others, source = {name for name, node in found if node is None}, self.table.source
        if others and (self.key is None or not ignore_unknown):
            raise source.error(f"the graph lacks the nodes {listing(others)}. {UNJOINED}")
        if others:
            source.note(f"{len(others):,} left out, as they are not in the graph")
        return features_of(self, self.which, nodes, self.texts)


def _holds_names(table: Table, j: int, titled: bool, nodes: Nodes | None) -> bool:
    """Whether a column names the rows, and is no category or free text."""
    cells = [row[j] for row in table.layout.sample]
    if nodes and table.width == 2 and not table.layout.numeric(1):
        return True  # node and text
    if nodes and not table.layout.numeric(j) and any(find_nodes(cells, nodes)):
        return True
    short = np.median([cell.count(" ") for cell in cells]) < 5
    titled = titled or bool(nodes and None not in find_nodes(cells, nodes))
    if not titled and (table.layout.numeric(j) or not short):
        return False
    return len(table.strings(j).unique()) > (1 - STRAY) * len(table.lines)


def features_of(
    rows: NodeTable, which: list[int], nodes: Nodes, texts: Collection[int] = ()
) -> Any:
    """Some columns, in the order of the nodes. A single column of text gives each node's words."""
    table, found = rows.table, rows.find(nodes)
    X = typed(table, which, texts)
    if isinstance(X, pa.Table) and X.schema.types in ([pa.string()], [pa.large_string()]):
        words: dict[Hashable, list[str]] = {node: [] for node in nodes}
        for node, text in zip(found, X.column(0).to_pylist(), strict=True):
            if node is not None and text:
                words[node].append(text)
        return {node: " ".join(parts) for node, parts in words.items()}
    rows.distinct()
    row_of = {node: row for row, node in enumerate(found)}
    order = list(map(row_of.get, nodes))
    if lacking := order.count(None):
        if rows.key is None:
            raise table.source.error(f"it names no nodes, and has {lacking:,} rows too few.")
        table.source.note(f"{lacking:,} nodes have no row")
    if isinstance(X, np.ndarray):
        if not lacking:
            return X[np.array(order)]
        X = pa.table(list(X.T), list(map(table.title, which)))
    return X.take(pa.array(order, pa.int64()))


def typed(table: Table, which: list[int], texts: Collection[int]) -> Any:
    """An array if every cell is a number, and otherwise an Arrow table with nulls for the gaps."""
    used = table.titles(which) if len(which) <= 20 else f"{len(which):,} columns"
    table.source.note(f"features in {used}")
    mark = decimal_mark(table, [j for j in which if j not in texts and table.layout.numeric(j)])
    columns = [_typed(table, j, None if j in texts else mark) for j in which]
    if all(isinstance(column, np.ndarray) for column in columns):
        return np.array(columns).T
    return pa.table(columns, list(map(table.title, which)))


def _typed(table: Table, j: int, mark: str | None) -> Any:
    """A column as numbers, flags, dates or text. With no decimal mark, it is categories."""
    kind = table.columns[j].type
    numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if mark and not (numeric or table.is_text(j)):
        return table.columns[j]
    values = numbers(table, j, mark) if mark else np.full(len(table.lines), np.nan)
    if (finite := np.isfinite(values)).all():
        return values
    cells = table.columns[j].cast(pa.string()) if numeric else table.strings(j)
    missing = to_numpy(pc.is_in(cells, pa.array([None, "", *MISSING])))
    wrong = ~(finite | missing)
    if mark and not wrong.any():
        return pa.array(values, mask=missing)
    if mark and (numeric or wrong.sum() <= min(max(1, STRAY * len(values)), finite.sum())):
        advice = f" If the column is text, give --text-column {table.title(j)!r}."
        raise no_number(table, j, int(wrong.argmax()), advice)
    cells = pc.if_else(missing, None, cells)
    if not mark:
        return cells.dictionary_encode()  # which says that they are categories
    for kind in (pa.bool_(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            return cells.cast(kind)
    return cells
