"""A table that is an adjacency matrix."""

import numpy as np
from scipy.sparse import coo_array

from graphssl._utils.arrays import Array
from graphssl.files.names import checked_names
from graphssl.files.numbers import decimal_mark, numbers, numbers_or
from graphssl.files.table import Table
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import from_matrix


def matrix_graph(table: Table, weighted: bool, self_loops: bool) -> AffinityGraph | None:
    """None unless the table is square, and could hardly be an edge list."""
    n = len(table.lines)
    W = _with_named_rows(table) if table.width == n + 1 else _bare(table)
    if W is None:
        return None
    table.source.note("an adjacency matrix")
    names = table.names[-n:] if table.names else list(map(str, range(n)))
    names = checked_names(table.source, names)
    with table.source.parsing("a matrix"):
        return from_matrix(coo_array(W if weighted else W != 0), names, self_loops=self_loops)


def _with_named_rows(table: Table) -> Array | None:
    """The matrix, if the first column has the header's names, in any order."""
    names = (table.names or [])[1:]
    if len(names) < 2 or sorted(table.texts(0)) != sorted(set(names)):
        return None
    columns = list(range(1, table.width))
    mark = decimal_mark(table, columns)
    W = np.stack([numbers_or(0, table, j, mark)[0] for j in columns], axis=1)
    row_of = {name: row for row, name in enumerate(table.texts(0))}
    return W[[row_of[name] for name in names]]


def _bare(table: Table) -> Array | None:
    """The matrix, if it holds only 0 and 1, or is symmetric with a zero diagonal."""
    if table.width != len(table.lines) or table.width < 3 or not table.layout.numeric(0):
        return None
    columns = list(range(table.width))
    mark = decimal_mark(table, columns)
    W = np.stack([numbers(table, j, mark) for j in columns], axis=1)
    is_undirected = np.array_equal(W, W.T) and not W.diagonal().any()
    return W if is_undirected or np.isin(W, (0, 1)).all() else None
