"""Text that a spreadsheet would run gets an apostrophe, which the readers take off again."""

import re

NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_formula = re.compile(rf"(?!{NUMBER}\Z)'*( *[=+\-@]|[\t\r])").match


def escaped(text: str) -> str:
    return "'" + text if _formula(text) else text


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _formula(text[1:]) else text
