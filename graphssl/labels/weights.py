"""How sure each label is."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, on_host
from graphssl._utils.errors import InputError
from graphssl._utils.scalars import is_null
from graphssl.labels.forms import entries

LIGHTEST = 1e-6  # beside the heaviest. A lighter label counts as this, which float32 can still add


def read_weights(
    given: Any, rows: Array, nodes: Sequence[Hashable], G: Any, unknown: str
) -> Array | None:
    """For the labelled rows, from any form that labels take. A label without a weight has 1."""
    if given is None:
        return None
    try:
        weighed, values, _ = entries(given, nodes, G, unknown=unknown)
    except InputError as error:
        raise InputError(f"In label_weights: {error}") from None
    weight_of = dict(zip(on_host(weighed).tolist(), on_host(values), strict=True))
    weights = [weight_of.get(row) for row in on_host(rows).tolist()]
    if all(map(is_null, weights)) and weight_of:
        raise InputError("label_weights has no weight for any node that has a label.")
    weights = [1 if is_null(weight) else weight for weight in weights]
    return checked_weights(weights, [nodes[row] for row in on_host(rows).tolist()])


def checked_weights(weights: list[Any], names: list[Hashable]) -> Array:
    """As numbers up to 1. If some are more than 1, all are divided by the largest."""
    for weight, name in zip(weights, names, strict=True):
        if not (isinstance(weight, Real) and 0 < float(weight) < np.inf):
            raise InputError(f"Node {name!r} has the weight {weight!r}, not a number above 0.")
    array = np.array(weights, float)
    array /= array.max(initial=1)
    return array.clip(LIGHTEST)
