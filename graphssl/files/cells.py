"""From text to rows of cells."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl.files.arrow import strings, to_numpy
from graphssl.files.source import Source

DELIMITERS = "\t", ";", ",", "|", " "  # of two that fit equally, the later is likelier in a name
SAMPLE = 300  # lines
# "#python" may be a name, so here a comment needs a space or a second mark. `Table` sees the rest.
IGNORED = r'^[\s,;|]*$|^\s*(""\s*[,;|]?\s*)+$|^\s*[#%]([\s#%=-]|$)|^sep=.$'


@dataclass
class Cells:
    """Rows of any length. Row i has `values[starts[i]:starts[i + 1]]`, and is on `lines[i]`."""

    values: Any
    starts: Array
    lines: Array
    delimiter: str
    quoted: set[int]  # the lines that begin with a quotation mark

    def row(self, i: int) -> list[str]:
        """Without the empty cells at its end."""
        cells: list[str] = self.values[self.starts[i] : self.starts[i + 1]].to_pylist()
        while cells and not cells[-1]:
            cells.pop()
        return cells


def split(source: Source, text: str) -> Cells:
    delimiter = source.dialect.delimiter or _delimiter(text)
    if len(delimiter) != 1:
        raise source.error(f"the delimiter must be one character, not {delimiter!r}.")
    if re.search(r'(?m)^(?![#%] ).*"', text) if '"' in text else False:
        return _quoted(source, text, delimiter)
    if " # " in text:
        text = re.sub(r" +# .*", "", text)
    lines = pc.split_pattern(strings([text]), "\n").flatten()
    kept = pc.invert(pc.match_substring_regex(lines, IGNORED))
    lines = lines.filter(kept)
    if delimiter == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, delimiter)
    values = rows.flatten()
    if not text.isascii() or (delimiter != " " and any(c in text for c in " \t" if c != delimiter)):
        values = pc.utf8_trim_whitespace(values)
    return Cells(
        values, to_numpy(rows.offsets), np.flatnonzero(to_numpy(kept)) + 1, delimiter, set()
    )


def _quoted(source: Source, text: str, delimiter: str) -> Cells:
    """The slower way, for a file in which quotation marks may hide delimiters and line ends."""
    values: list[str] = []
    lines: list[int] = []
    starts, quoted = [0], set()
    ignored = re.compile(IGNORED).search
    padding = re.compile(rf'(?<=[^"\s{re.escape(delimiter)}]") +(?={re.escape(delimiter)}|$)').sub

    def feed() -> Any:
        for number, line in enumerate(text.split("\n"), 1):
            if len(lines) < len(starts):  # not inside a cell
                if ignored(line):
                    continue
                lines.append(number)
                if line.lstrip().startswith('"'):
                    quoted.add(number)
            line = line.replace("\t", " ").strip() if delimiter == " " else line
            yield padding("", line) + "\n"

    try:
        for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
            values += row
            starts.append(len(values))
    except csv.Error as error:
        raise source.error(f"a quotation mark is out of place ({error}).", lines[-1]) from None
    trimmed = pc.utf8_trim_whitespace(strings(values))
    return Cells(trimmed, np.array(starts), np.array(lines), delimiter, quoted)


def _delimiter(text: str) -> str:
    """The one that gives the most lines the same number of cells."""
    head = re.sub(r'"[^"]*"', "x", text[: 2**22])
    found = (match[0] for match in re.finditer(r"[^\n]+", head))
    lines = list(islice((line for line in found if not re.search(IGNORED, line)), SAMPLE))

    def width(line: str, delimiter: str) -> int:
        return len(line.split(None if delimiter == " " else delimiter))

    def fit(delimiter: str) -> float:
        widths = Counter(width(line, delimiter) for line in lines)
        split_lines = len(lines) - widths.pop(1, 0)
        # Names hold spaces far more often than a title or a broken line lacks the delimiter.
        return (split_lines + max(widths.values(), default=0)) * (0.6 if delimiter == " " else 1)

    best = max(DELIMITERS, key=fit)
    decimals = all(not re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
    if best == "," and decimals and lines and min(width(line, " ") for line in lines) >= 3:
        return " "
    return best if fit(best) else ","
