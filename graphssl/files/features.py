"""The features of a graph's nodes, from a table of numbers or of words."""

import warnings
from collections.abc import Collection, Hashable
from typing import Any

from graphssl._utils.errors import FileWarning, listing
from graphssl.files.matrices import MATRICES
from graphssl.files.nodes import UNJOINED, by_spelling, distinct_names, node_table, read_points
from graphssl.files.numbers import numbers
from graphssl.files.source import AnyPath, Dialect, Source
from graphssl.files.table import MARKERS, Table, is_number

SAMPLE = 200  # rows


def read_features(
    path: AnyPath,
    nodes: Collection[Hashable],
    column: str | None = None,
    dialect: Dialect | None = None,
) -> Any:
    """What `classify` takes as `features=`.

    A table of numbers is read as by `read_points`, and needs a row for every node. A table of node
    and text gives words. There a node may have several rows, or none.

    Args:
        nodes: The graph's, or the graph.
        column: Read only this column.
    """
    source, nodes = Source(path, dialect), getattr(nodes, "nodes", nodes)
    known = by_spelling(nodes)
    if source.suffix in MATRICES or (column is None and not _has_text(source, known)):
        X, names, _ = read_points(path, None, dialect)
        return X[_rows(source, names, known, nodes, whole=True)]
    table, key = node_table(source, known)
    j, names = 1 - key if column is None else table.named(column), table.texts(key)
    if not _is_text(table, j):
        rows = _rows(source, distinct_names(table, key), known, nodes, whole=False)
        return numbers(table, [j])[0][rows, None]
    if column is None:  # otherwise the table has another job, and may well list more nodes
        _check_known(source, names, known)
    texts: dict[Hashable, list[str]] = {node: [] for node in nodes}
    for name, text in zip(names, table.texts(j), strict=True):
        if name in known:
            texts[known[name]].append(text)
    return {node: " ".join(parts) for node, parts in texts.items()}


def _has_text(source: Source, known: Collection[str]) -> bool:
    """Whether the table is of node and text."""
    with warnings.catch_warnings(action="ignore", category=FileWarning):  # it is read again
        table, key = node_table(source, known)
    return len(table.columns) == 2 and _is_text(table, 1 - key)


def _is_text(table: Table, j: int) -> bool:
    cells = [c for c in table.strings(j)[:SAMPLE].to_pylist() if c and c not in MARKERS]
    return 2 * sum(1 for cell in cells if is_number(cell)) <= len(cells)


def _check_known(source: Source, names: list[str], known: Collection[str]) -> None:
    if others := set(names).difference(known):
        raise source.error(f"the graph lacks the nodes {listing(others)}. {UNJOINED}")


def _rows(
    source: Source,
    names: list[str],
    known: dict[str, Hashable],
    nodes: Collection[Hashable],
    whole: bool,
) -> list[int]:
    """Each node's row. In a `whole` table of features, every row must be some node's."""
    row = {known[name]: i for i, name in enumerate(names) if name in known}
    if lacking := [node for node in nodes if node not in row]:
        raise source.error(f"it has no row for the nodes {listing(lacking)}.")
    if whole:
        _check_known(source, names, known)
    return [row[node] for node in nodes]
