"""What a column holds, judged by its type, its name and its cells."""

import re
from collections.abc import Hashable
from enum import StrEnum

import numpy as np
import pyarrow as pa

from graphssl._utils.errors import InputError
from graphssl._utils.scalars import MISSING, python_values
from graphssl._utils.tables import Column, is_numeric, plain_type
from graphssl.construction.features.mixed.cells import as_days, as_numbers, as_texts

_ID = re.compile(r"(?i:(.*[ _.-])?(id|uuid)|name|node|idx|index|unnamed: 0|)|.*[a-z]I[dD]")
DISTINCT = 0.9  # of a column's cells, from which they name the rows
WORDY = 1.5  # words a cell, from which values that seldom repeat are free text
SENTENCE = 4  # words a cell, from which even values that repeat are, if there are MANY of them
MANY = 50


class Kind(StrEnum):
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    CATEGORY = "category"
    TEXT = "text"
    ID = "left out as an id"
    EMPTY = "left out as empty"


def is_id_name(name: Hashable) -> bool:
    return bool(_ID.fullmatch(str(name)))


def kind_of(name: Hashable, column: Column) -> Kind:
    kind = plain_type(column)
    is_declared = not isinstance(column, list) and pa.types.is_dictionary(column.type)
    if is_numeric(kind) and not is_declared:
        return _of_numbers(name, column)
    if pa.types.is_temporal(kind):
        return Kind.DATE if column.null_count < len(column) else Kind.EMPTY
    _check_cells(name, column)
    texts = [text for text in as_texts(column) if text is not None]
    if not texts:
        return Kind.EMPTY
    values = set(texts)
    if not is_declared and (unmarked := values - MISSING):
        # Digits alone may be codes. A decimal point, or a mark for a gap, shows a measurement.
        measured = unmarked != values or any("." in value for value in values)
        if measured and as_numbers(list(unmarked)) is not None:
            return Kind.NUMBER
        if as_days(list(unmarked)) is not None:
            return Kind.DATE
    return _of_texts(name, texts, len(values))


def _of_numbers(name: Hashable, column: Column) -> Kind:
    numbers = as_numbers(column)
    assert numbers is not None
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return Kind.EMPTY
    if pa.types.is_boolean(column.type):
        return Kind.BOOLEAN
    if is_id_name(name) and np.isfinite(numbers).all() and (numbers == np.rint(numbers)).all():
        return Kind.ID if len(np.unique(numbers)) > DISTINCT * len(numbers) else Kind.CATEGORY
    return Kind.NUMBER


def _of_texts(name: Hashable, texts: list[str], distinct: int) -> Kind:
    words = np.mean([len(text.split()) for text in texts])
    if distinct > max(DISTINCT * len(texts), 2) and (words < WORDY or is_id_name(name)):
        return Kind.ID
    seldom_repeat = 2 * distinct > len(texts)
    if (words >= WORDY and seldom_repeat) or (words >= SENTENCE and distinct > MANY):
        return Kind.TEXT
    return Kind.CATEGORY


def _check_cells(name: Hashable, column: Column) -> None:
    if not isinstance(column, list) and not pa.types.is_nested(column.type):
        return
    for cell in python_values(column):
        listed = isinstance(cell, list | tuple | set | frozenset | np.ndarray)
        if isinstance(cell, dict) or (listed and not all(isinstance(word, str) for word in cell)):
            raise InputError(
                f"The column {name!r} holds {cell!r:.60}. Give each number a column of its own."
            )
