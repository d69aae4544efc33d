"""Whether a row is a header: by its words, or else by how it differs from the rows below."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import pairwise

from graphssl._utils.errors import InputError
from graphssl._utils.scalars import MISSING
from graphssl.files.names import Nodes, find_nodes
from graphssl.files.records import Record, is_number, padded, recurs, usual_width
from graphssl.files.source import Source

NODES = "node", "id", "nodeid", "vertex", "name", "nodename"
LABELS = "label", "class", "labels", "category", "group", "community", "target"
WEIGHTS = "weight", "weights"
ENDS = {"source": "target", "from": "to", "src": "dst", "citing": "cited", "start": "end"}
ENDS |= {"sender": "receiver", "node1": "node2", "id1": "id2", "u": "v"}
# The ends' columns are often named so, as in gene1,gene2. But so may nodes be.
END_WORD = re.compile(
    "(v|x|node|gene|protein|person|user|author|item|name)[12ab]"
    "|(source|target|origin|dest|destination|head|tail|parent|child)(name)?"
)


def plain(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def shape(name: str) -> str:
    """Names such as n1 and n20, or a and b, have the same."""
    return re.sub(r"\d+", "0", name) if len(name) > 1 else ""


def is_time(name: str) -> bool:
    return bool(re.search(r"^(time|date|year|unix|created|ts?$)|(time|stamp|year)$", plain(name)))


def counts(cells: list[str], start: int = 0) -> bool:
    """Whether cells are 0, 1, 2 and so on, as pandas numbers rows and columns."""
    return cells == list(map(str, range(start, start + len(cells))))


def end_columns(names: Iterable[str]) -> tuple[int, int] | None:
    """The source's and the target's, if the header has a usual pair of names."""
    titles = list(map(plain, names))
    for suffix in "", "id", "node", "nodeid":
        for source, target in ENDS.items():
            if source + suffix in titles and target + suffix in titles:
                return titles.index(source + suffix), titles.index(target + suffix)
    return None


def _has_any(row: list[str], words: Iterable[str]) -> bool:
    return not set(words).isdisjoint(map(plain, row))


class Top:
    """A table's first row, and what there is to judge it by."""

    def __init__(self, source: Source, data: bytes, rows: list[Record]) -> None:
        self.source, self.data, self.record = source, data, rows[0]
        self.row, *self.below = padded(rows, max(len(rows[0].cells), usual_width(rows)))

    def column(self, j: int) -> list[str]:
        return [row[j] for row in self.below]

    def recurs(self, name: str) -> bool:
        return recurs(name, self.data, self.record)

    def has_word_over_numbers(self) -> bool:
        for j, word in enumerate(self.row):
            cells = [cell for cell in self.column(j) if cell and cell not in MISSING]
            is_word = word and word not in MISSING and not is_number(word)
            if is_word and cells and all(map(is_number, cells)):
                return True
        return False

    def doubt(self, cause: str) -> InputError:
        return self.source.error(cause, self.record.last_line)


class Rules(ABC):
    """How one kind of table shows its header.

    Args:
        asked: The columns that the user named. One given by its number says nothing of a header.
        nodes: The graph's, if it has been read.
    """

    def __init__(self, *asked: str | None, nodes: Nodes | None = None) -> None:
        self.asked = [plain(name) for name in asked if name and not name.isdigit()]
        self.nodes = nodes

    def is_header(self, top: Top) -> bool:
        if top.source.dialect.header is not None:
            return top.source.dialect.header
        if self.known(top.record.cells):
            return True
        if not top.row[0] and top.below and not any(top.column(0)):
            raise top.doubt("the first column is empty. Delete it, or name the others as usual.")
        return self.judge(top)

    @abstractmethod
    def known(self, row: list[str]) -> bool:
        """Whether a row is a header by its words alone."""

    @abstractmethod
    def judge(self, top: Top) -> bool:
        """Whether a row of other words is one. It is an error if it could be either."""


class EdgeRules(Rules):
    def known(self, row: list[str]) -> bool:
        # u and v may well be nodes, so they are left to be judged.
        return (bool(end_columns(row)) and "u" not in row) or _has_any(row, self.asked)

    def judge(self, top: Top) -> bool:
        row = top.row
        if len(row) < 2 or not top.below:
            return False
        if len(row) > 2 and not row[0]:
            return True  # over an index, or over the rows' names of a matrix
        if len(row) > 3 and row[1:4] == top.column(0)[:3]:  # a matrix with a word in its corner
            return len(set(row)) == len(row) and not is_number(row[0])
        ends = row[:2]
        ends_recur = any(map(top.recurs, ends))
        if counts(row) and not any(map(is_number, top.column(0) + top.column(1))):
            return len(row) > 2 or not ends_recur  # 0 and 1 may come again as weights
        if ends_recur or all(map(is_number, ends)):
            return False
        if end_columns(row) or (top.has_word_over_numbers() and not any(map(is_number, row))):
            return True
        if list(map(shape, ends)) == list(map(shape, top.below[0][:2])):
            return False
        if all(END_WORD.fullmatch(plain(name)) for name in ends):
            return True
        raise top.doubt(
            f"{row[0]!r} and {row[1]!r} may be a header or an edge, since they are unlike the "
            "rest. Name the columns source and target, or give --header or --no-header."
        )


class NodeRules(Rules):
    def known(self, row: list[str]) -> bool:
        return _has_any(row, self.asked) or (_has_any(row, NODES) and _has_any(row, LABELS))

    def judge(self, top: Top) -> bool:
        node, label = top.row[0], top.row[-1]
        if is_number(node) or find_nodes([node], self.nodes or ()) != [None]:
            return False
        if not node or plain(node) in NODES + LABELS:
            return True
        if not top.below or (len(top.row) > 1 and top.recurs(label)):
            return False
        if _has_any(top.row, NODES + LABELS) or top.has_word_over_numbers():
            return True
        if not label or is_number(label):
            return False
        if self.nodes:
            return True  # since it names none of them
        labels = top.column(-1)
        if len(labels) < 4 or min(map(labels.count, labels)) == 1:
            return False  # a class of one node is nothing odd here
        raise top.doubt(
            f"{label!r} may be a header or a class of one node. Put node,label on the first line."
        )


class PointRules(Rules):
    def known(self, row: list[str]) -> bool:
        return _has_any(row, (*NODES, "label", "class", *self.asked))

    def judge(self, top: Top) -> bool:
        row = top.row
        if self.nodes and len(row) == 2:  # as features may be: a node and its words
            return NodeRules(nodes=self.nodes).judge(top)
        first = 1 if len(row) > 1 and not is_number(row[0]) else 0  # the column after any names
        cells = row[first:]
        if not any(map(is_number, cells)):
            return True
        if counts(cells) and (len(cells) > 4 or not row[0]):
            return True
        is_corner = not row[0] or plain(row[0]) in ("sample", "gene", "cell", "time")
        is_scale = _is_scale(cells) and not any(_is_scale(other[first:]) for other in top.below)
        if counts(cells) or is_corner or is_scale or top.has_word_over_numbers():
            raise top.doubt("this may be a header or a point. Give --header or --no-header.")
        return False


def _is_scale(cells: list[str]) -> bool:
    """Whether whole numbers rise by equal steps, as years do. A row 1,2,3 is too short to tell."""
    if len(cells) < 3 or not all(map(str.isdecimal, cells)):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return len(steps) == 1 and min(steps) > 0 and int(cells[-1]) > 4
