"""GraphML and GEXF.

NetworkX decodes the attributes. Its graphs are not used, since they lack nested nodes, merge edges
that share an id, and let the format's own fields replace attributes of the same name.
"""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, fromstring

lazy from networkx import GraphMLReader
lazy from networkx.readwrite.gexf import GEXFReader

from graphssl._utils.errors import listing
from graphssl.files.formats.networks import SWELLING, Attributes, Contents
from graphssl.files.source import Source

DIRECTIONS = "directed", "undirected", "mutual"
SCALARS = "boolean", "byte", "short", "int", "integer", "long", "float", "double", "bigdecimal"


def read_graphml(source: Source) -> Contents:
    reader = GraphMLReader()
    root, reader.NS_GRAPHML = _parse(source)
    reader.python_type = TYPES
    if root.find(".//{*}hyperedge") is not None:
        raise source.error("it has hyperedges, and an edge must have two ends.")
    for key in root.iterfind("{*}key"):
        key.attrib = {"attr.name": key.attrib["id"], "attr.type": "string"} | key.attrib
    keys, default_of = reader.find_graphml_keys(root)
    if any(key["name"] == "label" and key["for"] != "edge" for key in keys.values()):
        for caption in root.findall(".//{*}NodeLabel"):  # yEd's, which would replace the attribute
            caption.tag = "caption"
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    for key_id, value in default_of.items():
        for kind in defaults:
            if keys[key_id]["for"] in (kind, "all", None):
                defaults[kind][keys[key_id]["name"]] = value

    nodes = [
        (node.get("id"), defaults["node"] | reader.decode_data_elements(keys, node))
        for node in root.iterfind(".//{*}node")
    ]
    edges, directed = [], True
    for graph in root.iterfind(".//{*}graph"):
        by_default = "true" if graph.get("edgedefault") == "directed" else "false"
        for edge in graph.iterfind("{*}edge"):
            declared = defaults["edge"] | reader.decode_data_elements(keys, edge)
            edges.append(
                (edge.get("source"), edge.get("target"), {"id": edge.get("id")} | declared)
            )
            directed &= edge.get("directed", by_default) in ("true", "1")
    return Contents(nodes, edges, directed and bool(edges))


def read_gexf(source: Source) -> Contents:
    reader = GEXFReader()
    root, reader.NS_GEXF = _parse(source)
    reader.NS_VIZ, reader.python_type, reader.timeformat = "*", TYPES, "string"
    keys: dict[str, Attributes] = defaultdict(dict)
    keys["edge"]["weight"] = {"title": "weight", "type": "double", "mode": None}  # Gephi omits it
    defaults: dict[str, Attributes] = defaultdict(dict)
    for key in root.iterfind(".//{*}attribute[@type='boolean']"):
        key.set("type", "byte")  # so that it is decoded by `_scalar`, which takes any spelling
    for block in root.iterfind(".//{*}attributes"):
        block_keys, block_defaults = reader.find_gexf_attributes(block)
        keys[block.attrib["class"]] |= block_keys
        defaults[block.attrib["class"]] |= block_defaults
    for colour in root.iterfind(".//{*}color[@hex]"):  # which NetworkX cannot read
        channels = bytes.fromhex(colour.attrib["hex"].removeprefix("#"))
        colour.attrib.update(zip("rgb", map(str, channels), strict=False))

    def decoded(element: Element, kind: str, fields: Attributes) -> Attributes:
        if not len(element):  # as most edges are, and NetworkX would search each five times
            return defaults[kind] | fields
        declared: Attributes = reader.decode_attr_elements(keys[kind], element)
        declared.pop("networkx_key", None)
        reader.add_viz(fields, element)
        return defaults[kind] | fields | declared

    nodes, edges, directed = [], [], True
    elements = root.findall(".//{*}node")
    declares_label = any(key["title"] == "label" for key in keys["node"].values())
    for node in elements if declares_label else _with_fillers(source, elements):
        node.attrib.pop("label", None)
    for node in elements:
        fields: Attributes = dict(node.attrib)
        nodes.append((fields.pop("id", None), decoded(node, "node", fields)))
    by_default = root.findall("{*}graph")[0].get("defaultedgetype", "undirected")
    for edge in root.iterfind(".//{*}edge"):
        fields = dict(edge.attrib)
        # NetworkX writes an attribute named type in the place of the direction.
        direction = fields.pop("type") if fields.get("type") in DIRECTIONS else by_default
        if "weight" in fields:
            fields["weight"] = _scalar(fields["weight"])
        u, v = fields.pop("source"), fields.pop("target")
        edges.append((u, v, decoded(edge, "edge", fields)))
        directed &= direction == "directed"
    return Contents(nodes, edges, directed and bool(edges))


def _parse(source: Source) -> tuple[Element, str]:
    """The root, and its namespace, which exporters spell in many ways."""
    root = fromstring(source.read(SWELLING))
    if (count := len(root.findall("{*}graph"))) != 1:
        raise source.error(f"it must hold one graph, and holds {count}.")
    return root, root.tag.rpartition("}")[0].removeprefix("{")


def _with_fillers(source: Source, nodes: list[Element]) -> list[Element]:
    """The nodes that have no label, to which writers of GEXF give their ids as one."""
    fillers = {node.get("id") for node in nodes if node.get("label") == node.get("id")}
    classes = {node.get("label") for node in nodes if node.get("id") not in fillers}
    if fillers <= classes:  # every node is labelled, and some classes are named like nodes
        return []
    if doubtful := fillers & classes:
        source.warn(
            f"the nodes {listing(doubtful)} are read as unlabelled, since their labels are their "
            "ids. If those are their classes, save the classes under another name than label."
        )
    return [node for node in nodes if node.get("id") in fillers]


def _scalar(text: Any) -> Any:
    """A number or a boolean, whichever was declared: NetworkX declares the first value's type."""
    with suppress(TypeError, ValueError):
        return int(text) if re.fullmatch(r"\s*[+-]?\d+\s*", text) else float(text)
    return {"true": True, "false": False, "": None}.get((text or "").strip().lower(), text)


# How to decode each declared type. Any other is text.
TYPES = defaultdict(lambda: lambda text: text, dict.fromkeys(SCALARS, _scalar))
