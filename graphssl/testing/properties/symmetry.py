"""A rule's answer does not depend on what the classes are called, or on the order of the nodes."""

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.inference.result import Result
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.properties.assertions import TOLERANCE, close, require_close
from graphssl.testing.running import classified, run


def class_symmetric(rule: Plugin, case: Case) -> None:
    """Renaming the classes only permutes the columns of the scores."""
    renamed = run(rule, case.renamed(case.reversed_classes))
    require_close(renamed[:, ::-1], run(rule, case), "with the classes renamed")


def permutation(rule: Plugin, case: Case) -> None:
    """Renaming the classes and shuffling the nodes only permutes the labels and probabilities."""
    names = case.reversed_classes
    shuffled = case.renamed(names).reordered(case.order)
    before = classified(rule, case)
    after = classified(rule, shuffled)
    change = f"with the classes renamed as {names} and the nodes in the other order"

    tied = _ties(before)[case.rows] | _ties(after)[shuffled.rows]
    for node in np.flatnonzero(~tied).tolist():
        expected_label = names.get(before.labels[node])
        if after.labels[node] != expected_label:
            raise AssertionError(
                f"{change}, node {node} gets {after.labels[node]!r} in place of {expected_label!r}"
            )

    expected = before.probabilities[case.rows, ::-1]
    found = after.probabilities[shuffled.rows]
    if not close(found, expected).all():
        node = int(abs(found - expected).max(axis=1).argmax())
        raise AssertionError(
            f"{change}, node {node} gets the probabilities {found[node]} in place of "
            f"{expected[node]}"
        )


def _ties(result: Result) -> Array:
    """A mask of the nodes whose class is not clearly the likeliest.

    A tie goes to the first class, and so depends on the names. Either the two probabilities are
    equal, or the first class has won with the slightly smaller one.
    """
    rows = np.arange(len(result.nodes))
    rivals = result.probabilities.copy()
    rivals[rows, result.columns] = 0
    lead = result.confidence - rivals.max(axis=1)
    return np.asarray(result.reached & (lead <= 2 * TOLERANCE))
