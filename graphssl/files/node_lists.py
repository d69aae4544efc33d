"""A file that lists some nodes, such as the positives to rank from, perhaps with weights."""

from typing import Any

import numpy as np

from graphssl.files.headers import LABELS, WEIGHTS
from graphssl.files.names import Nodes, find_nodes
from graphssl.files.nodes import NodeTable
from graphssl.files.numbers import decimal_mark, no_number, numbers


def listed(rows: NodeTable, nodes: Nodes, ignore_unknown: bool) -> dict[Any, float]:
    """Each node's weight, which is 1 unless a column is named weight."""
    table, found = rows.table, rows.find(nodes)
    rows.filled()
    _check_of_one_kind(rows)
    _check_one_a_row(rows, nodes)
    rows.warn_of_doubtful_header()
    unknown = [row for row, node in enumerate(found) if node is None]
    if len(unknown) == len(found):
        raise table.error(f"{rows.names[0]!r} is not in the graph, and nor is any other.", 0)
    if unknown and not ignore_unknown:
        raise table.error(
            f"the node {rows.names[unknown[0]]!r} is not in the graph. To leave out such nodes, "
            f"{len(unknown):,} in all, give --ignore-unknown.",
            unknown[0],
        )
    if unknown:
        table.source.note(f"{len(unknown):,} left out, as they are not in the graph")
    column = table.find(WEIGHTS)
    given = {} if column is None else weights(rows, nodes, column)
    return {node: given.get(node, 1.0) for node in found if node is not None}


def weights(rows: NodeTable, nodes: Nodes, j: int) -> dict[Any, float]:
    """The weights in column j, by node. An empty cell gives none."""
    table = rows.table
    found: dict[Any, float] = {}
    table.note_roles(weight=j)
    values = numbers(table, j, decimal_mark(table, [j])).tolist()
    for row, (node, cell) in enumerate(zip(rows.find(nodes), table.texts(j), strict=True)):
        if not cell or node is None:
            continue
        if not 0 < values[row] < np.inf:
            raise no_number(table, j, row, " A weight must be above 0.")
        if found.setdefault(node, values[row]) != values[row]:
            raise table.error(f"{str(node)!r} has another weight above.", row)
    return found


def _check_of_one_kind(rows: NodeTable) -> None:
    """A file of labels lists the nodes of every class, which must not all pass for positives."""
    table = rows.table
    doubtful = [table.find(LABELS)] if table.names else rows.others
    for j in (j for j in doubtful if j is not None and j != rows.key):
        kinds = len(set(table.texts(j)))
        are_other_names = kinds == len(rows.names) > 2 and not table.layout.numeric(j)
        if kinds > 1 and not are_other_names:
            raise table.source.error(
                f"its rows differ in column {table.title(j)!r}, and every node that it lists would "
                "count alike. Keep only the rows of one kind, or name a column of weights weight."
            )


def _check_one_a_row(rows: NodeTable, nodes: Nodes) -> None:
    """Only the first of a row's nodes would count. In a single row, 7,1 may be two of them."""
    table = rows.table
    if table.names or not rows.others:
        return
    cells = table.texts(rows.others[0])
    is_one_label = len(cells) > 1 and len(set(cells)) == 1
    if not is_one_label and any(node is not None for node in find_nodes(cells, nodes)):
        raise table.source.error(
            "a row has several nodes. Put each on a line of its own, or add a header such as "
            "node,label."
        )
