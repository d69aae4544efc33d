"""How a delimited file is laid out, settled once from its top. docs/cli.md lists the rules."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from graphssl._utils.errors import InputError, listing
from graphssl.files.headers import TIME, Rules, Top, plain, shape
from graphssl.files.records import COMMENT, MARKED, Record, cells_of, is_number, records
from graphssl.files.source import Dialect, Source

DELIMITERS = "\t", ";", ",", "|", " "  # of two that fit equally, the later is likelier in a name
TITLES = 12  # rows, at most
SAMPLE, SAMPLE_BYTES = 60, 2**18


class NoRows(InputError):
    """Which is no fault in one part of a larger table."""


@dataclass(frozen=True)
class Layout:
    """All that it takes to read the rest of a file, or any part of it.

    Attributes:
        delimiter: A space stands for any run of spaces and tabs. None for Parquet.
        names: The header's cells, or None if there is none.
        sample: The first rows of data, each of the full width.
        above: What each line above the data is: "header", "title", "comment" or "empty".
        start: The first byte below those lines.
        remarks: The comments at the top.
    """

    delimiter: str | None
    names: list[str] | None
    sample: list[list[str]]
    above: tuple[str, ...] = ()
    start: int = 0
    remarks: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return len(self.sample[0])

    def numeric(self, j: int) -> bool:
        cells = [row[j] for row in self.sample if row[j]]
        return 2 * sum(1 for cell in cells if is_number(cell)) > len(cells)


def settle(source: Source, data: bytes, rules: Rules) -> Layout:
    dialect = source.dialect
    delimiter = dialect.delimiter or _delimiter(source, data, rules)
    head = _head(data, delimiter, dialect)
    rows = [record for record, kind in head if kind == "row"]
    if not rows:
        raise NoRows(source.error("it has no rows."))
    count = _title_count(source, data, rows, rules) if dialect.title_lines is None else 0
    titles, rows = rows[:count], rows[count:]
    header = _header(source, data, rows, rules)
    if not (rows := rows[1:] if header else rows):
        raise NoRows(source.error("it has no rows below its header."))
    remarks = [record for record, kind in head if kind == "comment" and record.end < rows[0].end]
    header = header or _commented_header(source, remarks, rows, delimiter, rules)
    names = _names(header, rows) if header else None
    width = len(names) if names else _width(rows)

    kinds = {record.end: kind for record, kind in head}
    kinds |= {record.end: "title" for record in titles}
    kinds |= {header.end: "header"} if header else {}
    settled = [end for end, kind in kinds.items() if kind in ("title", "header")]
    # A comment that has the cells of a row is left for the parser to weigh.
    loose = [] if header else remarks
    settled += [r.end for r in loose if delimiter == " " or not _like_row(r, rows[0], width)]
    start = max(settled, default=0)
    above: list[str] = []
    for record in (record for record, _ in head if record.end <= start):
        above += [kinds[record.end]] * (record.last_line - len(above))
    comments = tuple(record.text for record in remarks)
    return Layout(delimiter, names, _padded(rows, width), tuple(above), start, comments)


def _head(data: bytes, delimiter: str, dialect: Dialect) -> list[tuple[Record, str]]:
    """The first records, each with what it is as far as its own text shows."""
    comment = re.compile(MARKED if dialect.comments else COMMENT)
    head, rows = [], 0
    for record in records(data, delimiter):
        kind = "row" if record.cells else "empty"
        if dialect.comments is not False and comment.match(record.text):
            kind = "comment"
        if record.last_line <= (dialect.title_lines or 0) or re.fullmatch("sep=.", record.text):
            kind = "title"
        head.append((record, kind))
        rows += kind == "row"
        if rows > (TITLES if record.end > SAMPLE_BYTES else SAMPLE):
            break
    return head


def _like_row(remark: Record, row: Record, width: int) -> bool:
    words_over_numbers = all(map(is_number, row.cells[:2])) and not any(
        map(is_number, remark.cells)
    )
    return len(remark.cells) == width and not words_over_numbers


def _names(header: Record, rows: list[Record]) -> list[str]:
    names = [header.cells[0].lstrip("#% "), *header.cells[1:]]
    numbered = all(row.text.startswith(f'"{k}"') for k, row in enumerate(rows, 1))
    unnamed = numbered and len(rows[0].cells) > len(names)  # R names no column of row numbers
    return ["", *names] if unnamed else names


def _delimiter(source: Source, data: bytes, rules: Rules) -> str:
    """The one that gives the most lines the same number of cells."""
    found = (match[0] for match in re.finditer(rb"[^\r\n]*(?:\r*\n|\r|\Z)", data))
    ignored = re.compile(rf"{COMMENT}|[\s,;|]*$|sep=.\s*$".encode()).match
    head, skip = b"", source.dialect.title_lines
    for line in islice((s for s in islice(found, skip, None) if not ignored(s)), 5 * SAMPLE):
        if len(head := head + line) > 4 * SAMPLE_BYTES:
            break
    lines = re.sub(rb'"[^"]*"', b"x", head).splitlines()

    def widths(delimiter: str) -> Counter[int]:
        return Counter(len(line.split(delimiter.strip(" ").encode() or None)) for line in lines)

    def fit(delimiter: str) -> float:
        split = [count for width, count in widths(delimiter).items() if width > 1]
        # Names hold spaces far more often than a title or a broken line lacks the delimiter.
        return (sum(split) + max(split, default=0)) * (0.6 if delimiter == " " else 1)

    even = [d for d in DELIMITERS if len(widths(d)) == 1 and 1 not in widths(d)]
    for delimiter in (d for d in even if rules.known(cells_of(lines[0].decode(), d))):
        return delimiter
    best, rivals = max(DELIMITERS, key=fit), [d for d in even if not d.isspace()]
    if best in rivals and len(rivals) > 1 and not re.search(rb"\d,\d|, ", head):
        raise source.error(f"its delimiter may be any of {listing(rivals)}. Give --delimiter.")
    if best == "," and min(widths(" ")) >= 3 and not re.search(rb"(?<!\d),|,(?!\d)", head):
        return " "  # every comma is a decimal one
    return best if fit(best) else ","


def _width(rows: list[Record]) -> int:
    """That of most rows. Up to three cells, any row may fill one that the others leave empty."""
    counts = Counter(len(row.cells) for row in rows if not re.match(MARKED, row.text))
    counts = counts or Counter(len(row.cells) for row in rows)
    commonest = max(counts, key=lambda width: (counts[width], width))
    return max(width for width in counts if width <= max(commonest, 3))


def _padded(rows: list[Record], width: int) -> list[list[str]]:
    return [(row.cells + [""] * width)[:width] for row in rows]


def _recurs(name: str, data: bytes, row: Record) -> bool:
    """Whether a name is a cell again below a row. A repeated header does not count."""
    if not name:
        return False
    word = re.escape(name.replace('"', '""').encode())
    cell = re.compile(rb'%s(?<=[\s,;|"]%s)(?![^\s,;|"])' % (word, word))
    line, before = row.text.encode(), len(row.text.partition(name)[0].encode())
    found = cell.finditer(data, row.end - 1)
    return any(not data.startswith(line, m.start() - before) for m in found)


def _like_data(cells: list[str], data: bytes, row: Record, last: Record) -> bool:
    """Whether cells are like the `last` row's, are numbers, or name what comes again."""
    shapes = set(map(shape, last.cells[:2]))
    alike = set(map(shape, cells[:2])) == shapes and "0" in min(shapes)
    names = (name for name in cells[:4] if not is_number(name))
    return alike or all(map(is_number, cells[:2])) or any(_recurs(n, data, row) for n in names)


def _title_count(source: Source, data: bytes, rows: list[Record], rules: Rules) -> int:
    """A title is above a known header, or is one cell, or is words above nothing but numbers."""
    top, later = rows[: min(TITLES, len(rows) - 1)], rows[len(rows) // 2 :]
    width, count, doubtful = _width(later), 0, None

    def like_data(cells: list[str], row: Record) -> bool:
        return _like_data(cells, data, row, rows[-1])

    known = [k for k, row in enumerate(top) if rules.known(row.cells)]
    known = [k for k in known if k == 0 or not any(map(is_number, top[k].cells))]
    if known and source.dialect.header is not False:
        count = min(known, key=lambda k: len(top[k].cells) < width)  # a title may have its words
        wide = (row for row in top[:count] if len(row.cells) >= max(width, 2))
        doubtful = next((row for row in wide if like_data(row.cells, row)), None)
    else:
        numbers = all(is_number(cell) for row in later for cell in row.cells)
        gaps = any(len(row.cells) == 1 for row in later)  # as where nodes have no label
        for row in top:
            alone = len(row.cells) == 1 < width and not (gaps and row.cells != [row.text])
            misfit = len(row.cells) != width and (numbers or re.match(MARKED, row.text))
            if not (alone or misfit) or like_data(row.cells, row):
                break
            count += 1
            others = (cells_of(row.text, delimiter) for delimiter in DELIMITERS)
            if any(
                alone and 1 < len(c) <= max(width, 3) and like_data(c, row)
                for c in others
                if all(c)
            ):
                doubtful = row
    if doubtful:
        raise source.error(
            f"{doubtful.text!r} may be a title, or a row written unlike the rest. Mend the row, or "
            f"give --title-lines {rows[count - 1].last_line} (beside GRAPH, --other-title-lines).",
            doubtful.last_line,
        )
    return count


def _header(source: Source, data: bytes, rows: list[Record], rules: Rules) -> Record | None:
    first, verdict = rows[0], source.dialect.header
    if verdict is not None or rules.known(first.cells):
        return None if verdict is False else first
    row, *below = _padded(rows, max(len(first.cells), _width(rows)))
    judged = rules.judge(Top(row, below, lambda name: _recurs(name, data, first)))
    if isinstance(judged, str):
        raise source.error(judged, first.last_line)
    return first if judged else None


def _commented_header(
    source: Source, remarks: list[Record], rows: list[Record], delimiter: str, rules: Rules
) -> Record | None:
    """A comment that names every column, as in "# source target timestamp"."""
    for remark in remarks[::-1] if source.dialect.header is None else ():
        text = remark.text.lstrip("#% \t")
        for cells in cells_of(text, delimiter), text.replace(",", " ").split():
            timed = len(cells) == 3 and TIME(plain(cells[2])) and ":" not in text
            if len(cells) == _width(rows) > 1 and (rules.known(cells) or timed):
                return remark._replace(cells=cells)
    return None
