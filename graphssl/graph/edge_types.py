"""Weights for the kinds of edge."""

from collections.abc import Hashable, Mapping
from math import inf
from numbers import Real
from typing import Any

from graphssl._utils.errors import InputError, listing


def checked_type_weights(edge_type: object, type_weights: Any) -> dict[Hashable, float]:
    if type_weights is None:
        return {}
    if edge_type is None:
        raise InputError("type_weights needs edge_type=, which says where the edges' types are.")
    if not hasattr(type_weights, "items"):
        raise InputError(f"type_weights must map each type to a number, not be {type_weights!r}.")
    for kind, factor in type_weights.items():
        if not (isinstance(factor, Real) and 0 <= float(factor) < inf):
            raise InputError(
                f"type_weights gives {kind!r} the weight {factor!r}. "
                "A weight must be a finite number, 0 or more."
            )
    return {kind: float(factor) for kind, factor in type_weights.items()}


def unnamed_type(kind: object, factors: Mapping[Hashable, float]) -> str:
    """What is wrong with an edge of this type, as the end of a sentence about the edge."""
    return f"has the type {kind!r}, which type_weights does not name. It names: {listing(factors)}."
