"""Edge lists, which go straight to arrays."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_array

from graphssl._utils.arrays import Array
from graphssl.files.arrow import to_numpy
from graphssl.files.headers import read_table, words_over_numbers
from graphssl.files.numbers import numbers
from graphssl.files.source import Source
from graphssl.files.table import Table, is_number, plain
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import clean

ENDS = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("citing", "cited"),
    ("sourceid", "targetid"),
    ("fromnodeid", "tonodeid"),
    ("node1", "node2"),
    ("id1", "id2"),
    ("u", "v"),
]


def end_columns(names: Iterable[str]) -> tuple[int, int] | None:
    """The source's and the target's, if the header has a usual pair of names."""
    titles = list(map(plain, names))
    pairs = (pair for pair in ENDS if set(pair) <= set(titles))
    return next(((titles.index(a), titles.index(b)) for a, b in pairs), None)


def _is_header(row: list[str]) -> bool:
    """u and v may well be nodes, so they are left to `_has_header`."""
    return bool(end_columns(row)) and "u" not in row


def edge_table(source: Source) -> Table:
    return read_table(source, _is_header, _has_header, _without_dicts)


def read_edges(
    source: Source, weight: str | None, directed: bool | None, self_loops: bool, nodes: list[str]
) -> AffinityGraph:
    """`nodes` come first, and the rest in the order in which they appear."""
    table = edge_table(source)
    a, b, w = edge_columns(table, weight)
    m, ends = len(table.lines), pa.concat_arrays([table.strings(a), table.strings(b)])
    encoded = ends.dictionary_encode()
    codes = to_numpy(encoded.indices).reshape(2, m)
    names = table.decoded(encoded.dictionary)
    if "" in names:
        row = int((codes == names.index("")).any(axis=0).argmax())
        raise table.error("this edge lacks one of its two ends.", row)
    source.warn_of_twins(names, "nodes")
    weights = np.ones(m) if w is None else edge_weights(table, w)

    first = np.full(len(names), 2 * m)
    first[codes.T.ravel()[::-1]] = np.arange(2 * m)[::-1]
    order = np.argsort(first)
    ordered, place = list(map(names.__getitem__, order.tolist())), np.argsort(order)
    if nodes:
        ordered = list(dict.fromkeys([*nodes, *ordered]))
        row_of = dict(zip(ordered, range(len(ordered)), strict=True))
        place = np.array(list(map(row_of.__getitem__, names)))
    i, j = place.astype(np.int32)[codes]
    if directed is None and (kind := table.find(["type"])) is not None:  # as Gephi writes it
        kinds = {text.lower() for text in table.strings(kind).unique().to_pylist()}
        directed = kinds == {"directed"}
    with source.parsing("edges"):
        return edge_graph(ordered, i, j, weights, bool(directed), self_loops)


def edge_graph(
    names: list[str], i: Array, j: Array, weights: Array, directed: bool, self_loops: bool
) -> AffinityGraph:
    if not self_loops:
        weights = weights * (i != j)
    if not directed:
        i, j = np.minimum(i, j), np.maximum(i, j)
    W = coo_array((weights, (i, j)), shape=(len(names),) * 2).tocsr()
    W = W if directed else W.maximum(W.T.tocsr())
    return AffinityGraph(list(names), clean(W, names, self_loops=True), directed)


def edge_columns(table: Table, weight: str | None) -> tuple[int, int, int | None]:
    """Which columns hold the sources, the targets and any weights."""
    count = len(table.columns)
    if count < 2:
        raise table.error("an edge needs two ends. Give --delimiter if it has them.", 0)
    index = int(count > 2 and table.names is not None and not table.names[0])  # as pandas writes
    named = end_columns(table.names or ())
    a, b = named or (index, index + 1)
    rest = [j for j in range(index, count) if j not in (a, b)]
    numeric = [j for j in rest if is_number(str(table.columns[j][0].as_py()))]
    if (
        table.names
        and not named
        and rest
        and (len(rest) > 1 or rest != numeric or table.counts_rows(a))
    ):
        raise table.source.error(
            "it is not clear which columns are the ends. Name them source and target."
        )
    if weight != "weight":
        return a, b, None if weight is None else table.named(weight)
    if table.names is not None:
        w = table.find(["weight", "weights"])
        if w is None and (
            unused := [table.title(j) for j in numeric if plain(table.title(j)) != "id"]
        ):
            table.source.warn(
                f"every edge weighs 1. If {unused[0]!r} holds weights, give --weight {unused[0]}."
            )
        return a, b, w
    if count > 3:
        raise table.error(
            f"there are {count} columns and no header. Add one with source and target, or give "
            "--weight 3 or --weight none if the first two are the ends. For points, give --points.",
            0,
        )
    return a, b, 2 if count == 3 else None


def edge_weights(table: Table, column: int) -> Array:
    (weights,) = numbers(table, [column], empty=1.0)
    if weights.min() < 0:
        row = int((weights < 0).argmax())
        raise table.error(f"the weight is {weights[row]:g}, and must be 0 or more.", row)
    return weights


def _has_header(table: Table) -> bool:
    row = table.first()
    if len(row) < 2 or len(table.lines) < 2:
        return False
    again = [table.recurs(name, [0, 1]) > 1 for name in row[:2]]
    if all(again) or (
        any(again) and not (words_over_numbers(table) and not is_number(row[0]) and not again[0])
    ):
        return False
    if row == list(map(str, range(len(row)))) and not is_number(table.columns[0][1].as_py()):
        return True  # as pandas numbers its columns
    # Names such as n1 and n2, or a and b, are of a kind with those below.
    kinds = {
        re.sub(r"\d+", "0", name) if len(name) > 1 else ""
        for j in (0, 1)
        for name in table.columns[j][:2].to_pylist()
    }
    if all(map(is_number, row[:2])) or len(kinds) == 1:
        return False
    if not any(map(is_number, row)) and (words_over_numbers(table) or end_columns(row)):
        return True
    raise table.error(
        f"{row[0]!r} and {row[1]!r} may be a header or an edge, since they are unlike the rest. "
        "Name the columns source and target, or give --header or --no-header.",
        0,
    )


def _without_dicts(text: str) -> str:
    """NetworkX's `write_edgelist` ends each line with the edge's attributes, as Python code."""
    if not text[-100:].rstrip().endswith("}"):
        return text
    text = re.sub(r"(?m)\{.*'weight': (?:np\.\w+\()?([^,})]+).*\}$", r"\1", text)
    return re.sub(r"(?m)(?<=[\s,;])\{('.*)?\}$", "1", text)
