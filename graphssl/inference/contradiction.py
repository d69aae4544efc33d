"""Which labels the others speak against."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from graphssl.inference.calibration import probabilities
from graphssl.inference.problem import Problem

FOLDS = 8


class Contradiction(NamedTuple):
    node: Hashable
    label: Any
    predicted: Any  # with its label hidden
    probability: float  # of its own label, with that hidden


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
