"""Theorems that a rule may claim of its scores."""

import numpy as np

from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.properties.assertions import TOLERANCE, require
from graphssl.testing.running import classified, run


def nonnegative(rule: Plugin, case: Case) -> None:
    """No score is negative."""
    F = run(rule, case)
    require(F >= 0, f"its scores are\n{F}")


def row_stochastic(rule: Plugin, case: Case) -> None:
    """The scores of each node that is reached sum to 1."""
    result = classified(rule, case)
    sums = result.scores.sum(axis=1)
    require(abs(sums - result.reached) < TOLERANCE, f"its rows sum to {sums}")


def maximum_principle(rule: Plugin, case: Case) -> None:
    """A class's score lies between its extremes over the labelled nodes and 0."""
    F = run(rule, case)
    labelled = F[list(case.labels)]
    slack = TOLERANCE * abs(F).max()
    lowest = np.minimum(labelled.min(axis=0), 0) - slack
    highest = np.maximum(labelled.max(axis=0), 0) + slack
    inside = (lowest <= F) & (highest >= F)
    require(inside, f"an unlabelled node has the most extreme score in\n{F}")
