"""A graph from a file of any format."""

import json
import re
from collections.abc import Callable, Iterable
from io import BytesIO
from typing import Any

import numpy as np
from scipy.sparse import coo_array, issparse

from graphssl._utils.options import check_flag
from graphssl.files.edges import edge_graph, read_edges
from graphssl.files.formulas import NUMBER
from graphssl.files.matrices import MATRICES, read_matrix, row_names
from graphssl.files.source import AnyPath, Dialect, Source
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import from_matrix


def read_graph(
    path: AnyPath,
    *,
    weight: str | None = "weight",
    directed: bool | None = None,
    self_loops: bool = False,
    nodes: Iterable[str] = (),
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
    """
    check_flag("directed", directed, optional=True)
    check_flag("self_loops", self_loops)
    source = Source(path, dialect)
    if directed is not None and source.suffix in NETWORKS:
        raise source.error("it says itself whether it is directed.")
    if nodes and source.suffix in MATRICES:
        raise source.error("a matrix has its own nodes, and takes no table of them.")
    if source.suffix in NETWORKS:
        import networkx as nx

        kind, parse = NETWORKS[source.suffix]
        with source.parsing(kind):
            G = parse(nx, source)
        if len(names := {node: str(node) for node in G}) > len(set(names.values())):
            raise source.error("two nodes are written alike, one as a number and one as text.")
        G = G if all(type(node) is str for node in G) else nx.relabel_nodes(G, names)
        G.add_nodes_from(nodes)
        for *_, attributes in G.edges(data=True):
            for name in {"Weight", "WEIGHT"} & attributes.keys():
                attributes.setdefault("weight", attributes[name])
        return G
    if source.suffix in MATRICES:
        with source.parsing("a matrix"):
            return _from_matrix(source, weight, directed, self_loops)
    return read_edges(source, weight, directed, self_loops, list(nodes))


def _from_matrix(
    source: Source, weight: str | None, directed: bool | None, loops: bool
) -> AffinityGraph:
    if weight not in ("weight", None):
        raise source.error(f"a matrix has no column {weight!r}.")
    M = read_matrix(source, "edges")
    if issparse(M) or (M.ndim == 2 and M.shape[0] == M.shape[1]):
        W = coo_array(M if weight else M != 0)
        graph = from_matrix(W, row_names(source, W.shape[0]), self_loops=loops)
        return graph.undirected if directed is False else graph
    if M.ndim != 2 or 2 not in M.shape or M.dtype.kind not in "iu" or M.min() < 0:
        raise source.error(
            f"an array of shape {M.shape} is neither a square matrix nor pairs of row numbers. "
            "For points, give --points."
        )
    source.require(200 * (n := int(M.max()) + 1))
    i, j = M.T if M.shape[1] == 2 else M
    return edge_graph(row_names(source, n), i, j, np.ones(len(i)), bool(directed), loops)


def _gml(nx: Any, source: Source) -> Any:
    """Nodes go by their labels if those tell them apart, as in NetworkX, and else by their ids."""
    text = source.text().encode("ascii", "xmlcharrefreplace").decode()
    if not re.search(r"(?m)^\s*multigraph\s+1", text):  # or NetworkX refuses repeated edges
        text = re.sub(r"(?m)^\s*multigraph\s+0", "", text)
        text = re.sub(r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    G = nx.parse_gml(text, label=None)
    names = nx.get_node_attributes(G, "label")
    return nx.relabel_nodes(G, names) if len(set(names.values())) == len(G) else G


def _xml(read: Callable[..., Any], source: Source) -> Any:
    """NetworkX notes the attributes' defaults, but does not apply them."""
    G = read(BytesIO(source.bytes()))
    for kind, items in ("node", G.nodes(data=True)), ("edge", G.edges(data=True)):
        if defaults := G.graph.get(f"{kind}_default"):
            for *_, attributes in items:
                attributes.update(defaults | attributes)
    return G


def _pajek(nx: Any, source: Source) -> Any:
    lines = [line.strip() for line in source.text().split("\n")]
    lines = [line for line in lines if line and not line.startswith("%")]
    if unknown := [s for s in lines if re.match(r"(?i)\*(?!network|vertices|edges\b|arcs\b)", s)]:
        raise source.error(f"only *Vertices, *Edges and *Arcs can be read, not {unknown[0]!r}.")
    marks = [k for k, line in enumerate(lines) if re.match(r"(?i)\*(edges|arcs)", line)]
    start = next((k for k, line in enumerate(lines) if line.lower().startswith("*vertices")), None)
    if start is None or not marks:
        raise source.error("a Pajek file needs *Vertices, and *Edges or *Arcs.")
    for line in lines[marks[0] :]:  # NetworkX would drop such a weight without a word
        if found := re.match(rf"\d+\s+\d+\s+(?!{NUMBER}(\s|$))(\S+)", line):
            raise source.error(f"the edge {line!r} has {found[found.re.groups]!r} for its weight.")
    source.require(1000 * (count := int(lines[start].split()[1])))
    listed = {
        line.split()[0]: line for line in lines[start + 1 : marks[0]] if " " in line or "\t" in line
    }
    head = [f"*Vertices {count}", *(listed.get(str(k), f"{k} {k}") for k in range(1, count + 1))]
    # NetworkX stops at the end of the first section of edges, so each is read on its own.
    parts = [
        nx.parse_pajek(head + lines[a:b]) for a, b in zip(marks, [*marks[1:], None], strict=True)
    ]
    if any(len(part) != count for part in parts):
        raise source.error("two vertices have one name, or an edge ends at no vertex.")
    G, *others = [part for part in parts if part.number_of_edges()] or parts[:1]
    if others:
        G = nx.MultiGraph()
        G.add_nodes_from(parts[0].nodes(data=True))
        G.add_edges_from(edge for part in parts for edge in part.edges(data=True))
    return G


def _json(nx: Any, source: Source) -> Any:
    data = json.loads(source.text()) | {"multigraph": True}
    G = nx.node_link_graph(data, edges="links" if "links" in data else "edges")
    if len(G) != len(data["nodes"]):
        raise source.error("two nodes have one id, or a link ends at no node's id.")
    return G


NETWORKS: dict[str, tuple[str, Callable[[Any, Source], Any]]] = {
    ".gexf": ("GEXF", lambda nx, source: _xml(nx.read_gexf, source)),
    ".gml": ("GML", _gml),
    ".graphml": ("GraphML", lambda nx, source: _xml(nx.read_graphml, source)),
    ".json": ("node-link JSON", _json),
    ".net": ("Pajek", _pajek),
}
