"""From records as people write them to those that Arrow's parser expects."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.tables import from_numpy, to_numpy
from graphssl.files.layout import Layout
from graphssl.files.records import QUOTED, matches, patterns, scalar
from graphssl.files.source import Source


def unpadded(records: Any, data: bytes, delimiter: str) -> Any:
    """With one space for a run of them, and with none before a quoted cell."""
    pad, cell, _ = patterns(delimiter)
    if delimiter == " " and b'"' in data:
        spaced = pc.replace_substring_regex(records, f"{pad}({cell}){pad}", r"\1 ")
        return pc.utf8_rtrim(spaced, " ")
    if delimiter == " ":
        if b"#" in data:
            records = pc.replace_substring_regex(records, r"\s#\s.*", "")
        words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(records))
        return pc.binary_join(words.cast(pa.list_(pa.large_string())), scalar(" "))
    if b' "' in data or (b'\t"' in data and delimiter != "\t"):
        ended = f"{pad}({cell}(?:{re.escape(delimiter)}|$))"
        return pc.replace_substring_regex(records, ended, r"\1")
    return records


def evened(source: Source, records: Any, lines: Array, layout: Layout) -> tuple[Any, int]:
    """Records of one width, and that width. Long ones may only have empty cells to spare."""
    delimiter, width = str(layout.delimiter), layout.width
    if width > 2 and delimiter != " ":
        alone = ~matches(records, re.escape(delimiter))  # a footer, or a row with another delimiter
        if alone.any():
            line = int(lines[alone.argmax()])
            raise source.error(f"there is one cell here, and {width} in other rows.", line)
    records = pc.utf8_rtrim(records, f"{delimiter} \t")
    unquoted = pc.replace_substring_regex(records, rf"(^|{re.escape(delimiter)}){QUOTED}", r"\1")
    counts = 1 + to_numpy(pc.count_substring(unquoted, delimiter))
    if not layout.names:  # the first weight or label may lie below the sample
        width = max(width, min(int(counts.max()), 3))
    if (long := counts > width).any():
        raise source.error(
            f"there are {counts[long.argmax()]} cells here, and {layout.width} in "
            f"{'the header' if layout.names else 'most rows'}. Put quotation marks around a name "
            f"or a number that holds {delimiter!r}, or give --delimiter.",
            int(lines[long.argmax()]),
        )
    padding = pc.binary_repeat(scalar(delimiter), from_numpy(width - counts))
    return pc.binary_join_element_wise(records, padding, scalar("")), width
