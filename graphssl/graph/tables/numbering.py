"""From the names at the ends of edges to a list of nodes, and the row of each end.

The two columns are coded side by side, each on a thread. All else works on their distinct names.
"""

from collections.abc import Callable, Hashable
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, RowError
from graphssl._utils.scalars import is_blank
from graphssl._utils.tables import Column, is_text, plain_type, to_numpy
from graphssl._utils.threads import in_parallel
from graphssl.graph.nodes import NA_AS_NAME, ArrivalOrder, type_hint
from graphssl.graph.tables.codes import Coded, coded, joined

NEVER = np.iinfo(np.int64).max
ROLES = "source", "target"


class Side(NamedTuple):
    """One column of ends.

    Attributes:
        first: For each of its names, the first edge that has it, or NEVER.
    """

    names: Coded
    first: Array


def numbered(
    ends: list[Column],
    nodes: list[Hashable] | None,
    titles: tuple[Hashable, Hashable] | None,
    sort_integers: bool,
) -> tuple[list[Hashable], Array, Array]:
    """The nodes, and the rows of the sources and of the targets.

    Args:
        nodes: The user's own list, if there is one.
        titles: In a bipartite graph, the name of each side.
        sort_integers: Put integers in ascending order, and not in the order of their arrival.
    """
    count = len(ends[0])
    sides = _for_both_ends(lambda end: _side(ends[end]), count)
    _check_complete(sides)
    names = _together(sides) if titles is None else _apart(sides, titles)
    codes = np.split(names.codes, [len(sides[0].first)])

    # Reading the edges in turn, each source before its target, gives every name a first place.
    arrival = np.full(len(names.values), NEVER)
    for end, (side, code) in enumerate(zip(sides, codes, strict=True)):
        seen = side.first < NEVER
        np.minimum.at(arrival, code[seen], 2 * side.first[seen] + end)
    used = np.flatnonzero(arrival < NEVER)
    if nodes is not None:
        row_of_name = _rows_among(nodes, names.listed(), used, arrival)
    else:
        if sort_integers and _are_integers(sides):
            on_second_side = (used >= len(codes[0])) & (titles is not None)
            order = used[np.lexsort((_ids(sides, codes, len(arrival))[used], on_second_side))]
        else:
            order = used[np.argsort(arrival[used])]
        nodes = ArrivalOrder(names.listed(order))
        row_of_name = np.zeros(len(arrival), np.int32)
        row_of_name[order] = np.arange(len(order), dtype=np.int32)
    if not nodes:
        raise InputError("The graph has no nodes.")
    i, j = _for_both_ends(lambda end: row_of_name[codes[end]].take(sides[end].names.codes), count)
    return nodes, i, j


def _for_both_ends[T](function: Callable[[int], T], edges: int) -> list[T]:
    """`function(0)` for the sources and `function(1)` for the targets, each on a thread."""
    results: dict[int, T] = {}

    def work(start: int, stop: int) -> None:
        results.update({end: function(end) for end in range(start, stop)})

    in_parallel(work, 2, size=8 * edges)
    return [results[0], results[1]]


def _side(column: Column) -> Side:
    names = coded(column)
    first = np.full(len(names.values), NEVER)
    np.minimum.at(first, names.codes, np.arange(len(names.codes)))
    return Side(names, first)


def _check_complete(sides: list[Side]) -> None:
    rows = [int(side.first[_blank(side.names.values)].min(initial=NEVER)) for side in sides]
    if (row := min(rows)) < NEVER:
        raise RowError(row, f"has no {ROLES[rows.index(row)]}. {NA_AS_NAME}")


def _blank(values: Any) -> Array:
    if isinstance(values, list):
        return np.array(list(map(is_blank, values)), bool)
    blank = pc.is_null(values, nan_is_null=True)
    if is_text(values.type):
        has_letters = pc.binary_length(pc.utf8_trim_whitespace(values)).cast(pa.bool_())
        blank = pc.or_kleene(blank, pc.invert(has_letters))
    return to_numpy(blank)


def _together(sides: list[Side]) -> Coded:
    """The distinct names of the sources and then of the targets, coded as one column."""
    _check_same_kind(sides)
    return coded(joined([side.names.values for side in sides]))


def _apart(sides: list[Side], titles: tuple[Hashable, Hashable]) -> Coded:
    """As `_together`, with each name paired with the title of its side."""
    names: list[Any] = []
    for side, title in zip(sides, titles, strict=True):
        names += zip(repeat(title), side.names.listed())
    return Coded(np.arange(len(names)), names)


def _check_same_kind(sides: list[Side]) -> None:
    """One stray word makes a whole column text, and each of its numbers would be a second node."""
    for numbers, texts in sides, sides[::-1]:
        if _are_integers([numbers]) and is_text(plain_type(texts.names.values)):
            written = set(texts.names.listed())
            for number, first in zip(numbers.names.listed(), numbers.first, strict=True):
                if first < NEVER and str(number) in written:
                    raise InputError(
                        f"One column of ends holds the number {number}, and the other the text "
                        f"'{number}'. Give both one type, or pass bipartite=True if they differ."
                    )


def _are_integers(sides: list[Side]) -> bool:
    return all(pa.types.is_integer(plain_type(side.names.values)) for side in sides)


def _ids(sides: list[Side], codes: list[Array], count: int) -> Array:
    """The integer in each of the names."""
    ids = np.zeros(count, np.int64)
    for side, code in zip(sides, codes, strict=True):
        ids[code] = to_numpy(side.names.values)
    return ids


def _rows_among(nodes: list[Hashable], names: list[Any], used: Array, arrival: Array) -> Array:
    row_of = dict(zip(nodes, range(len(nodes)), strict=True))
    rows = np.fromiter(map(row_of.get, names, repeat(-1)), np.int32, len(names))
    if len(strangers := used[rows[used] < 0]):
        earliest = strangers[arrival[strangers].argmin()]
        row, end = divmod(int(arrival[earliest]), 2)
        raise RowError(
            row,
            f"has the {ROLES[end]} {names[earliest]!r}, which is not in nodes= "
            f"({len(strangers):,} in all).{type_hint(names[earliest], nodes, ROLES[end])}",
        )
    return rows
