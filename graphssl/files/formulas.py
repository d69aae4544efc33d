"""Text that a spreadsheet would run gets an apostrophe, which the readers take off again."""

import re
from typing import Any

import pyarrow.compute as pc

from graphssl.files.records import NUMBER

FORMULA = r"'*( *[=+\-@]|[\t\r])"
_runs = re.compile(rf"(?!{NUMBER}\Z){FORMULA}").match


def escaped(text: str) -> str:
    return "'" + text if _runs(text) else text


def unescaped(column: Any) -> Any:
    """Of an Arrow column."""
    number = pc.match_substring_regex(column, f"^'{NUMBER}$")
    return pc.if_else(number, column, pc.replace_substring_regex(column, f"^'({FORMULA})", r"\1"))
