"""Components with no shift and no fixed row, where L alone is singular: Poisson's equation."""

import numpy as np

from graphssl._utils.arrays import Array, largest, zeros
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import TIE, TOLERANCE, Scores
from graphssl.solvers.refinement import Refiner
from graphssl.solvers.system import System

FINER = 1e-3  # ties are measured against the whole component, and so are this much narrower


def solve_singular(graph: AffinityGraph, B: Array, rows: Array, refiner: Refiner) -> Scores:
    """The solution of `L U = B` on `rows` whose degree-weighted mean is 0 in each component."""
    if graph.directed:
        raise InputError("A rule that follows edges needs a shift or fixed rows.")
    part = graph.components
    count = int(part.max()) + 1

    def total(values: Array) -> Array:
        return (np.bincount(part, values, count) if count > 1 else values.sum(keepdims=True))[part]

    def top(values: Array) -> Array:
        if count == 1:
            return np.asarray(values.max(keepdims=True)[part], like=values)
        # On the bits, which have the same order: CuPy's maximum.at rounds float64 to float32.
        tops = zeros(values, count, dtype=np.uint64)
        np.maximum.at(tops, part, abs(values).view(np.uint64))
        return tops.view(float)[part]

    for column in B.T:
        if (abs(total(column)) > 1e-9 * total(abs(column)))[rows].any():
            raise InputError("With no shift, the right side must sum to 0 in each component.")

    # Holding one node of each component at 0 gives a regular system, and a true error bound.
    number = np.cumsum(np.ones_like(graph.strengths))
    hubs = (graph.strengths == top(graph.strengths)) * number
    system = System(graph, zeros(B, len(B)), rows & (number != top(hubs)), B)
    R = B * system.inverse[:, None]
    exponent = np.frexp(top(largest(R)))[1].astype(float)
    R *= np.exp2(-exponent)[:, None]

    # Moving the mean can double the error, and halve the largest score.
    share = FINER * TOLERANCE / 4
    for U, error in refiner.passes(system, R, lambda best: share * top(best)):
        if not refiner.exact or (error <= share * top(largest(U))).all():
            break
    weights = graph.degrees / top(graph.degrees)
    weights /= total(weights)
    for column in U.T:
        column -= total(weights * column)
    return Scores(U, exponent, FINER * TIE * top(largest(U)), 2 * top(error))
