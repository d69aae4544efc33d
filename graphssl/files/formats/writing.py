"""A graph and its nodes' results, as GraphML or GEXF."""

import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from graphssl._utils.errors import InputError
from graphssl.graph.networks import is_network

WRITABLE = ".graphml", ".gexf"


def write_format(
    G: Any, path: Path, nodes: Sequence[Hashable], columns: Mapping[str, Sequence[Any]]
) -> None:
    """Write G, with each of `columns` as a node attribute. Their rows follow `nodes`."""
    import networkx as nx

    if G is None:
        raise InputError(f"A {path.suffix} file holds the graph, so write_result needs G.")
    G = G if is_network(G) else G.to_networkx()
    gexf, H = path.suffix.lower() == ".gexf", type(G)()

    def flat(attributes: dict[Any, Any]) -> dict[Any, Any]:
        nested = {"viz"} if gexf else set()
        return {
            k: v for k, v in attributes.items() if isinstance(v, str | int | float) or k in nested
        }

    for node, *row in zip(nodes, *columns.values(), strict=True):
        H.add_node(node)
        H.nodes[node].update(flat(G.nodes[node] | dict(zip(columns, row, strict=True))))
    H.add_edges_from((u, v, flat(attributes)) for u, v, attributes in G.edges(data=True))
    (nx.write_gexf if gexf else nx.write_graphml_xml)(H, path)
    if found := re.search(rb"[\0-\x08\x0b\x0c\x0e-\x1f]", path.read_bytes()):
        raise InputError(f"XML cannot hold the character {found[0].decode()!r}. Write CSV instead.")
