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
from graphssl._utils.tables import is_numeric, to_numpy
from graphssl.construction.features.mixed.kinds import is_id_name
from graphssl.files.headers import NODES, PointRules
from graphssl.files.matrices import MATRICES, read_matrix, row_names
from graphssl.files.names import Nodes, find_nodes, nodes_of
from graphssl.files.nodes import UNJOINED, NodeTable
from graphssl.files.numbers import decimal_mark, no_number, numbers
from graphssl.files.source import AnyPath, Dialect, Source
from graphssl.files.table import Table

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
    if label is None and (rows.label is None or not any(rows.table.texts(rows.label))):
        return Points(X, nodes, None)
    return Points(X, nodes, rows.labels(nodes, label or rows.label, unlabeled))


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
    source, nodes = Source.of(path, dialect), nodes_of(nodes)
    if column is not None:
        rows = NodeTable.read(source, nodes, node_column)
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
        table = Table.open(source, PointRules(node_column, label, nodes=nodes))

        def given(name: str | None) -> int | None:
            if name is None:
                return None
            return table.lookup(name) if name in optional else table.named(name)

        self.label, key = given(label), given(node_column)
        if self.label is None:
            self.label = table.find(["label", "class", "target"])
        chosen = key is not None
        if not chosen:
            key = table.find([*NODES, ""])
        self.texts = set(map(table.named, text_columns))
        others = [j for j in range(table.width) if j != self.label]
        ids = [j for j in others if table.names and is_id_name(table.names[j])]
        ids = [j for j in ids if j not in self.texts]

        # Arrow reads numbers far sooner, but only with a decimal point. Column 0 may hold names.
        may_have_commas = source.dialect.decimal == "," or table.layout.delimiter == ";"
        measures = set(others) - {0, key, *ids, *self.texts}
        if as_written or may_have_commas:
            measures.clear()
        table.load(dict.fromkeys(filter(table.layout.numeric, measures), pa.float64()))
        if key is None and len(others) > 1:
            candidates = [j for j in [*ids, 0] if j != self.label and j not in self.texts]
            key = next((j for j in candidates if _holds_names(table, j, j in ids, nodes)), None)
        super().__init__(table, key, chosen)

        if TOTAL(self.names[-1]) and source.dialect.names != "exact":
            raise table.error("this may be a row of totals. Delete it, or give --names exact.", -1)
        if unused := set(ids) - {key}:
            source.note(f"{table.titles(unused)} left out, as ids")
        self.which = [j for j in others if j != key and j not in ids]
        if not self.which:
            raise source.error("it has no column of features.")

    def points(self) -> Any:
        return typed(self.table, self.which, self.texts)

    def of_nodes(self, nodes: Nodes, ignore_unknown: bool = False) -> Any:
        source, others = self.table.source, self.strangers(self.find(nodes))
        if others and (self.key is None or not ignore_unknown):
            raise source.error(f"the graph lacks the nodes {listing(others)}. {UNJOINED}")
        if others:
            source.note(f"{len(others):,} left out, as they are not in the graph")
        return features_of(self, self.which, nodes, self.texts)


def _holds_names(table: Table, j: int, titled: bool, nodes: Nodes | None) -> bool:
    """Whether a column names the rows, and is no category or free text."""
    cells, numeric = table.layout.column(j), table.layout.numeric(j)
    if nodes and table.width == 2 and not table.layout.numeric(1):
        return True  # node and text
    are_nodes = [node is not None for node in find_nodes(cells, nodes or ())]
    if any(are_nodes) and not numeric:
        return True
    is_prose = np.median([cell.count(" ") for cell in cells]) >= 5
    if (numeric or is_prose) and not (titled or all(are_nodes)):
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
    columns = [_categories(table, j) if j in texts else _typed(table, j, mark) for j in which]
    if all(isinstance(column, np.ndarray) for column in columns):
        return np.array(columns).T
    return pa.table(columns, list(map(table.title, which)))


def _categories(table: Table, j: int) -> Any:
    """Coded, by which `from_points` knows that they are categories."""
    return _with_nulls(table.strings(j)).dictionary_encode()


def _with_nulls(cells: Any) -> Any:
    return pc.if_else(pc.is_in(cells, pa.array(["", *MISSING])), None, cells)


def _typed(table: Table, j: int, mark: str) -> Any:
    """A column as numbers, flags, dates or text."""
    stored = table.columns[j]
    numeric = is_numeric(stored.type) and stored.type != pa.bool_()
    if not (numeric or table.is_text(j)):
        return stored
    values = numbers(table, j, mark)
    finite = np.isfinite(values)
    if finite.all():
        return values
    cells = _with_nulls(stored.cast(pa.string()))
    words = ~(finite | to_numpy(cells.is_null()))
    if not words.any():
        return pa.array(values, mask=~finite)
    are_stray = words.sum() <= min(max(1, STRAY * len(values)), finite.sum())
    if numeric or are_stray:
        advice = f" If the column is text, give --text-column {table.title(j)!r}."
        raise no_number(table, j, int(words.argmax()), advice)
    for kind in (pa.bool_(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            return cells.cast(kind)
    return cells
