"""From the labels as a user gives them to classes, and a column for each labelled row."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, OneClassWarning, listing
from graphssl.labels.forms import entries
from graphssl.labels.nodes import node_attributes
from graphssl.labels.values import Unset, hashable, in_order, markers_of, missing


class NoLabels(InputError):
    """Labels were given in a form that can be read, but there are none."""


class Labels(NamedTuple):
    """As in `Seeds`. `ignored` counts the labels of nodes that are not in the graph."""

    classes: list[Hashable]
    rows: Array
    columns: Array
    soft: Array | None = None
    ignored: int = 0
    weights: Array | None = None


def read_labels(
    labels: Any,
    nodes: Sequence[Hashable],
    G: Any = None,
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
) -> Labels:
    markers = markers_of(unlabeled, labels)
    rows, given, ignored = entries(labels, nodes, G, markers, unknown)
    if isinstance(given, list) and any(issubclass(kind, Mapping) for kind in set(map(type, given))):
        return _soft_labels(rows, given, nodes, markers)._replace(ignored=ignored)
    found = _hard_labels(rows, given, nodes, markers)._replace(ignored=ignored)

    if isinstance(labels, str) and are_names(len(found.classes), len(nodes)):
        raise InputError(
            f"By the attribute {labels!r}, nearly every node has a class of its own, so it "
            f"probably holds names. Other attributes: {listing(node_attributes(G) - {labels})}."
        )
    check_minus_one(found, len(nodes), unlabeled)
    return found


def check_minus_one(labels: Labels, nodes: int, unlabeled: object) -> None:
    """-1 marks the unlabelled in scikit-learn, and is a class in the papers."""
    if len(labels.rows) == nodes and unlabeled is Unset.UNSET and -1 in set(labels.classes):
        raise InputError(
            "Every node has a label, and some are -1, which is ambiguous. Pass unlabeled=-1 "
            "if -1 marks the unlabelled nodes, or unlabeled=None if it is a class."
        )


def warn_if_one_class(labels: Labels, nodes: int) -> None:
    if len(labels.classes) == 1 and len(labels.rows) < nodes:
        message = (
            f"Every label is {labels.classes[0]!r}, so every node reached gets that class. "
            "To find the nodes that are most like the labelled ones, use graphssl.rank."
        )
        warnings.warn(message, OneClassWarning, stacklevel=3)


def one_class_allowed() -> AbstractContextManager[object]:
    """For callers of `classify` to whom one class is no mistake."""
    return warnings.catch_warnings(action="ignore", category=OneClassWarning)


def are_names(classes: int, nodes: int) -> bool:
    """Whether so many classes on so many nodes are more likely the nodes' names."""
    return classes > max(0.9 * nodes, 2)


def _hard_labels(
    rows: Array, given: Any, nodes: Sequence[Hashable], markers: set[Hashable]
) -> Labels:
    # Only the distinct values are looked at one by one, since there may be millions of labels.
    values, codes = _distinct(rows, given, nodes)
    classes = in_order([value for value in values if not missing(value, markers)])
    if not classes:
        raise NoLabels("No node has a label. Give at least one.")
    column_of = {value: column for column, value in enumerate(classes)}
    column_of_code = np.asarray([column_of.get(value, -1) for value in values], like=codes)
    columns = column_of_code[codes]
    labelled = columns >= 0
    return Labels(classes, rows[labelled], columns[labelled])


def _distinct(rows: Array, given: Any, nodes: Sequence[Hashable]) -> tuple[list[Any], Array]:
    """The distinct values, and for each row a code that says which one it has."""
    if not isinstance(given, list):
        values = np.unique(given)
        return values.tolist(), np.searchsorted(values, given)
    masked = np.ma.masked  # which cannot be hashed
    given = [None if value is masked else value for value in given]
    try:
        code_of = {value: code for code, value in enumerate(dict.fromkeys(given))}
    except TypeError:
        position = next(k for k, value in enumerate(given) if not hashable(value))
        raise _unhashable(nodes[rows[position]], given[position]) from None
    return list(code_of), np.fromiter(map(code_of.__getitem__, given), np.intp, len(given))


def _unhashable(node: Hashable, label: object) -> InputError:
    return InputError(
        f"Node {node!r} has the label {label!r}. A class must be hashable, "
        "like a string, a number or a tuple. For several labels a node, use graphssl.tag."
    )


def _soft_labels(
    rows: Array, given: list[Any], nodes: Sequence[Hashable], markers: set[Hashable]
) -> Labels:
    """Labels of which some are mappings from class to share."""
    shares: dict[int, Mapping[Hashable, Any]] = {}
    for row, label in zip(rows.tolist(), given, strict=True):
        if isinstance(label, Mapping):
            _check_shares(nodes[row], label)
            shares[row] = label
        elif label is not np.ma.masked and not hashable(label):
            raise _unhashable(nodes[row], label)
        elif not missing(label, markers):
            shares[row] = {label: 1}
    classes = in_order(list({name for label in shares.values() for name in label if label[name]}))
    soft = np.array([[label.get(name, 0) for name in classes] for label in shares.values()], float)
    soft /= soft.sum(axis=1, keepdims=True)
    return Labels(classes, np.array(list(shares)), soft.argmax(axis=1), soft)


def _check_shares(node: Hashable, label: Mapping[Hashable, Any]) -> None:
    shares = list(label.values())
    valid = all(isinstance(share, Real) and 0 <= float(share) < np.inf for share in shares)
    if not valid or not any(shares):
        raise InputError(
            f"Node {node!r} has the soft label {label!r}. Its shares must be numbers, "
            "0 or more, and not all 0."
        )
