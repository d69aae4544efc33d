"""A table that is an adjacency matrix."""

import numpy as np
from scipy.sparse import coo_array

from graphssl.files.names import checked_names
from graphssl.files.numbers import decimal_mark, no_number, numbers
from graphssl.files.table import Table
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import from_matrix


def matrix_graph(table: Table, weighted: bool, self_loops: bool) -> AffinityGraph | None:
    """None unless the table is square, and could hardly be an edge list.

    That is so if its rows and columns have the same names, or if it is all numbers and is
    symmetric with a zero diagonal or holds only 0 and 1.
    """
    n = len(table.lines)
    if table.width not in (n, n + 1):
        return None
    columns = list(range(table.width - n, table.width))
    names = table.names[-n:] if table.names else list(map(str, range(n)))
    named = table.width == n + 1 and table.names and sorted(table.texts(0)) == sorted(set(names))
    if not (named and n > 1) and not (table.width == n > 2 and table.layout.numeric(0)):
        return None
    mark = decimal_mark(table, columns)
    W = np.stack([numbers(table, j, mark) for j in columns], axis=1)
    if named:
        for j in (j for j in columns if np.isnan(W[:, j - 1]).any()):
            filled = np.array(list(map(bool, table.texts(j))))
            if (wrong := filled & np.isnan(W[:, j - 1])).any():
                raise no_number(table, j, int(wrong.argmax()))
            W[~filled, j - 1] = 0
        row_of = {name: row for row, name in enumerate(table.texts(0))}
        W = W[[row_of[name] for name in names]]
    elif not (np.isin(W, (0, 1)).all() or (np.array_equal(W, W.T) and not W.diagonal().any())):
        return None
    table.source.note("an adjacency matrix")
    with table.source.parsing("a matrix"):
        names = checked_names(table.source, names)
        return from_matrix(coo_array(W if weighted else W != 0), names, self_loops=self_loops)
