"""From a table of edges to an AffinityGraph."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from graphssl._utils.errors import InputError
from graphssl._utils.memory import require_memory
from graphssl._utils.options import check_flag
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.edge_types import checked_type_weights
from graphssl.graph.matrices import MOST_ENTRIES
from graphssl.graph.nodes import listed_nodes
from graphssl.graph.tables.assembly import edge_matrix
from graphssl.graph.tables.columns import EdgeColumns
from graphssl.graph.tables.numbering import numbered

BYTES_PER_EDGE = 100  # at the peak


def from_edges(
    edges: Any,
    source: Hashable = "source",
    target: Hashable = "target",
    *,
    weight: Any = "weight",
    nodes: Iterable[Hashable] | None = None,
    directed: bool = False,
    bipartite: bool = False,
    edge_type: Any = None,
    type_weights: Mapping[Any, float] | None = None,
    self_loops: bool = False,
) -> AffinityGraph:
    """Make a graph with one edge for each row of a table. Repeated edges add.

    Args:
        edges: A pandas, polars or Arrow table, or a dict of columns; a pair of arrays, the sources
            and the targets; a 2 x m `edge_index`; or a list of (source, target) tuples.
        source: The column of the nodes that the edges leave.
        target: The column of the nodes that they lead to.
        weight: A column's name, an array of m weights, or None to count every edge as 1. The
            column "weight" need not be there.
        nodes: All the nodes, in the order that is wanted. Some may be on no edge. By default
            they come as they appear, except that integers in arrays are sorted.
        directed: Whether the edges point from source to target.
        bipartite: Keep the sources and the targets apart, though they may share ids. A node is
            then (its column's name, its id).
        edge_type: A column's name, or an array, that says which kind each edge is of.
        type_weights: For each kind, a factor on its edges' weights.
        self_loops: Keep self-loops, which are otherwise dropped.

    >>> from_edges({"user": [1, 1, 2], "film": [1, 2, 2]}, "user", "film", bipartite=True).nodes
    [('user', 1), ('film', 1), ('film', 2), ('user', 2)]
    """
    for name, flag in ("directed", directed), ("bipartite", bipartite), ("self_loops", self_loops):
        check_flag(name, flag)
    factors = checked_type_weights(edge_type, type_weights)
    listed = None if nodes is None else listed_nodes(nodes)
    columns = EdgeColumns(edges, source, target)
    _require_room(len(columns), directed)

    weights = columns.weights(weight, edge_type, factors)
    sides = (source, target) if bipartite else None
    names, i, j = numbered(columns.ends, listed, sides, sort_integers=columns.frame is None)
    W = edge_matrix(names, i, j, weights, bool(directed), bool(self_loops))
    return AffinityGraph(names, W, bool(directed))


def _require_room(count: int, directed: bool) -> None:
    if count * (1 if directed else 2) > MOST_ENTRIES:
        raise InputError(f"A graph can have at most {MOST_ENTRIES:,} stored weights.")
    advice = "graphssl.distributed.classify spreads them over several machines."
    require_memory(BYTES_PER_EDGE * count, f"A graph of {count:,} edges", advice)
