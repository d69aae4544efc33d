"""A graph and its nodes' results, as GraphML or GEXF that reads back the same."""

import json
import re
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

lazy import networkx as nx
lazy from networkx import GraphMLWriter
lazy from networkx.readwrite.gexf import GEXFWriter

from graphssl._utils.errors import InputError, listing
from graphssl.files.formats.networks import Attributes
from graphssl.graph.networks import is_network
from graphssl.labels.values import missing

DRAWING = re.compile('{"(color|size|position|shape|thickness)":')  # GEXF's viz, as JSON
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_format(
    G: Any, path: Path, nodes: Sequence[Hashable], columns: Mapping[str, Sequence[Any]]
) -> None:
    """Write G, with each of `columns` as a node attribute. Their rows follow `nodes`."""
    if G is None:
        raise InputError(f"A {path.suffix} file holds the graph, so write_result needs G.")
    G = G if is_network(G) else G.to_networkx()
    if strangers := [node for node in nodes if node not in G]:
        raise InputError(f"G lacks the result's nodes {listing(strangers)}.")
    rows = zip(nodes, *columns.values(), strict=True)
    H = _plain_graph(G, {node: dict(zip(columns, row, strict=True)) for node, *row in rows})
    writer = _gexf(H) if path.suffix.lower() == ".gexf" else _graphml(H)
    writer.indent(writer.xml)
    text = tostring(writer.xml, "unicode").replace("\r", "&#13;")  # or it comes back as "\n"
    if found := NOT_IN_XML.search(text):
        raise InputError(f"XML cannot hold the character {found[0]!r}. Write CSV instead.")
    path.write_bytes(b'<?xml version="1.0" encoding="utf-8"?>\n' + text.encode())


def _plain_graph(G: Any, results: dict[Hashable, Attributes]) -> Any:
    """A copy of a plain class, whose names are text and whose values are of XML's types."""
    if G.is_multigraph():
        H = nx.MultiDiGraph() if G.is_directed() else nx.MultiGraph()
    else:
        H = nx.DiGraph() if G.is_directed() else nx.Graph()
    H.add_nodes_from((str(v), _plain(row | results.get(v, {}))) for v, row in G.nodes(data=True))
    if len(H) < len(G):
        raise InputError("Two nodes are written alike, as 1 and '1' are. Rename one.")
    H.add_edges_from((str(u), str(v), _plain(row)) for u, v, row in G.edges(data=True))
    for rows in list(H.nodes.values()), [row for *_, row in H.edges(data=True)]:
        # Other programs want one type for an attribute, so integers among floats become floats.
        floats = {name for row in rows for name, value in row.items() if type(value) is float}
        for row in rows:
            for name in floats & row.keys():
                if type(row[name]) is int and abs(row[name]) <= 2**53:
                    row[name] = float(row[name])
    return H


def _plain(attributes: Mapping[Any, Any]) -> Attributes:
    values = {str(name): _plain_value(value) for name, value in attributes.items()}
    return {name: value for name, value in values.items() if value is not None}


def _plain_value(value: Any) -> Any:
    if hasattr(value, "tolist") and getattr(value.dtype, "kind", None) not in ("m", "M"):
        value = value.tolist()  # NumPy's numbers, text and arrays, but not its times
    if type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=_plain_value, ensure_ascii=False)
    return None if missing(value) else str(value)


def _graphml(H: Any) -> Any:
    writer = GraphMLWriter(H)
    for edge in writer.xml.iter("edge"):  # NetworkX's ids repeat, which GraphML forbids
        edge.attrib.pop("id", None)
    return writer


def _gexf(H: Any) -> Any:
    """NetworkX takes `id`, `type` and others for GEXF's own fields, so they pass it in disguise.

    The disguise holds the value's type, so that an attribute is declared once for each type.
    """

    def disguise(row: Attributes, fields: Attributes) -> None:
        if DRAWING.match(str(row.get("viz"))):
            fields["viz"] = json.loads(row.pop("viz"))
            fields["viz"].get("position", {}).setdefault("z", 0)  # or NetworkX writes None
        declared = {f"{type(v).__name__}:{name}": v for name, v in row.items()}
        row.clear()
        row.update(declared | fields)

    # GEXF's own label is text, and is a node's id where there is none. Other labels are declared.
    labels = [row["label"] for row in H.nodes.values() if "label" in row]
    labels_fit = all(type(label) is str and label not in H for label in labels)
    for row in H.nodes.values():
        fields = {"label": row["label"]} if "label" in row else {}
        if labels_fit:
            row.pop("label", None)
        disguise(row, fields)
    edges = [row for *_, row in H.edges(data=True)]
    ids_differ = len({row.get("id") for row in edges}) == len(edges)
    own_types = {"weight": (int, float), "label": (str,), "id": (str,) if ids_differ else ()}
    for row in edges:
        own = [name for name, types in own_types.items() if type(row.get(name)) in types]
        disguise(row, {name: row.pop(name) for name in own})
    writer = GEXFWriter(H)
    for declaration in writer.xml.iter("attribute"):
        declaration.set("title", declaration.get("title").split(":", 1)[-1])
    return writer
