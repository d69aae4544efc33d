"""How a delimited file is laid out, settled once from its top. docs/cli.md lists the rules."""

import re
from dataclasses import dataclass

from graphssl._utils.errors import InputError
from graphssl.files.delimiters import choose_delimiter
from graphssl.files.headers import Rules, Top, is_time
from graphssl.files.records import (
    COMMENT,
    HINT,
    MARKED,
    Record,
    cells_of,
    is_number,
    padded,
    records,
    usual_width,
)
from graphssl.files.source import Dialect, Source
from graphssl.files.titles import TITLES, Titles

SAMPLE, SAMPLE_BYTES = 60, 2**18  # the rows that are looked at, and fewer if they are this long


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

    def column(self, j: int) -> list[str]:
        return [row[j] for row in self.sample]

    def numeric(self, j: int) -> bool:
        """Whether most of a column's cells are numbers."""
        cells = list(filter(None, self.column(j)))
        return len(list(filter(is_number, cells))) > len(cells) / 2


def settle(source: Source, data: bytes, rules: Rules) -> Layout:
    dialect = source.dialect
    delimiter = dialect.delimiter or choose_delimiter(source, data, rules)
    head = _head(data, delimiter, dialect)
    rows = [record for record in head if record.kind == "row"]
    if not rows:
        raise NoRows(source.error("it has no rows."))
    if dialect.title_lines is None:
        for title in Titles(source, data, rows).find(rules):
            title.kind = "title"
            rows.remove(title)
    header = rows.pop(0) if rules.is_header(Top(source, data, rows)) else None
    if not rows:
        raise NoRows(source.error("it has no rows below its header."))

    above = head[: head.index(rows[0])]
    remarks = [record for record in above if record.kind == "comment"]
    if header is None and dialect.header is None:
        header = _commented_header(remarks, usual_width(rows), delimiter, rules)
    if header:
        header.kind = "header"
    names = _names(header, rows) if header else None
    width = len(names) if names else usual_width(rows)

    while above and not _is_settled(above[-1], rows[0], width, delimiter, header is not None):
        above.pop()
    kinds: list[str] = []
    for record in above:
        kinds += [record.kind] * (record.last_line - len(kinds))
    start = above[-1].end if above else 0
    comments = tuple(record.text for record in remarks)
    return Layout(delimiter, names, padded(rows, width), tuple(kinds), start, comments)


def _head(data: bytes, delimiter: str, dialect: Dialect) -> list[Record]:
    """The first records, each marked with what it is as far as its own text shows."""
    comment = re.compile(MARKED if dialect.comments else COMMENT)
    head: list[Record] = []
    rows = 0
    for record in records(data, delimiter):
        head.append(record)
        is_hint = not rows and re.fullmatch(HINT, record.text)
        if is_hint or record.last_line <= (dialect.title_lines or 0):
            record.kind = "title"
        elif dialect.comments is not False and comment.match(record.text):
            record.kind = "comment"
        elif not record.cells:
            record.kind = "empty"
        else:
            rows += 1
        if rows > (TITLES if record.end > SAMPLE_BYTES else SAMPLE):
            break
    return head


def _is_settled(record: Record, row: Record, width: int, delimiter: str, headed: bool) -> bool:
    """Whether the parser may start below a record. It is left whatever could be a row."""
    if record.kind != "comment":
        return record.kind != "empty"  # a row of empty cells has a number among points
    if headed:
        return False  # it lies below the header, and so among the rows
    over_numbers = all(map(is_number, row.cells[:2])) and not any(map(is_number, record.cells))
    return delimiter == " " or len(record.cells) != width or over_numbers


def _names(header: Record, rows: list[Record]) -> list[str]:
    names = [header.cells[0].lstrip("#% "), *header.cells[1:]]
    numbered = all(row.text.startswith(f'"{k}"') for k, row in enumerate(rows, 1))
    unnamed = numbered and len(rows[0].cells) > len(names)  # R names no column of row numbers
    return ["", *names] if unnamed else names


def _commented_header(
    remarks: list[Record], width: int, delimiter: str, rules: Rules
) -> Record | None:
    """A comment that names every column, as in "# source target timestamp"."""
    for remark in reversed(remarks):
        text = remark.text.lstrip("#% \t")
        for cells in cells_of(text, delimiter), text.replace(",", " ").split():
            timed = len(cells) == 3 and is_time(cells[2]) and ":" not in text
            if len(cells) == width > 1 and (rules.known(cells) or timed):
                remark.cells = cells
                return remark
    return None
