"""Whether a row is a header: by its words, or else by how it differs from the rows below."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from graphssl._utils.scalars import MISSING
from graphssl.files.names import find_nodes
from graphssl.files.records import is_number

NODES = "node", "id", "nodeid", "vertex", "name", "nodename"
LABELS = "label", "class", "labels", "category", "group", "community", "target"
ENDS = "source target, from to, src dst, citing cited, start end, sender receiver, node1 node2"
ENDS += ", id1 id2, u v"
TIME = re.compile(r"^(time|date|year|unix|created|ts?$)|(time|stamp|year)$").search


class Top(NamedTuple):
    """A table's first row, and what there is to judge it by."""

    row: list[str]
    below: list[list[str]]
    recurs: Callable[[str], bool]  # whether a name comes again in the file

    def over_numbers(self, j: int) -> bool:
        """Whether a word stands over a column of numbers."""
        cells = [row[j] for row in self.below if row[j] and row[j] not in MISSING]
        word = self.row[j] and self.row[j] not in MISSING and not is_number(self.row[j])
        return bool(word and cells and all(map(is_number, cells)))


class Rules(NamedTuple):
    """How one kind of table shows its header."""

    known: Callable[[list[str]], bool]  # by its words alone
    judge: Callable[[Top], bool | str]  # or else; a text says why the row could be either


def plain(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def shape(name: str) -> str:
    """Names such as n1 and n20, or a and b, have the same."""
    return re.sub(r"\d+", "0", name) if len(name) > 1 else ""


def end_columns(names: Iterable[str]) -> tuple[int, int] | None:
    """The source's and the target's, if the header has a usual pair of names."""
    titles = list(map(plain, names))
    for suffix in "", "id", "node", "nodeid":
        for pair in ENDS.split(","):
            a, b = (word + suffix for word in pair.split())
            if a in titles and b in titles:
                return titles.index(a), titles.index(b)
    return None


def _has_any(row: list[str], names: Iterable[str | None]) -> bool:
    """A column may be asked for by its number, which says nothing of a header."""
    words = {plain(name) for name in names if name and not name.isdigit()}
    return not words.isdisjoint(map(plain, row))


def for_edges(*asked: str | None) -> Rules:
    """`asked` are the columns that the user named."""

    def known(row: list[str]) -> bool:
        # u and v may well be nodes, so they are left to the judge.
        return (bool(end_columns(row)) and "u" not in row) or _has_any(row, asked)

    def judge(top: Top) -> bool | str:
        row, below, recurs = top
        if len(row) < 2 or not below:
            return False
        ends, ends_below = row[:2], [name for other in below for name in other[:2]]
        if not row[0] and len(row) > 2:
            return True  # over an index, or the rows' names of a matrix
        if len(row) > 3 and row[1:4] == [other[0] for other in below[:3]]:
            return len(set(row)) == len(row) and not is_number(row[0])  # of a matrix too
        if row == list(map(str, range(len(row)))) and not any(map(is_number, ends_below)):
            return not any(map(recurs, ends)) or ends_below[0] > "9"  # as pandas numbers columns
        if all(map(is_number, ends)):
            return False
        words = not any(map(is_number, row)) and any(map(top.over_numbers, range(len(row))))
        if recurs(row[0]) or (recurs(row[1]) and not (words and top.over_numbers(-1) and row[2:])):
            return False
        if len(set(map(shape, [*ends, *ends_below[:2]]))) == 1:
            return bool(words and not recurs(row[1]))
        if words or end_columns(row):
            return True
        return (
            f"{row[0]!r} and {row[1]!r} may be a header or an edge, since they are unlike the "
            "rest. Name the columns source and target, or give --header or --no-header."
        )

    return Rules(known, judge)


def for_nodes(nodes: Collection[object] | None, *asked: str | None) -> Rules:
    """`nodes` are the graph's, if it has been read."""

    def known(row: list[str]) -> bool:
        return _has_any(row, asked) or (_has_any(row, NODES) and _has_any(row, LABELS))

    def judge(top: Top) -> bool | str:
        row, below, _ = top
        if is_number(row[0]) or (nodes and find_nodes(row[:1], nodes) != [None]):
            return False
        if not row[0] or _has_any(row[:1], NODES + LABELS):
            return True
        classes = [other[-1] for other in below]
        if not below or (len(row) > 1 and row[-1] and top.recurs(row[-1])):
            return False
        if _has_any(row, NODES + LABELS) or any(map(top.over_numbers, range(len(row)))):
            return True
        if not row[-1] or is_number(row[-1]):
            return False
        if nodes:
            return True
        if len(below) < 4 or min(map(classes.count, classes)) < 2:
            return False
        return (
            f"{row[-1]!r} may be a header or a class of one node. Put node,label on the first line."
        )

    return Rules(known, judge)


def for_points(nodes: Collection[object] | None, *asked: str | None) -> Rules:
    def known(row: list[str]) -> bool:
        return _has_any(row, (*NODES, *LABELS[:2], *asked))

    def judge(top: Top) -> bool | str:
        row = top.row
        if nodes and len(row) == 2:  # as features may be: a node and its words
            return for_nodes(nodes).judge(top)
        cells = row[1:] if len(row) > 1 and not is_number(row[0]) else row
        counted = cells == list(map(str, range(len(cells))))  # as pandas numbers columns
        if not any(map(is_number, cells)) or (counted and (len(cells) > 4 or not row[0])):
            return True
        named = plain(row[0]) in ("sample", "gene", "cell", "time") or not row[0]
        if counted or named or any(map(top.over_numbers, range(len(row)))):
            return "this may be a header or a point. Give --header or --no-header."
        return False

    return Rules(known, judge)
