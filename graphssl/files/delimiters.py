"""Which character separates the cells of a file."""

import re
from collections import Counter
from itertools import islice

from graphssl._utils.errors import listing
from graphssl.files.headers import Rules
from graphssl.files.records import COMMENT, HINT, cells_of
from graphssl.files.source import Source

DELIMITERS = "\t", ";", ",", "|", " "  # of two that fit equally, the later is likelier in a name
SPACES = 0.6  # how much their fit counts, since so many names hold them
LINES, BYTES = 300, 2**20  # that are looked at, at most
_has_no_cells = re.compile(rf"{COMMENT}|[\s,;|]*$|{HINT}\s*$".encode()).match


def choose_delimiter(source: Source, data: bytes, rules: Rules) -> str:
    """The one that gives the most lines the same number of cells."""
    text = _top(data, source.dialect.title_lines)
    lines = re.sub(rb'"[^"]*"', b"x", text).splitlines()
    widths = {delimiter: _widths(lines, delimiter) for delimiter in DELIMITERS}
    even = [d for d in DELIMITERS if len(widths[d]) == 1 and 1 not in widths[d]]
    for delimiter in even:
        if rules.known(cells_of(lines[0].decode(), delimiter)):
            return delimiter

    fits = {delimiter: _fit(widths[delimiter]) for delimiter in DELIMITERS}
    best = max(DELIMITERS, key=lambda d: SPACES * fits[d] if d == " " else fits[d])
    if not fits[best]:
        return ","
    split_lines = {line.decode().strip() for line in lines if best.encode() in line.strip()}
    if not split_lines.isdisjoint(rules.nodes or ()):
        return "\t"  # a list of names such as "Ann Lee", which nothing should split
    commas_are_decimal = not re.search(rb"(?<!\d),|,(?!\d)", text)
    if best == "," and commas_are_decimal and min(widths[" "]) >= 3:
        return " "

    commas_are_in_cells = re.search(rb"\d,\d|, ", text)  # as in 1,5 and in Lee, Ann
    rivals = [] if commas_are_in_cells else [d for d in even if not d.isspace()]
    if " " in even and not best.isspace() and _is_inside_words(best.encode(), lines):
        rivals = [best, " "]
    if best in rivals and len(rivals) > 1:
        raise source.error(f"its delimiter may be any of {listing(rivals)}. Give --delimiter.")
    return best


def _top(data: bytes, title_lines: int | None) -> bytes:
    """The first lines that hold cells."""
    lines = (match[0] for match in re.finditer(rb"[^\r\n]*(?:\r*\n|\r|\Z)", data))
    filled = (line for line in islice(lines, title_lines, None) if not _has_no_cells(line))
    text = bytearray()
    for line in islice(filled, LINES):
        text += line
        if len(text) > BYTES:
            break
    return bytes(text)


def _widths(lines: list[bytes], delimiter: str) -> Counter[int]:
    """How many lines have each number of cells."""
    separator = None if delimiter == " " else delimiter.encode()
    return Counter(len(line.split(separator)) for line in lines)


def _fit(widths: Counter[int]) -> int:
    """A line counts once if it is split, and twice if into the commonest number of cells."""
    split = [count for width, count in widths.items() if width > 1]
    return sum(split) + max(split, default=0)


def _is_inside_words(mark: bytes, lines: list[bytes]) -> bool:
    """Whether lines such as `6 a|b` make sense when they are split at their spaces.

    They do if they all start with a number, or if a word with the mark is at both ends of edges.
    """
    firsts, seconds = ({line.split()[j] for line in lines} for j in (0, 1))
    if any(word.startswith(mark) or word.endswith(mark) for word in firsts | seconds):
        return False  # the spaces only pad the mark
    return all(map(bytes.isdigit, firsts)) or any(mark in word for word in firsts & seconds)
