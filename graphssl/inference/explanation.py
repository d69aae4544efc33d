"""Which labels a node's class rests on, and which labels the others speak against."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array, on_host, zeros
from graphssl._utils.options import check_count
from graphssl.graph.reweighting import with_weights
from graphssl.inference.calibration import probabilities
from graphssl.inference.problem import Problem
from graphssl.labels.nodes import rows_of
from graphssl.solvers.log import SolvedSystem
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace

FOLDS = 8
LONG_WALK = 0.99  # the alpha of the walk that stands in for a rule that no one system explains


class Contribution(NamedTuple):
    node: Hashable
    label: Any
    share: float  # of all that the labelled nodes send to the node that is explained


class Contradiction(NamedTuple):
    node: Hashable
    label: Any
    predicted: Any  # with its label hidden
    probability: float  # of its own label, with that hidden


def contributions(
    problem: Problem, system: SolvedSystem | None, node: Hashable, count: int
) -> list[Contribution]:
    """The labelled nodes that send the most to one node, in the system that the rule solved."""
    check_count("count", count, 1)
    nodes, seeds = problem.graph.nodes, problem.seeds
    (row,) = rows_of([node], nodes, "explained")
    # A rule may have solved nothing, or its labels may cancel, as they do in Poisson's equation.
    if system is None or not (system.shift.any() or system.fixed.any()):
        nobody = np.zeros_like(seeds.labelled)
        system = SolvedSystem(
            seeds.labelled * 1.0, problem.graph.walk_shift(LONG_WALK), nobody, None
        )
    sent = on_host(_sent_to(int(row), problem, system))
    rows, columns = on_host(seeds.rows), on_host(seeds.columns)
    return [
        Contribution(nodes[rows[k]], seeds.classes[columns[k]], float(sent[k] / sent.sum()))
        for k in np.argsort(-sent, kind="stable")[:count]
        if sent[k] > 0
    ]


def _sent_to(row: int, problem: Problem, system: SolvedSystem) -> Array:
    """What each labelled node sends to one row, but for a common factor.

    The solution is linear in the labels, so that is one row of the system's inverse. One solve
    with the transpose gives all of it.
    """
    seeds, pushes = problem.seeds, problem.settings.pushes
    graph = problem.graph if system.weights is None else with_weights(problem.graph, system.weights)
    reached = graph.reach_forward(seeds.labelled) if pushes else graph.reach(seeds.labelled)
    if system.fixed[row] or not reached[row]:
        return np.where(seeds.rows == row, 1.0, 0.0)

    unit = zeros(seeds.rows, len(graph), 1)
    unit[row] = 1
    workspace = Workspace(graph, problem.settings.solver, transposed=not pushes)
    with solving(workspace, "explaining") as solve:
        influence = solve(unit, shift=system.shift, fixed=system.fixed | ~reached)

    # A fixed label acts through its neighbours. Only they and the labelled nodes matter, and all of
    # them may be so far away that they need a scale of their own.
    incoming = graph.weights.T if pushes else graph.weights
    matters = seeds.labelled | (incoming @ (system.fixed * 1.0) > 0)
    matters &= influence.rows[:, 0] > 0
    exponent = influence.exponent[matters].max() if matters.any() else 0
    z = influence.rows[:, 0] * np.exp2(np.minimum(influence.exponent - exponent, 0))
    sent: Array = np.where(system.fixed, incoming.T @ z, z) * system.source_sizes
    return np.take(sent, seeds.rows)


def contradictions(problem: Problem, sharpness: float) -> list[Contradiction]:
    nodes, classes = problem.graph.nodes, problem.seeds.classes
    found = []
    for hidden, answer in problem.held_out(FOLDS):
        P = probabilities(answer, sharpness)
        table = (
            hidden.rows,
            hidden.columns,
            answer.columns[hidden.rows],
            P[hidden.rows, hidden.columns],
        )
        for row, given, predicted, probability in zip(*(a.tolist() for a in table), strict=True):
            if predicted not in (given, -1):
                found.append(
                    Contradiction(nodes[row], classes[given], classes[predicted], probability)
                )
    return sorted(found, key=lambda contradiction: contradiction.probability)
