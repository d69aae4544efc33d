"""The formats that hold attributes, as NetworkX graphs."""

import json
import re
from collections.abc import Callable
from io import BytesIO
from typing import Any

from graphssl.files.formulas import NUMBER
from graphssl.files.source import Source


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
