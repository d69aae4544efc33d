"""p-Laplace learning, by Newton's method as in Flores, Calder and Lerman (2022).

A column u is optimal just if it is harmonic under the weights `w |u_i - u_j| ** (p - 2)`. Solving
under the weights of the present u gives a new column, and Newton's step goes 1 / (p - 1) of the
way there.
"""

import numpy as np

from graphssl import (
    AffinityGraph,
    Array,
    PreparedSystem,
    Seeds,
    Solve,
    SolverError,
    check_between,
    claims,
)

TOLERANCE = 1e-4  # between a column and the harmonic one under its weights; a solve's is 2e-5
LEAST_GAP = 1e-6  # across an edge. A smaller one counts as this, or its weight would be 0 or inf
LARGEST_P = 40  # beyond it, the weights of such gaps underflow
LARGEST_FIRST_P = 5
MOST_STEPS = 500


@claims("nonnegative", "maximum_principle", "scale_invariant", "class_symmetric", linear=False)
def p_laplace(graph: AffinityGraph, seeds: Seeds, solve: Solve, *, p: float = 3.0) -> Array:
    """Each column minimises the sum of w |u_i - u_j| ** p, with the labelled nodes fixed.

    p = 2 is the harmonic rule. A larger p keeps a few labels from ending up as lone spikes.
    """
    check_between("p", p, 1, LARGEST_P)
    # Only differences matter, so 1 is added to every value. The solver, whose accuracy is relative,
    # then spends no work on the digits of scores near 0.
    boundary = (seeds.Y + 1) * seeds.labelled[:, None]
    system = solve.prepare(fixed=seeds.labelled)
    U = system.solve(boundary).values
    for power in _powers_up_to(p) if graph.weights.nnz else ():
        energy = Energy(graph, power)
        try:
            for j in range(U.shape[1]):
                _minimise(energy, system, boundary[:, j : j + 1], U[:, j])
        except SolverError as error:
            raise SolverError(
                f"p_laplace cannot meet its optimality condition at p={p:g}. Take p nearer 2, and "
                "a solver that is exact."
            ) from error
    solve.finish(converged=True)
    # A row of zeros would mean that no label reaches the node, so the least score is not quite 0.
    scores: Array = np.clip(U - 1, 1e-300, 1)
    scores *= (seeds.shares > 0) & graph.reach(seeds.labelled)[:, None]
    return scores


def _powers_up_to(p: float) -> list[float]:
    """At a large p Newton's method needs a near start, which is a smaller p's answer."""
    powers = [p]
    while powers[0] > LARGEST_FIRST_P:
        powers.insert(0, powers[0] / 2)
    return powers


class Energy:
    """The sum over the edges of `w |u_i - u_j| ** p`."""

    def __init__(self, graph: AffinityGraph, p: float) -> None:
        self._p = p
        self.tolerance = TOLERANCE * min(1, p - 1)  # under p = 2, a step is longer than its move
        source, target = (end.astype(np.intp) for end in graph.ends)
        weights = graph.weights.data / graph.component_maxima(graph.degrees)[source]
        self._both_ways = source, target, weights
        once = source < target
        self._one_way = source[once], target[once], weights[once]

    def conductances(self, u: Array) -> Array:
        """The weights under which this column is harmonic, if it is optimal."""
        source, target, weights = self._both_ways
        conductances: Array = weights * self._stiffness(u[source] - u[target])
        return np.maximum(conductances, 1e-300, out=conductances)  # since 0 would cut an edge

    def step_length(self, u: Array, move: Array) -> float:
        """Newton's, or as much shorter as it takes not to pass far beyond the least energy."""
        source, target, weights = self._one_way
        gaps = u[source] - u[target]
        changes = move[source] - move[target]
        weighted_changes = weights * changes

        def slope(length: float) -> float:
            moved = gaps + length * changes
            return float((weighted_changes * moved * self._stiffness(moved)).sum())

        length = 1 / (self._p - 1)
        descent = -slope(0)
        while descent > 0 and slope(length) > descent / 2:
            length /= 2
        return length

    def _stiffness(self, gaps: Array) -> Array:
        stiffness: Array = np.maximum(abs(gaps), LEAST_GAP) ** (self._p - 2)
        return stiffness


def _minimise(energy: Energy, system: PreparedSystem, boundary: Array, u: Array) -> None:
    """In place. Rough solves serve until Newton's steps come to a halt; exact ones confirm it."""
    exact = False
    for _ in range(MOST_STEPS):
        system = system.reweighted(energy.conductances(u))
        if exact:
            harmonic = system.solve(boundary, start=u[:, None]).values
        else:
            harmonic = system.improve(boundary, start=u[:, None])
        move = np.clip(harmonic[:, 0], 0, 2) - u  # a rough solve may overshoot the labels' values
        u += energy.step_length(u, move) * move
        if abs(move).max() <= energy.tolerance:
            if exact:
                return
            exact = True
    raise SolverError(f"Newton's method did not come to a halt in {MOST_STEPS} steps.")
