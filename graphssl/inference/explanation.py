"""Which labels a node's class rests on, and which labels the others speak against."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array, on_host, zeros
from graphssl._utils.progress import Progress
from graphssl.inference.problem import Problem
from graphssl.labels.decision import probabilities
from graphssl.solvers.solve import Posed, Solve

FOLDS = 8
DEAD = 1e-9  # the part of a walk that is left when it is no longer followed


class Contribution(NamedTuple):
    node: Hashable
    label: Any
    share: float  # of all that the labelled nodes send to the node that is explained


class Contradiction(NamedTuple):
    node: Hashable
    label: Any
    predicted: Any  # with its label hidden
    probability: float  # of its own label, with that hidden


def contributions(problem: Problem, posed: Posed | None, row: int) -> Array:
    """What each labelled node sends to one node, in the system that the rule solved.

    The solution is linear in the labels, so one solve from the node gives all of them. If the rule
    solved nothing, or its labels cancel as Poisson's do, a long walk stands in.
    """
    graph, seeds = problem.graph, problem.seeds
    start = zeros(seeds.rows, len(graph), 1)
    start[row] = 1
    if posed is None or not (posed.shift.any() or posed.fixed.any()):
        posed = Posed(seeds.labelled * 1.0, graph.walk_shift(0.99), ~(seeds.labelled | True))
    if posed.fixed[row] or not graph.reach(seeds.labelled)[row]:
        return np.where(seeds.rows == row, 1.0, 0.0)
    if graph.directed:
        sent = _absorbed(problem, posed, start[:, 0])
    else:
        with Progress("explaining") as progress:
            U = Solve(graph, problem.method.solver, progress)(
                start, shift=posed.shift, fixed=posed.fixed
            )
        # Only the labelled nodes and their neighbours matter, and all may be far away.
        near = seeds.labelled | (graph.weights @ (posed.fixed * 1.0) > 0)
        near &= U.rows[:, 0] > 0
        top = U.exponent[near].max() if near.any() else 0
        z = U.rows[:, 0] * np.exp2(np.minimum(U.exponent - top, 0))
        sent = np.where(posed.fixed, graph.weights @ z, z)
    return np.asarray((sent * posed.sizes)[seeds.rows], like=sent)


def _absorbed(problem: Problem, posed: Posed, walk: Array) -> Array:
    """The same for one-way edges, by following a walk from the node until it has died out."""
    graph, total = problem.graph, 0 * walk
    diagonal = np.where(posed.fixed, 1, graph.strengths + posed.shift)
    live = graph.reach(problem.seeds.labelled)
    while (walk := walk * live).sum() > DEAD * (total * diagonal)[problem.seeds.rows].sum():
        total += walk / diagonal
        walk = graph.weights.T @ (walk * ~posed.fixed / diagonal)
    return total


def contradictions(problem: Problem, sharpness: float) -> list[Contradiction]:
    found, classes, nodes = [], problem.seeds.classes, problem.graph.nodes
    for hidden, answer in problem.held_out(FOLDS):
        P = probabilities(answer.scores, answer.seeds, sharpness)
        columns = answer.columns[hidden.rows], P[hidden.rows, hidden.columns]
        table = (on_host(a).tolist() for a in (hidden.rows, hidden.columns, *columns))
        found += [
            Contradiction(nodes[row], classes[given], classes[predicted], probability)
            for row, given, predicted, probability in zip(*table, strict=True)
            if predicted not in (given, -1)
        ]
    return sorted(found, key=lambda contradiction: contradiction.probability)
