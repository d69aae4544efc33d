"""From an edge list to a graph."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, RowError
from graphssl._utils.scalars import MISSING
from graphssl._utils.tables import from_numpy, to_numpy
from graphssl.files.edge_columns import Asked, Roles, describe, edge_columns, seem_two_kinds
from graphssl.files.headers import EdgeRules
from graphssl.files.names import TwoSided, checked_names, find_nodes
from graphssl.files.numbers import decimal_mark, numbers_or
from graphssl.files.records import strings
from graphssl.files.source import Source
from graphssl.files.table import Table
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import clean
from graphssl.graph.tables.building import BYTES_PER_EDGE, from_edges

ENDS = "source", "target"
BYTES_PER_NAME = 280  # of memory, while the names are checked
UNIX_TIMES = (5e8, 2.5e9), (5e11, 2.5e12)  # 1985 to 2049, in seconds and in milliseconds


def open_edges(source: Source, asked: Asked) -> Table:
    return Table.open(source, EdgeRules(*asked.columns.values()), without_dicts)


def without_dicts(data: bytes) -> bytes:
    """With its weight for the dict of attributes that NetworkX's `write_edgelist` gives an edge."""
    first = re.search(rb"(?m)^[^#%\s].*", data[:100_000])
    edge = first and re.fullmatch(rb"(.*?)[\s,;]\{('.*)?\}\s*", first[0])
    if not (edge and re.search(rb"[\s,;]", edge[1])):
        return data
    with_weight = r"(?m)([\s,;])\{(?:'.*)?'weight': (?:np\.\w+\()?([^,})]+).*\}\r?$"
    without_weight = r"(?m)([\s,;])\{(?:'.*)?\}\r?$"
    text = pc.replace_substring_regex(strings([data]), with_weight, r"\1\2")
    text = pc.replace_substring_regex(text, without_weight, r"\11")  # the separator, and a 1
    return bytes(text[0].as_buffer())


def load_edges(source: Source, asked: Asked) -> Table:
    """Whole numbers are read as such, since they are much quicker to number than texts."""
    table = open_edges(source, asked)
    if all(cell.isdigit() for row in table.layout.sample for cell in row):
        return table.load(dict.fromkeys(range(table.width), pa.int64()))
    return table.load()


def edges_of(table: Table, roles: Roles, asked: Asked, integers: bool = False) -> Any:
    """A loaded table's edges, as an Arrow table with the roles for its names.

    The ends are strings, unless they may stay `integers`.
    """
    sources, targets = (table.columns[roles[end]] for end in ENDS)
    are_integers = pa.types.is_integer(sources.type) and sources.type == targets.type
    if not (integers and are_integers) or sources.null_count or targets.null_count:
        sources, targets = (table.strings(roles[end]) for end in ENDS)
    edges = {"source": sources, "target": targets}
    if "type" in roles:
        edges["type"] = table.strings(roles["type"])
    if "weight" in roles:
        edges["weight"] = from_numpy(_weights(table, roles["weight"], asked))
    may_be_bipartite = asked.bipartite is None and seem_two_kinds(table, roles)
    if may_be_bipartite and pc.any(pc.is_in(sources, targets.unique())).as_py():
        raise table.source.error(
            f"the columns {table.titles(roles[end] for end in ENDS)} seem to hold two "
            "kinds of node, and share some ids. Give --bipartite to keep them apart, or "
            "--no-bipartite if the same id is the same node."
        )
    return pa.table(edges)


def check_ends(table: Table, edges: Any) -> None:
    marks = [""] if table.source.dialect.names == "exact" else ["", *MISSING]
    absent = strings([mark.encode() for mark in marks]).cast(pa.string())
    for end in edges.select(ENDS).columns:
        if end.type == pa.string() and (lacking := to_numpy(pc.is_in(end, absent))).any():
            row = int(lacking.argmax())
            name = end[row].as_py()
            advice = f" If {name} is a node's name, give --names exact." if name else ""
            raise table.error(f"this edge lacks one of its two ends.{advice}", row)


def _weights(table: Table, j: int, asked: Asked) -> Array:
    weights, gaps = numbers_or(1, table, j, decimal_mark(table, [j]))
    if gaps:
        table.source.note(f"{gaps:,} empty weights count 1")
    if weights.min() < 0:
        row = int((weights < 0).argmax())
        raise table.error(f"the weight is {weights[row]:g}, and must be 0 or more.", row)
    are_times = any(first < weights.min() and weights.max() < last for first, last in UNIX_TIMES)
    if are_times and asked.any_weight and not table.names:
        raise table.source.error("column 3 may hold times. Give --weight none, or --weight 3.")
    return weights


def edge_list_graph(
    table: Table,
    asked: Asked,
    type_weights: Mapping[str, float] | None,
    directed: bool | None,
    self_loops: bool,
) -> AffinityGraph:
    roles = edge_columns(table, asked)
    edges = edges_of(table, roles, asked, integers=not asked.bipartite)
    describe(table, roles, asked)
    _require_room(table.source, edges)
    with table.source.parsing("edges"):
        try:
            graph = from_edges(
                edges,
                directed=_says_directed(table) if directed is None else directed,
                bipartite=bool(asked.bipartite),
                edge_type="type" if "type" in roles else None,
                type_weights=type_weights,
                self_loops=self_loops,
            )
        except RowError as error:
            check_ends(table, edges)
            raise table.error(f"this edge {error.fault}", error.row) from None
    names: Any = graph.nodes
    if pa.types.is_integer(edges["source"].type):
        return AffinityGraph(list(map(str, names)), graph.weights, graph.directed)
    if asked.bipartite or not MISSING.isdisjoint(names):  # quicker than to look at every cell
        check_ends(table, edges)
    if asked.bipartite:
        return renamed(graph, _by_side(table, roles, names))
    return renamed(graph, checked_names(table.source, names))


def _says_directed(table: Table) -> bool:
    """Gephi writes a column that says of each edge whether it is."""
    j = table.find(["type"])
    kinds = [] if j is None else table.strings(j).unique().to_pylist()
    return set(map(str.lower, kinds)) == {"directed"}


def _by_side(table: Table, roles: Roles, names: list[tuple[str, str]]) -> TwoSided:
    """From the names of `from_edges`, such as ("source", "7"), to those such as "user:7"."""
    sides = {end: table.title(roles[end]) if table.names else end for end in ENDS}
    if sides["source"] == sides["target"]:
        raise table.source.error("the two sides need columns of different names.")
    spelt: dict[tuple[str, str], str] = {}
    for end, side in sides.items():
        own = [name for owner, name in names if owner == end]
        pairs = zip(own, checked_names(table.source, own), strict=True)
        spelt |= {(end, name): f"{side}:{checked}" for name, checked in pairs}
    return TwoSided((spelt[name] for name in names), sides.values())


def _require_room(source: Source, edges: Any) -> None:
    """The names are counted only if there would be no room for two new ones in every row."""
    for_edges = BYTES_PER_EDGE * len(edges)
    try:
        source.require(for_edges + BYTES_PER_NAME * 2 * len(edges))
    except InputError:
        source.require(1.5 * for_edges)  # which counting them may take
        ends = pa.chunked_array(edges["source"].chunks + edges["target"].chunks)
        source.require(for_edges + BYTES_PER_NAME * len(ends.unique()))


def renamed(graph: AffinityGraph, names: Sequence[Any], first: Sequence[str] = ()) -> AffinityGraph:
    """With other names, of which equal ones merge. The nodes `first` lead, and may be new."""
    if not first and names == graph.nodes:
        return graph
    leading = [node or name for node, name in zip(find_nodes(first, names), first, strict=True)]
    row_of = {name: row for row, name in enumerate(dict.fromkeys([*leading, *names]))}
    nodes = TwoSided(row_of, names.sides) if isinstance(names, TwoSided) else list(row_of)
    rows = np.array([row_of[name] for name in names], np.int32)
    W = graph.weights.tocoo()
    i, j = rows[W.row], rows[W.col]
    is_new_loop = (i == j) & (W.row != W.col)  # an edge between two names that merge
    W = coo_array((np.where(is_new_loop, 0, W.data), (i, j)), shape=(len(nodes), len(nodes)))
    return AffinityGraph(nodes, clean(W.tocsr(), nodes, self_loops=True), graph.directed)
