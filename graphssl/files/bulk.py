"""The long, regular part of a text file, which Arrow's own parser reads on all cores."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv


def cut(text: str, lines: int) -> tuple[str, str]:
    """A head of at least so many lines, and a rest with no quotation mark or comment, if any."""
    end = 0
    for _ in range(lines):
        if not (end := text.find("\n", end) + 1):
            return text, ""
    if end == len(text) or any(text.find(mark, end) >= 0 for mark in '"#%=\ufeff'):
        return text, ""
    return text[:end], text[end:]


def regular(text: str, delimiter: str, width: int) -> list[Any] | None:
    """The columns, if every line is a row of `width` cells that starts with a name or a number."""
    if width < 2 or not delimiter.isascii() or (delimiter == " " and _has(text, "\t\v\f")):
        return None
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.BufferReader(text.encode()),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=delimiter, quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    columns = table.columns
    if not text.isascii() or _has(text, " \t".replace(delimiter, "")):
        columns = list(map(pc.utf8_trim_whitespace, columns))
    filled = columns if delimiter == " " else columns[:1]  # two spaces are no empty cell
    if any(pc.min(pc.binary_length(column)).as_py() == 0 for column in filled):
        return None
    others = [mark for mark in ",;|" if mark != delimiter and mark in text]
    blank = any(pc.any(pc.starts_with(columns[0], mark)).as_py() for mark in others)
    return None if blank else columns


def _has(text: str, characters: str) -> bool:
    return any(character in text for character in characters)
