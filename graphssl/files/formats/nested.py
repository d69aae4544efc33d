"""GML and node-link JSON."""

import json
import re
from typing import Any

lazy import networkx as nx

from graphssl.files.formats.networks import SWELLING, Contents
from graphssl.files.names import find_nodes
from graphssl.files.source import Source

# What NetworkX misreads or refuses in GML. Strings and comments are matched to be passed over.
GML_TOKEN = re.compile(
    r'"[^"]*"|#.*|(?P<graph>\bgraph\s*\[)|(?P<mantissa>(?<![\w.])\d+(?=[eE][+-]?\d))'
    r"|(?P<special>\b(NaN|Inf)\b)"
)


def read_gml(source: Source) -> Contents:
    """Nodes go by their labels if those tell them apart, as in NetworkX, and else by their ids."""
    text = source.text(SWELLING).encode("ascii", "xmlcharrefreplace").decode()
    G = nx.parse_gml(GML_TOKEN.sub(_for_networkx, text), label=None)
    labels = [str(label) for _, label in G.nodes(data="label") if label is not None]
    names = labels if len(set(labels)) == len(G) else None
    return Contents(list(G.nodes(data=True)), list(G.edges(data=True)), G.is_directed(), names)


def _for_networkx(token: re.Match[str]) -> str:
    if token["graph"]:  # or repeated edges are refused
        return "graph [ multigraph 1 "
    if token["mantissa"]:  # or igraph's 1e-05 is read as 1, and an attribute e
        return token[0] + ".0"
    if token["special"]:
        return token[0].upper()
    return token[0].replace("\n", "&#10;")


def read_json(source: Source) -> Contents:
    data = json.loads(source.text(SWELLING))
    data = data if isinstance(data, dict) else {}
    key = "links" if "links" in data else "edges"
    for items in data.get("nodes"), data.get(key):
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise source.error("node-link JSON needs lists of objects: nodes, and links or edges.")
    nodes = [(_tupled(node.pop("id", k)), node) for k, node in enumerate(data["nodes"])]
    links = [(_tupled(link.pop("source")), _tupled(link.pop("target")), link) for link in data[key]]
    if data.get("multigraph"):  # NetworkX numbers parallel edges
        for link in data[key]:
            link.pop("key", None)

    # Where links do not give ids, they give positions, as in early D3 and NetworkX, or names.
    ids = [node for node, _ in nodes]
    ends = {end for u, v, _ in links for end in (u, v)}
    if not ends <= set(ids):
        names = [node.get("name") for _, node in nodes]
        for what, keys in ("positions", range(len(ids))), ("names", names):
            id_of = dict(zip(keys, ids, strict=True))
            if len(id_of) < len(ids) or not ends <= id_of.keys():
                continue
            as_ids = find_nodes(map(str, ends), ids)  # as when the ids are "1" and the links say 1
            if None not in as_ids and as_ids != [id_of[end] for end in ends]:
                raise source.error(f"its links may give ids or {what}. Write them as the ids are.")
            source.note(f"links give the nodes' {what}")
            links = [(id_of[u], id_of[v], link) for u, v, link in links]
            break
    return Contents(nodes, links, bool(data.get("directed")))


def _tupled(value: Any) -> Any:
    """A node that was a tuple is saved as a list."""
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
