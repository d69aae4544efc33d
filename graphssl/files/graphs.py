"""A graph from a file of any format."""

from collections.abc import Iterable, Mapping
from typing import Any

from graphssl._utils.options import check_flag
from graphssl.files.adjacency import matrix_graph
from graphssl.files.edge_columns import Asked
from graphssl.files.edges import edge_list_graph, load_edges, renamed
from graphssl.files.formats import READABLE, read_format
from graphssl.files.source import AnyPath, Dialect, Source


def read_graph(
    path: AnyPath,
    *,
    weight: str | None = "weight",
    directed: bool | None = None,
    self_loops: bool = False,
    nodes: Iterable[str] = (),
    node_column: str | None = None,
    source: str | None = None,
    target: str | None = None,
    bipartite: bool | None = None,
    edge_type: str | None = None,
    type_weights: Mapping[str, float] | None = None,
    dialect: Dialect | None = None,
) -> Any:
    """Read a graph, in the format that its suffix names. An unknown suffix is a table.

    Tables and matrices give an AffinityGraph. The other formats give a NetworkX graph with its
    attributes.

    Args:
        weight: The column of weights, or None to count every edge as 1.
        directed: Whether an edge goes one way, which matters only to rules that follow edges.
        self_loops: Keep self-loops, which are otherwise dropped.
        nodes: Nodes to include even if they are on no edge.
        node_column: The node attribute that holds the nodes' names, in place of their ids.
        source: With `target`, an edge list's columns of ends.
        bipartite: Whether those hold two kinds of node. Each is then named as "column:id".
        edge_type: An edge list's column of types, which `type_weights` weighs.
    """
    check_flag("directed", directed, optional=True)
    check_flag("bipartite", bipartite, optional=True)
    check_flag("self_loops", self_loops)
    file, asked = Source.of(path, dialect), Asked(source, target, weight, edge_type, bipartite)
    about_ends = any((source, target, bipartite, edge_type, type_weights))
    if file.suffix in READABLE:
        if about_ends:
            raise file.error("only an edge list takes columns for ends, sides or types.")
        return read_format(file, weight, directed, self_loops, list(nodes), node_column)
    if type_weights is not None and edge_type is None:
        raise file.error("type_weights needs edge_type, the column of types.")
    if node_column is not None:
        raise file.error("an edge list has no column of nodes, only those of source and target.")
    table, graph = load_edges(file, asked), None
    if not about_ends and weight in ("weight", None):
        graph = matrix_graph(table, weight is not None, self_loops)
    if graph is None:
        graph = edge_list_graph(table, asked, type_weights, directed, self_loops)
    elif directed is False:
        graph = graph.undirected
    return renamed(graph, graph.nodes, list(nodes))
