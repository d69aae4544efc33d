"""From the nodes and edges that a file lists to a NetworkX graph. Every format is checked here."""

import shlex
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

lazy import networkx as nx

from graphssl._utils.errors import listing
from graphssl.files.names import find_nodes, identity
from graphssl.files.source import Source

type Attributes = dict[str, Any]
type Edge = tuple[Any, Any, Attributes]

SWELLING = 30  # bytes of memory for a byte of XML, GML or JSON


class Contents(NamedTuple):
    """What a file lists."""

    nodes: list[tuple[Any, Attributes]]  # with their ids, by which the edges refer to them
    edges: list[Edge]
    directed: bool | None  # None where the format cannot say
    names: list[str] | None = None  # where the nodes do not go by their ids
    mirrored: bool = False  # whether an undirected edge may be listed at both its ends


def network(source: Source, contents: Contents, node_column: str | None, weight: str | None) -> Any:
    """It is a multigraph only if some edges are parallel."""
    source.require(600 * (len(contents.nodes) + len(contents.edges)))
    name_of = _names(source, contents, node_column)
    edges = _named_edges(source, contents, name_of)
    for *_, attributes in edges:
        _settle_weight(attributes, weight)
    if weight and (unused := _unused_numbers(edges, weight)):
        source.note(f"every edge weighs 1, and --weight could name {listing(unused)}")

    pairs = {(u, v) if contents.directed or u < v else (v, u) for u, v, _ in edges}
    if len(pairs) == len(edges):
        G = nx.DiGraph() if contents.directed else nx.Graph()
    else:
        G = nx.MultiDiGraph() if contents.directed else nx.MultiGraph()
    for node, attributes in contents.nodes:
        kept_id = {} if name_of[node] == str(node) else {"id": str(node)}
        G.add_nodes_from([(name_of[node], kept_id | _present(attributes))])
    G.add_edges_from(edges)
    return G


def _names(source: Source, contents: Contents, column: str | None) -> dict[Any, str]:
    """Each id's name. A node that lacks the attribute `column` goes by its id."""
    ids = [node for node, _ in contents.nodes]
    if any(node is None or node != node for node in ids):
        raise source.error("a node's id is missing, or is NaN.")
    if repeated := _repeated(ids):
        raise source.error(f"several nodes have the id {listing(repeated)}.")
    names = contents.names or list(map(str, ids))
    if column is not None:
        known = {"id"}.union(*(attributes for _, attributes in contents.nodes))
        if column not in known:
            raise source.error(f"no node has the attribute {column!r}. They have {listing(known)}.")
        names = [_name(attributes.get(column)) or str(node) for node, attributes in contents.nodes]
    if repeated := _repeated(names):
        raise source.error(
            f"several nodes are named {listing(repeated)}. Give --node-column (in Python, "
            "node_column=) an attribute that tells them apart, such as id."
        )
    # NetworkX saves a missing end of an edge as a node. In a result, such a name was meant.
    if not any("confidence" in attributes for _, attributes in contents.nodes):
        refuse_missing(source, {"nan", "<NA>"}.intersection(names))
    return dict(zip(ids, names, strict=True))


def refuse_missing(source: Source, names: Collection[str]) -> None:
    """A node that stands for missing values would join all the edges that lack an end."""
    if names and source.dialect.names != "exact":
        raise source.error(f"{listing(names)} may mean no node. If it is one, give --names exact.")


def _name(value: Any) -> str:
    """Text is kept as written. igraph stores every number as a float."""
    if value is None:
        return ""
    return value if isinstance(value, str) else identity(value)


def _repeated(values: list[Any]) -> list[Any]:
    return [value for value, count in Counter(values).items() if count > 1]


def _present(attributes: Attributes) -> Attributes:
    return {name: value for name, value in attributes.items() if value is not None}


def _named_edges(source: Source, contents: Contents, name_of: dict[Any, str]) -> list[Edge]:
    others = list({end for u, v, _ in contents.edges for end in (u, v)} - name_of.keys())
    found = dict(zip(others, find_nodes(map(str, others), name_of), strict=True))
    if unknown := [end for end, node in found.items() if node is None]:
        raise source.error(f"edges end at {listing(unknown)}, and no node has such an id.")
    name_of = name_of | {end: name_of[node] for end, node in found.items()}
    edges = [(name_of[u], name_of[v], _present(attributes)) for u, v, attributes in contents.edges]
    if contents.mirrored and not contents.directed:
        forward = Counter((u, v) for u, v, _ in edges if u <= v)
        backward = Counter((v, u) for u, v, _ in edges if u > v)
        return [(u, v, {}) for u, v in (forward | backward).elements()]  # the larger count
    return edges


def _settle_weight(attributes: Attributes, weight: str | None) -> None:
    """As in a table, its name may be in any case, text may spell it, and a blank is 1."""
    for name in list(attributes):
        if name.lower() in ("weight", "weights"):
            attributes.setdefault("weight", attributes[name])
    if weight is not None and isinstance(text := attributes.get(weight), str):
        with suppress(ValueError):  # other text is refused when the weights are checked
            attributes[weight] = float(text.strip() or 1)


def _unused_numbers(edges: list[Edge], weight: str) -> set[str]:
    """The edges' numeric attributes, if none is the weight, since one may be meant as that."""
    if any(weight in attributes for *_, attributes in edges):
        return set()
    items = (item for *_, attributes in edges for item in attributes.items())
    return {name for name, value in items if type(value) in (int, float) and name != "id"}


def add_nodes(source: Source, G: Any, names: list[str]) -> None:
    """Add those that G lacks, unless they are its own nodes under other names."""
    new = [name for name, node in zip(names, find_nodes(names, G), strict=True) if node is None]
    if new and (advice := naming_advice(G, names)):
        raise source.error(f"it lacks the nodes {listing(new)}. {advice}")
    G.add_nodes_from(new)


def naming_advice(G: Any, names: Collection[str]) -> str:
    """A sentence, if an attribute tells G's nodes apart and fits `names` better than they do."""
    wanted = set(map(identity, names))
    columns: dict[str, list[str]] = {}
    for attributes in G.nodes.values():
        for column, value in attributes.items():
            columns.setdefault(column, []).append(identity(value))
    fits = {c: len(wanted.intersection(v)) for c, v in columns.items() if not _repeated(v)}
    best = max(fits, key=fits.__getitem__, default=None)
    if best is None or fits[best] <= len(wanted.intersection(map(identity, G))):
        return ""
    option = f"--node-column {shlex.quote(best)} (in Python, read_graph's node_column=)"
    return f"The graph's attribute {best!r} holds such names: give {option}."
