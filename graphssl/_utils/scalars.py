"""Values from arrays and tables of any library, as Python's own."""

import sys
from typing import Any

import numpy as np

from graphssl._utils.errors import InputError

# What programs write for a missing value. As names, "Na" and "Nan" are not among them.
MISSING = {
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "NULL",
    "null",
    "None",
    r"\N",
    "?",
}


def is_null(value: Any) -> bool:
    """None, NaN, NaT, pandas.NA or a masked entry."""
    pandas = sys.modules.get("pandas")  # whoever has a pandas.NA has imported it
    if value is None or value is np.ma.masked or (pandas and value is pandas.NA):
        return True
    differs = value != value  # as only NaN and NaT do
    return isinstance(differs, bool | np.bool_) and bool(differs)


def is_blank(value: Any) -> bool:
    """A null, or a text of nothing but spaces."""
    return not value.strip() if isinstance(value, str) else is_null(value)


def is_table(thing: object) -> bool:
    """The type is asked, since a Series offers its entries as attributes, under any name."""
    return hasattr(type(thing), "columns")


def check_eager(table: object) -> None:
    if hasattr(type(table), "compute") or hasattr(type(table), "collect"):
        raise InputError("The table is lazy. Call its compute() or collect() first.")


def python_values(values: Any) -> list[Any]:
    """A list of the values of a column, an array or any other iterable."""
    for method in "tolist", "to_list":  # polars has only the second
        if hasattr(type(values), method):
            return unwrapped(getattr(values, method)())
    if hasattr(values, "to_pylist"):
        return unwrapped(values.to_pylist())
    return unwrapped(list(values))


def unwrapped(values: list[Any]) -> list[Any]:
    """With the number in place of each tensor of no dimensions, which hashes by its identity."""
    tensors = {kind for kind in set(map(type, values)) if hasattr(kind, "__dlpack__")}
    tensors.discard(type(np.ma.masked))
    if not tensors:
        return values
    return [v.item() if type(v) in tensors and v.ndim == 0 else v for v in values]
