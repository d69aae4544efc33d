"""A system is given the last one's set-up only if it is the same system."""

import networkx as nx
import numpy as np
import pytest

from graphssl import Multilevel
from graphssl.graph.inputs import as_graph
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace

N = 40
GRAPH = as_graph(nx.path_graph(N), "weight", False)
ENDS = np.isin(np.arange(N), [0, N - 1])
INNER = np.isin(np.arange(N), [0, 7, 22, N - 1])
UNEVEN = 1.0 + np.add(*GRAPH.ends) % 3
B = np.random.default_rng(0).random((N, 2))


def dense_solution(shift, fixed, weights):
    W = np.zeros((N, N))
    W[GRAPH.ends] = 1 if weights is None else weights
    A = np.diag(W.sum(axis=1) + shift) - W
    return np.linalg.solve(np.where(fixed[:, None], np.eye(N), A), B)


def solutions(solver, *systems):
    with solving(Workspace(GRAPH, solver), "solving") as solve:
        return [solve.prepare(**system).solve(B).values for system in systems]


@pytest.mark.parametrize(
    "change",
    [{"shift": 0.2}, {"fixed": INNER}, {"weights": 2 * UNEVEN}, {"weights": None}],
    ids=["shift", "fixed", "other weights", "own weights"],
)
def test_one_difference_makes_another_system(change):
    first = {"shift": 0.1, "fixed": ENDS, "weights": UNEVEN}
    systems = first, first | change, first
    for found, system in zip(solutions("direct", *systems), systems, strict=True):
        np.testing.assert_allclose(found, dense_solution(**system), rtol=1e-5)


def test_other_fixed_rows_get_a_hierarchy_that_keeps_them():
    """A single pass shows a stale hierarchy, which an exact solve would iterate away."""
    solver = Multilevel(levels=3, exact=False)
    sources = np.zeros((N, 2))
    sources[0, 0] = sources[-1, 1] = 1
    with solving(Workspace(GRAPH, solver), "solving") as solve:
        solve(sources, fixed=ENDS)
        second = solve(sources, fixed=INNER)
    with solving(Workspace(GRAPH, solver), "solving") as solve:
        alone = solve(sources, fixed=INNER)
    np.testing.assert_allclose(second.values, alone.values, atol=1e-12)
    lines = [np.interp(np.arange(N), np.flatnonzero(INNER), column) for column in sources[INNER].T]
    assert abs(second.values - np.transpose(lines)).max() <= second.bound
