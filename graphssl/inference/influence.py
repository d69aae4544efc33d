"""How much each labelled node has to do with one other node."""

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array, on_host, zeros
from graphssl.construction.features.matrix import squared_norms
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.graph.reweighting import with_weights
from graphssl.inference.problem import Problem
from graphssl.solvers.log import SolvedSystem
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace

ALPHA = 0.9  # the chance that the walk goes on
STEEPNESS = 2.0  # likeness falls by e to this power, for each standard deviation of the distances


def by_walk(row: int, problem: Problem) -> Array:
    """How near a walk from the node comes to each label, but for a common factor."""
    labelled = problem.seeds.labelled
    walk = SolvedSystem(
        labelled * 1.0, problem.graph.walk_shift(ALPHA), np.zeros_like(labelled), None
    )
    return np.asarray(on_host(sent_to(row, problem, walk)))


def by_features(row: int, features: NodeFeatures, labelled: Array) -> Array:
    """How like the node's features each label's are, but for a common factor."""
    X, own = features.scaled[labelled], features.scaled[[row]]
    own = (own.toarray() if issparse(own) else own)[0]
    squares = squared_norms(X) - 2 * (X @ own) + own @ own
    distances = np.sqrt(np.maximum(squares, 0), dtype=float)
    excess = (distances - distances.min()) / (distances.std() or 1)
    return np.asarray(np.exp(-STEEPNESS * excess) * features.described[labelled])


def sent_to(row: int, problem: Problem, system: SolvedSystem) -> Array:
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
