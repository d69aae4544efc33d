"""Components with no shift and no fixed row, where L alone is singular: Poisson's equation.

Grounding one node of each component, which is to hold it at 0, gives a regular system and a true
error bound. The solution is then moved so that its degree-weighted mean is 0.
"""

import numpy as np

from graphssl._utils.arrays import Array, largest, row_sums, zeros
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import TIE, TOLERANCE, Scores
from graphssl.solvers.log import Log
from graphssl.solvers.refinement import Refiner
from graphssl.solvers.solver import Solver
from graphssl.solvers.system import Stalled, System

# Ties and errors are measured against a whole component's largest score, and not a row's own. To
# make up for that, they are this much narrower.
NARROWER = 1e-3
# Moving the mean can double the error, and halve the largest score.
ERROR_SHARE = NARROWER * TOLERANCE / 4


def grounded_system(graph: AffinityGraph, rows: Array) -> System:
    """L on these rows, less the heaviest node of each component; of equal ones, the last."""
    heaviest = graph.strengths == graph.component_maxima(graph.strengths)
    numbers = graph.row_numbers + 1.0
    ground = numbers == graph.component_maxima(numbers * heaviest)
    return System(graph, zeros(graph.strengths, len(graph)), rows & ~ground)


def solve_singular(
    solver: Solver, refiner: Refiner, B: Array, rows: Array, start: Array | None, log: Log
) -> Scores:
    """The solution of `L U = B` on `rows`, by a refiner of the `grounded_system`."""
    system, graph = refiner.system, solver.graph
    imbalance = abs(graph.component_sums(B)) > 1e-9 * graph.component_sums(abs(B))
    if (imbalance.any(axis=1) & rows).any():
        raise InputError("With no shift, the right side must sum to 0 in each component.")

    # Each component gets a scale of its own.
    R = B * system.inverse_diagonal[:, None]
    _, exponent = np.frexp(graph.component_maxima(largest(R)))
    exponent = exponent.astype(float)
    unit = np.exp2(-exponent)[:, None]
    R *= unit
    if start is not None:
        with np.errstate(all="ignore"):  # a start that is far off is not used
            start = (start - graph.component_sums(start * ~system.free[:, None])) * unit

    def tolerance(best: Array) -> Array:
        return np.where(rows, ERROR_SHARE * graph.component_maxima(best), np.inf)

    if solver.exact:
        # Sources of both signs can cancel across a heavy edge. What is then left of them in the
        # rest of the graph may be no more than their rounding, which no residual shows.
        rounding = np.finfo(float).eps * row_sums(R)
        for U, error in refiner.passes(R, tolerance, log, start):
            allowed = tolerance(largest(U))
            if (error <= allowed).all():
                break
        hidden = refiner.effect_of(rounding, allowed, log)
        if (hidden > allowed * (TIE / TOLERANCE)).any():
            raise Stalled("rounding the right side could change a class")
        error = error + hidden
    else:
        U, error = solver.single_pass(system, B).solve(R, None, log)

    weights = graph.degrees / graph.component_maxima(graph.degrees)
    weights /= graph.component_sums(weights[:, None])[:, 0]
    U -= graph.component_sums(weights[:, None] * U)
    tie = NARROWER * TIE * graph.component_maxima(largest(U))
    return Scores(U, exponent, tie, 2 * graph.component_maxima(error * rows))
