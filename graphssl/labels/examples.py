"""The positives, the negatives and the candidates, from the forms in which users give them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.scalars import is_table, python_values
from graphssl.labels.forms import IGNORE_THEM, check_unknown, entries
from graphssl.labels.nodes import find_rows, unknown_nodes
from graphssl.labels.values import hashable
from graphssl.labels.weights import checked_weights


class Examples(NamedTuple):
    """Distinct rows, each with a weight. `ignored` counts names that are not in the graph."""

    rows: Array
    weights: Array
    ignored: int = 0

    def only(self, kept: Array) -> Examples:
        return Examples(self.rows[kept], self.weights[kept])


def read_examples(given: Any, nodes: Sequence[Hashable], role: str, unknown: str) -> Examples:
    """From some nodes, a mapping from node to weight, or a mask. `role` is as in "positive"."""
    check_unknown(unknown)
    weight_of = {} if given is None else _weights_by_node(given, nodes, role, unknown)
    names = list(weight_of)
    weights = checked_weights(list(weight_of.values()), names)
    rows = find_rows(names, nodes)
    known = rows >= 0
    # Names that all miss are of the wrong kind, but to lose the negatives leaves a ranking.
    usable = known.any() or role == "negative"
    if not known.all() and not (unknown == "ignore" and usable):
        strangers = [name for name, row in zip(names, rows.tolist(), strict=True) if row < 0]
        advice = IGNORE_THEM if usable else f" No {role} node is in it."
        raise InputError(unknown_nodes(strangers, nodes, role) + advice)
    return Examples(rows[known], weights[known], int((~known).sum()))


def _weights_by_node(
    given: Any, nodes: Sequence[Hashable], role: str, unknown: str
) -> Mapping[Hashable, Any]:
    if isinstance(given, str) or is_table(given) or not isinstance(given, Iterable):
        raise InputError(
            f"The {role}s must be a list of nodes, such as ['ann'], not a {type(given).__name__}."
        )
    values = python_values(given.values() if isinstance(given, Mapping) else given)
    kinds = set(map(type, values))
    if kinds and kinds <= {bool, np.bool_}:  # True would otherwise be taken for the node 1
        rows, marks, _ = entries(given, nodes, None, {False}, unknown)
        return {nodes[row]: 1 for row, marked in zip(rows.tolist(), marks, strict=True) if marked}
    if isinstance(given, Mapping):
        return dict(zip(python_values(given.keys()), values, strict=True))
    if kinds == {float} and hasattr(type(given), "iloc"):
        raise InputError(
            f"The {role}s are a Series of floats. Pass its to_dict() if they are weights by node, "
            "or its tolist() if they are nodes."
        )
    if not all(map(hashable, values)):
        raise InputError(f"The {role}s must be a flat list of nodes.")
    return dict.fromkeys(values, 1)


def check_examples(positives: Examples, negatives: Examples, nodes: Sequence[Hashable]) -> None:
    if not len(positives.rows):
        raise InputError("There are no positives. Give at least one node of the kind to find.")
    if len(both := np.intersect1d(positives.rows, negatives.rows)):
        raise InputError(f"Node {nodes[int(both[0])]!r} is among both positives and negatives.")


def candidate_mask(candidates: Any, nodes: Sequence[Hashable], unknown: str) -> Array:
    """A new mask of these nodes, or of all the nodes if `candidates` is None."""
    mask = np.full(len(nodes), candidates is None)
    if candidates is not None:
        mask[read_examples(candidates, nodes, "candidate", unknown).rows] = True
    return mask
