"""A graph from a file of any format."""

from collections.abc import Iterable
from typing import Any

from graphssl._utils.options import check_flag
from graphssl.files.edges import read_edges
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
    dialect: Dialect | None = None,
) -> Any:
    """Read a graph, in the format that its suffix names. An unknown suffix is an edge list.

    GraphML, GML, GEXF, Pajek and node-link JSON give a NetworkX graph with its attributes. Edge
    lists and matrices give an AffinityGraph, and take the other arguments.

    Args:
        weight: The column of weights, or None to count every edge as 1.
        directed: Whether an edge goes one way, which matters only to `rule="lnp"`.
        self_loops: Keep self-loops, which are otherwise dropped.
        nodes: Nodes to include even if they are on no edge.
        node_column: The node attribute that holds the nodes' names, in place of their ids.
    """
    check_flag("directed", directed, optional=True)
    check_flag("self_loops", self_loops)
    source = Source(path, dialect)
    if source.suffix in READABLE:
        return read_format(
            source,
            weight=weight,
            directed=directed,
            self_loops=self_loops,
            nodes=nodes,
            node_column=node_column,
        )
    return read_edges(source, weight, directed, self_loops, list(nodes))
