"""The columns that describe edges, from a table or from arrays."""

from collections.abc import Hashable, Set
from numbers import Number
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, RowError
from graphssl._utils.scalars import is_null, is_table, python_values
from graphssl._utils.tables import Column, Frame, column_of, is_numeric, plain_type, to_floats
from graphssl.graph.edge_types import unnamed_type
from graphssl.graph.networks import is_network
from graphssl.graph.tables.codes import coded

WEIGHT_RULE = "A weight must be a finite number, 0 or more."


class EdgeColumns:
    """The edges as the user holds them.

    Attributes:
        frame: Their table, or None if they are arrays.
        ends: The sources and the targets.
    """

    def __init__(self, edges: Any, source: Hashable, target: Hashable) -> None:
        if source == target:
            raise InputError(f"source and target must differ, and both are {source!r}.")
        self.frame = Frame(edges) if _is_tabular(edges) else None
        if self.frame is None:
            self.ends = list(map(column_of, _two_arrays(edges)))
        else:
            self.ends = [self.frame[source], self.frame[target]]
        if len(self.ends[1]) != len(self):
            raise InputError(f"There are {len(self):,} sources and {len(self.ends[1]):,} targets.")

    def __len__(self) -> int:
        return len(self.ends[0])

    def weights(self, weight: Any, edge_type: Any, factors: dict[Hashable, float]) -> Array | None:
        """The checked weight of each edge, or None if all are 1."""
        by_default = isinstance(weight, str) and weight == "weight"
        if by_default and (self.frame is None or self.frame.find(weight) is None):
            weight = None
        weights = None if weight is None else _checked_weights(self._column("weight", weight))
        if edge_type is None:
            return weights
        by_type = _type_weights(self._column("edge_type", edge_type), factors)
        with np.errstate(over="ignore"):  # which the check of the degrees reports
            return by_type if weights is None else weights * by_type

    def _column(self, option: str, given: Any) -> Column:
        """What an option gave: a column's name, or the values themselves."""
        if isinstance(given, str | Number):
            if self.frame is None:
                raise InputError(f"Arrays have no column {given!r}. Give {option}= an array.")
            return self.frame[given]
        column = column_of(given)
        if len(column) != len(self):
            raise InputError(f"{option}= has {len(column):,} entries for {len(self):,} edges.")
        return column


def _is_tabular(edges: Any) -> bool:
    is_series = len(getattr(edges, "shape", ())) == 1
    streams_rows = hasattr(edges, "__arrow_c_stream__") and not is_series
    return is_table(edges) or streams_rows or (isinstance(edges, dict) and not issparse(edges))


def _two_arrays(edges: Any) -> Any:
    if isinstance(edges, list | Set) and all(isinstance(edge, tuple) for edge in edges):
        if {len(edge) for edge in edges} - {2}:
            raise InputError("Each tuple must be (source, target). Give weight= an array.")
        return [edge[0] for edge in edges], [edge[1] for edge in edges]
    shape = tuple(getattr(edges, "shape", ()))
    is_pair = isinstance(edges, list | tuple) and len(edges) == 2
    if is_pair or (len(shape) == 2 and shape[0] == 2 and not issparse(edges)):
        return edges[0], edges[1]
    if is_network(edges) or issparse(edges):
        advice = "classify takes that as it is."
    elif shape[1:] == (2,):
        advice = "For an array with one row an edge, pass its transpose."
    else:
        advice = "For a file, use graphssl.files.read_graph."
    raise InputError(
        "edges must be a table, a pair of arrays or a 2 x m edge_index, not "
        f"{type(edges).__name__}{f' of shape {shape}' if shape else ''}. {advice}"
    )


def _checked_weights(column: Column) -> Array:
    if is_numeric(plain_type(column)) and not pa.types.is_dictionary(column.type):
        weights = to_floats(column)
    else:
        weights = np.array(list(map(_as_weight, python_values(column))), float)
    # A NaN anywhere makes both of these NaN, and so fails the comparisons.
    if not (weights.min(initial=0) >= 0 and weights.max(initial=0) < np.inf):
        row = int(np.argmin((weights >= 0) & (weights < np.inf)))
        (value,) = python_values(column[row : row + 1])
        fault = "has no weight" if is_null(value) else f"has the weight {value!r}"
        raise RowError(row, f"{fault}. {WEIGHT_RULE}")
    return weights


def _as_weight(value: Any) -> float:
    is_real = isinstance(value, Number) and not isinstance(value, complex)
    return float(value) if is_real else np.nan


def _type_weights(column: Column, factors: dict[Hashable, float]) -> Array:
    types = coded(column)
    kinds = types.listed()
    weights: Array = np.array([factors.get(kind, np.nan) for kind in kinds])[types.codes]
    if (unnamed := np.isnan(weights)).any():
        row = int(unnamed.argmax())
        raise RowError(row, unnamed_type(kinds[types.codes[row]], factors))
    return weights
