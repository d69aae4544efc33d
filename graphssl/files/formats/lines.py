"""Pajek, SIF and adjacency lists, whose lines are rows of words.

NetworkX reads only a Pajek file's first section of edges, and takes an apostrophe for a quote.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import product, takewhile

from graphssl._utils.scalars import MISSING
from graphssl.files.formats.networks import Attributes, Contents, Edge, refuse_missing
from graphssl.files.names import checked_names
from graphssl.files.records import NUMBER
from graphssl.files.source import Source

Row = tuple[int, list[str]]  # a line's number, and its words
SECTIONS = "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"
DRAWING = "ellipse", "box", "diamond", "triangle", "cross", "empty", "ic", "bc", "x_fact", "y_fact"
BYTES_PER_WORD = 800  # of memory, since each word may be an edge of a NetworkX graph
ESCAPE = r'\\[\\"]'  # a backslash or a quote in a name, as NetworkX writes it
_is_number = re.compile(NUMBER).fullmatch


def _rows(source: Source, text: str, separator: str, escapes: bool = False) -> Iterator[Row]:
    """Without empty rows. Quotes hold a word together, and may have `escapes` between them."""
    gap = r" \t" if separator == " " else re.escape(separator)
    character = rf"(?:{ESCAPE}|.)" if escapes else "."
    word = re.compile(rf' *"({character}*?)" *?(?=[{gap}]|$)|([^{gap}]+)')

    word_count = sum(1 for _ in re.finditer(rf"[^{gap}\n]+", text))
    source.require(BYTES_PER_WORD * word_count)

    def unescaped(quoted: str) -> str:
        return re.sub(ESCAPE, lambda escape: escape[0][1], quoted) if escapes else quoted

    for number, line in enumerate(text.split("\n"), 1):
        found = word.findall(line)
        words = [unescaped(quoted) if quoted else bare.strip() for quoted, bare in found]
        if any(words):
            yield number, list(filter(None, words))


def read_pajek(source: Source) -> Contents:
    sections: list[tuple[list[str], list[Row]]] = []
    text = re.sub(r"(?m)^[ \t]*%.*", "", source.text())
    text = re.sub(r'(?m)^ *(\d+)[ \t]+" *"(?!\S)', r"\1 \1", text)  # a blank name is the number
    for number, words in _rows(source, text, " ", escapes=True):
        title = words[0].lower()
        if title in (SECTIONS if sections else ["*vertices"]):
            sections.append(([title, *words[1:]], []))
        elif sections and not title.startswith("*"):
            sections[-1][1].append((number, words))
        elif title != "*network" or sections:
            expected = "*Vertices, and then *Edges, *Arcs, *Edgeslist, *Arcslist or *Matrix"
            raise source.error(f"Pajek needs {expected}, not {words[0]!r}.", number)
    if len(sections) < 2:
        raise source.error("a Pajek file needs *Vertices, and a section of edges.")

    (heading, rows), *others = sections
    count, *first_mode = map(int, heading[1:])
    source.require(1000 * count)
    vertices = [_vertex(source, row) for row in rows]
    if len(vertices) < count:  # a vertex with no name need not be listed
        listed = {vertex[0] for vertex in vertices}
        vertices += [(str(k), str(k), {}) for k in range(1, count + 1) if str(k) not in listed]
        vertices.sort(key=lambda vertex: int(vertex[0]))
    if len(vertices) != count:
        raise source.error(f"its vertices are not the {count} that *Vertices announces.")

    edges: list[Edge] = []
    directed = True
    for (title, *_), rows in others:
        one_way = title.startswith("*arcs")
        if title == "*matrix":
            found, one_way = _matrix(source, rows, count, *first_mode)
        elif title.endswith("list"):
            found = [(u, v, {}) for _, (u, *neighbours) in rows for v in neighbours]
        else:
            found = [_edge(source, row) for row in rows]
        edges += found
        directed &= one_way or not found
    nodes = [(node, {"id": node, "name": name} | rest) for node, name, rest in vertices]
    return Contents(nodes, edges, directed and bool(edges), [name for _, name, _ in vertices])


def _vertex(source: Source, row: Row) -> tuple[str, str, Attributes]:
    """Its number, name, coordinates, shape and pairs of attribute and value, as far as given."""
    number, (node, *words) = row
    name, *rest = words or [node]
    if not node.isdecimal() or (rest and not _is_number(rest[0]) and rest[0] not in DRAWING):
        raise source.error("a vertex is a number, a name in quotes, and coordinates.", number)
    name = name.replace("&#34;", '"')  # as igraph writes it
    position = list(map(float, takewhile(_is_number, rest)))
    rest = rest[len(position) :]
    if len(rest) % 2:
        rest = ["shape", *rest]
    return node, name, dict(zip("xyz", position, strict=False)) | _pairs(rest)


def _edge(source: Source, row: Row) -> Edge:
    number, words = row
    if len(words) < 2 or not all(map(_is_number, words[2:3])):
        raise source.error(f"{' '.join(words)!r} is not an edge's two ends and weight.", number)
    weight = {"weight": float(words[2])} if len(words) > 2 else {}
    return words[0], words[1], weight | _pairs(words[3:])


def _pairs(words: list[str]) -> Attributes:
    return dict(zip(words[::2], words[1::2], strict=False))


def _matrix(source: Source, rows: list[Row], count: int, first: int = 0) -> tuple[list[Edge], bool]:
    """Its edges, and whether they go one way. With two modes, the `first` vertices are its rows."""
    tails, heads = range(1, (first or count) + 1), range(first + 1, count + 1)
    cells = [float(word) for _, words in rows for word in words]
    if len(cells) != len(tails) * len(heads):
        raise source.error(f"*Matrix needs {len(tails)} rows of {len(heads)} numbers.")
    weights = {pair: w for pair, w in zip(product(tails, heads), cells, strict=True) if w}
    if symmetric := all(weights.get((v, u)) == w for (u, v), w in weights.items()):
        weights = {(u, v): w for (u, v), w in weights.items() if u <= v}
    edges = [(str(u), str(v), {"weight": w}) for (u, v), w in weights.items()]
    return edges, not (symmetric or first)


def read_sif(source: Source) -> Contents:
    """Rows of node, interaction and neighbours. As in Cytoscape, a repeat adds nothing."""
    text = re.sub(r"(?m)^#( .*)?$", "", source.text())
    separator = source.dialect.delimiter or ("\t" if "\t" in text else " ")
    rows = list(_rows(source, text, separator))
    kinds = {words[1] for _, words in rows if len(words) > 1}
    if not kinds:
        raise source.error("no row has a node, an interaction and another node. Give --delimiter.")
    if [word.lower() for word in rows[0][1][::2]] == ["source", "target"]:
        del rows[0]  # a header, as some databases write
    for number, words in rows:
        # A row with spaces among rows with tabs would pass for one node's name.
        if len(words) == 2 or (len(words) == 1 and kinds.intersection(words[0].split()[1:-1])):
            raise source.error("a row needs a node, an interaction and another node.", number)
    triples = dict.fromkeys((row[0], row[1], v) for _, row in rows for v in row[2:])
    names = (name for _, row in rows for name in [row[0], *row[2:]])
    return _undeclared(source, names, [(u, v, {"interaction": kind}) for u, kind, v in triples])


def read_adjacency_list(source: Source) -> Contents:
    """Rows of node and neighbours."""
    # The first comment that NetworkX writes, the program's name, has no space after its mark.
    text, by_networkx = re.subn(r"\A#.*(?=\n# GMT)", "", source.text())
    text = re.sub(r"(?m)^#( .*)?$", "", text)
    rows = []
    separator = _separator(source, text, typed=not by_networkx)
    for number, (node, *neighbours) in _rows(source, text, separator):
        if node.startswith("#") or "#" in neighbours:
            raise source.error("# may be in a name, or start a comment. Remove it.", number)
        if node.endswith(":") or any(v in (":", "->") or v[0] == "{" for v in neighbours):
            raise source.error("a row may hold only a node and its neighbours.", number)
        rows.append((node, neighbours))
    edges: list[Edge] = [(u, v, {}) for u, neighbours in rows for v in neighbours]
    names = [u for u, _ in rows] + [v for _, v, _ in edges]
    return _undeclared(source, names, edges)._replace(mirrored=True)


def _separator(source: Source, text: str, typed: bool) -> str:
    """In a file that may have been `typed`, a space after a comma is no second separator."""
    found = {mark for mark in "\t,;|" if mark in text}
    if re.search(r"[^\s,] +\S" if typed else r"\S +\S", text):
        found.add(" ")
    if len(found) > 1 and not source.dialect.delimiter:
        raise source.error(f"any of {sorted(found)} may separate its nodes. Give --delimiter.")
    return source.dialect.delimiter or (found.pop() if found else " ")


def _undeclared(source: Source, names: Iterable[str], edges: list[Edge]) -> Contents:
    """Where a file has no list of its nodes, two spellings may be one node, as in an edge list."""
    nodes = dict.fromkeys(checked_names(source, list(dict.fromkeys(names))))
    refuse_missing(source, MISSING & nodes.keys())
    return Contents([(node, {}) for node in nodes], edges, None)
