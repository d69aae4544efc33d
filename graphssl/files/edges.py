"""Edge lists: which column is what, and from those columns to a graph."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, RowError
from graphssl._utils.scalars import MISSING
from graphssl._utils.tables import from_numpy, to_numpy
from graphssl.files.headers import TIME, end_columns, for_edges, plain
from graphssl.files.names import TwoSided, checked_names, find_nodes
from graphssl.files.numbers import decimal_mark, no_number, numbers
from graphssl.files.records import scalar, strings
from graphssl.files.source import Source
from graphssl.files.table import Table
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import clean
from graphssl.graph.tables.building import from_edges

# A column with such a name holds nodes of the same kind as those at the edge's other end.
RELATIVE = re.compile(
    "friend|follow|neighbo|parent|child|other|partner|contact|calle|sender|receiv|recipient|whom"
    "|citing|cited|source|target|src|de?st|node|^(from|touser)|^(to|start|end|ref|head|left|.?)$"
).search
NAME = 280  # bytes of memory that a node's name takes while it is checked
UNIX_TIMES = 5e8, 2.5e9  # 1985 to 2049


class Asked(NamedTuple):
    """What the user said of the columns, as in `read_graph`."""

    source: str | None = None
    target: str | None = None
    weight: str | None = "weight"
    edge_type: str | None = None
    bipartite: bool | None = None


def open_edges(source: Source, asked: Asked) -> Table:
    weight = None if asked.weight == "weight" else asked.weight
    rules = for_edges(asked.source, asked.target, weight, asked.edge_type)
    return Table.open(source, rules, without_dicts)


def without_dicts(data: bytes) -> bytes:
    """NetworkX's `write_edgelist` ends each line with the edge's attributes, as Python code."""
    first = re.search(rb"(?m)^[^#%\s].*", data[:100_000])
    edge = first and re.fullmatch(rb"(.*?)[\s,;]\{('.*)?\}\s*", first[0])
    if not (edge and re.search(rb"[\s,;]", edge[1])):
        return data
    weighted = rb"(?m)(?<=[\s,;])\{(?=').*'weight': (?:np\.\w+\()?([^,})]+).*\}\r?$"
    return re.sub(rb"(?m)(?<=[\s,;])\{('.*)?\}\r?$", b"1", re.sub(weighted, rb"\1", data))


def load_edges(source: Source, asked: Asked) -> Table:
    """Whole numbers are read as such, since they are much quicker to number than texts."""
    table = open_edges(source, asked)
    rows = table.layout.sample
    whole = [j for j in range(table.width) if all(row[j].isdigit() for row in rows)]
    return table.load(dict.fromkeys(whole, pa.int64()) if len(whole) == table.width else {})


def edge_columns(table: Table, asked: Asked) -> dict[str, int]:
    """The columns of source and target, and of any weight and type."""
    if table.width < 2:
        raise table.source.error("an edge needs two ends. Give --delimiter if it has them.")
    if (asked.source is None) != (asked.target is None):
        raise table.source.error("give both --source and --target, or neither.")
    given = zip(("source", "target", "weight", "type"), asked[:4], strict=True)
    roles = {role: table.named(name) for role, name in given if name and name != "weight"}
    if asked.weight == "weight" and (found := table.find(["weight", "weights"])) is not None:
        roles["weight"] = found
    if "source" not in roles:
        a, b = end_columns(table.names or ()) or _unnamed_ends(table, roles)
        roles = {"source": a, "target": b} | roles
    rest = [j for j in range(table.width) if j not in roles.values()]
    if asked.weight == "weight" and not table.names and rest:
        if len(rest) > 1:
            raise table.source.error(
                f"there are {table.width} columns and no header. Add one with source and target, "
                "or give --weight 3 or --weight none if the first two are the ends. For points, "
                "give --points."
            )
        roles["weight"] = rest[0]
    if len(set(roles.values())) < len(roles):
        raise table.source.error("one column is given two roles.")
    return roles


def _unnamed_ends(table: Table, roles: dict[str, int]) -> tuple[int, int]:
    """The first two columns, unless the others could be the ends as well."""
    free = [j for j in range(table.width) if j not in roles.values()]
    if table.names and not table.names[0] and len(free) > 2:
        free.pop(0)  # an index, as pandas writes it
    if len(free) < 2:
        raise table.source.error("an edge needs two ends, beside its weight and type.")
    a, b, *rest = free
    rest = [j for j in rest if not TIME(plain(table.title(j)))]
    if table.names and rest:
        first = plain(table.title(a))
        no_end = table.counts_rows(a) or TIME(first) or first in ("id", "edgeid", "index")
        if no_end or len(rest) > 1 or not table.layout.numeric(rest[0]):
            raise table.source.error(
                "it is not clear which columns are the ends. Give --source and --target, from "
                f"{table.titles(free)}. For points, give --points."
            )
    return a, b


def describe(table: Table, roles: dict[str, int], asked: Asked) -> None:
    """Note the columns that are used, and warn of those that could have been the weights."""
    table.note_roles(**roles)
    unused = [
        j
        for j, name in enumerate(map(plain, table.names or ()))
        if j not in roles.values() and table.layout.numeric(j)
        if name and not name.endswith("id") and not TIME(name)
    ]
    if unused and asked.weight == "weight" and "weight" not in roles:
        advice = table.title(unused[0]) if len(unused) == 1 else f"one of {table.titles(unused)}"
        table.source.warn(f"every edge weighs 1. For weights, give --weight {advice}.")


def edges_of(table: Table, roles: dict[str, int], asked: Asked, integers: bool = False) -> Any:
    """A loaded table's edges, as an Arrow table with the roles for its names.

    The ends are strings, unless they may stay `integers`.
    """
    ends = {end: table.columns[roles[end]] for end in ("source", "target")}
    a, b = ends.values()
    whole = pa.types.is_integer(a.type) and a.type == b.type and not a.null_count + b.null_count
    edges = ends if whole and integers else {end: table.strings(roles[end]) for end in ends}
    if "type" in roles:
        edges["type"] = table.strings(roles["type"])
    if "weight" in roles:
        edges["weight"] = from_numpy(_weights(table, roles["weight"], asked))
    if asked.bipartite is None and _may_be_two_sided(table, roles, edges):
        raise table.source.error(
            f"the columns {table.titles([roles['source'], roles['target']])} seem to hold two "
            "kinds of node, and share some ids. Give --bipartite to keep them apart, or "
            "--no-bipartite if the same id is the same node."
        )
    return pa.table(edges)


def check_ends(table: Table, edges: Any) -> None:
    absent = [""] if table.source.dialect.names == "exact" else ["", *MISSING]
    absent = strings([name.encode() for name in absent]).cast(pa.string())
    for end in (edges[end] for end in ("source", "target") if edges[end].type == pa.string()):
        if (lacking := to_numpy(pc.is_in(end, absent))).any():
            name = end[row := int(lacking.argmax())].as_py()
            advice = f" If {name} is a node's name, give --names exact." * bool(name)
            raise table.error(f"this edge lacks one of its two ends.{advice}", row)


def _may_be_two_sided(table: Table, roles: dict[str, int], edges: dict[str, Any]) -> bool:
    ends = roles["source"], roles["target"]
    a, b = (re.sub(r"(id|\d)+$", "", plain(table.title(j))) for j in ends)
    unlike = a[:-1] != b[:-1] and a not in b and b not in a and not (RELATIVE(a) or RELATIVE(b))
    declared = any(re.match(r"%\s*bip\b", remark) for remark in table.layout.remarks)
    if not (declared or (unlike and all(map(table.layout.numeric, ends)))):
        return False
    return bool(pc.any(pc.is_in(edges["source"], edges["target"].unique())).as_py())


def _weights(table: Table, j: int, asked: Asked) -> Array:
    weights = numbers(table, j, decimal_mark(table, [j]))
    if not np.isfinite(weights).all():
        cells = table.columns[j]
        empty = pc.equal(cells, scalar("")) if table.is_text(j) else cells.is_null()
        empty = to_numpy(pc.or_kleene(empty, cells.is_null()))
        weights = np.where(empty, 1.0, weights)
        if not (finite := np.isfinite(weights)).all():
            raise no_number(table, j, int(finite.argmin()))
        table.source.note(f"{empty.sum():,} empty weights count 1")
    if weights.min() < 0:
        row = int((weights < 0).argmax())
        raise table.error(f"the weight is {weights[row]:g}, and must be 0 or more.", row)
    guessed = asked.weight == "weight" and not table.names
    if guessed and UNIX_TIMES[0] < weights.min() and weights.max() < UNIX_TIMES[1]:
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
    _require_room_for_names(table.source, edges)
    if directed is None and (kind := table.find(["type"])) is not None:  # as Gephi writes it
        kinds = table.strings(kind).unique().to_pylist()
        directed = set(map(str.lower, kinds)) == {"directed"}
    options: dict[str, Any] = {"directed": bool(directed), "bipartite": bool(asked.bipartite)}
    options |= {"edge_type": "type", "type_weights": type_weights} if "type" in roles else {}
    with table.source.parsing("edges"):
        try:
            graph = from_edges(edges, self_loops=self_loops, **options)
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


def _by_side(table: Table, roles: dict[str, int], names: list[tuple[str, str]]) -> TwoSided:
    """From the names of `from_edges`, such as ("source", "7"), to those such as "user:7"."""
    sides = {end: table.title(roles[end]) if table.names else end for end in ("source", "target")}
    if sides["source"] == sides["target"]:
        raise table.source.error("the two sides need columns of different names.")
    spelt: dict[tuple[str, str], str] = {}
    for end, side in sides.items():
        own = [name for owner, name in names if owner == end]
        pairs = zip(own, checked_names(table.source, own), strict=True)
        spelt |= {(end, name): f"{side}:{checked}" for name, checked in pairs}
    return TwoSided(map(spelt.__getitem__, names), sides.values())


def _require_room_for_names(source: Source, edges: Any) -> None:
    """They are counted only if there would be no room for two new ones in every row."""
    try:
        source.require(2 * NAME * len(edges))
    except InputError:
        ends = pa.chunked_array(edges["source"].chunks + edges["target"].chunks)
        source.require(NAME * len(ends.unique()))


def renamed(graph: AffinityGraph, names: Sequence[Any], first: Sequence[str] = ()) -> AffinityGraph:
    """With other names, of which equal ones merge. The nodes `first` lead, and may be new."""
    if not first and names == graph.nodes:
        return graph
    leading = [node or name for node, name in zip(find_nodes(first, names), first, strict=True)]
    row_of = {name: row for row, name in enumerate(dict.fromkeys([*leading, *names]))}
    rows, W = np.array(list(map(row_of.__getitem__, names)), np.int32), graph.weights.tocoo()
    i, j = rows[W.row], rows[W.col]
    weights = W.data * ((i != j) | (W.row == W.col))  # a merger makes no self-loop
    nodes = TwoSided(row_of, names.sides) if isinstance(names, TwoSided) else list(row_of)
    W = coo_array((weights, (i, j)), shape=(len(nodes),) * 2).tocsr()
    return AffinityGraph(nodes, clean(W, nodes, self_loops=True), graph.directed)
