"""Each term of the error bound, in a case where the error is nearly as large as it allows."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

from graphssl import Multilevel
from graphssl._utils.progress import Progress
from graphssl.graph.inputs import as_graph
from graphssl.labels.scores import Scores
from graphssl.solvers.far_nodes import Part
from graphssl.solvers.log import Log
from graphssl.solvers.nonnegative import Rounds
from graphssl.solvers.operator import Operator
from graphssl.solvers.refinement import Refiner
from graphssl.solvers.singular import grounded_system, solve_singular
from graphssl.solvers.solve import solving
from graphssl.solvers.solver import Solver
from graphssl.solvers.system import System
from graphssl.solvers.workspace import Workspace


@pytest.fixture
def log():
    with Progress("solving") as progress:
        yield Log(progress)


def graph_of(G):
    return as_graph(G, "weight", False)


def identity(n):
    return System(graph_of(nx.empty_graph(n)), np.ones(n), np.ones(n, bool))


def test_an_iteration_s_bound_is_on_the_sum_of_the_columns():
    """With a shift of 1 and B all ones, the solution is all ones."""
    B = np.ones((6, 5))
    with solving(Workspace(graph_of(nx.cycle_graph(6)), "iterative"), "solving") as solve:
        U = solve.prepare(shift=1.0).solve(B, start=B + 1e-7)
    errors = abs(U.values - 1).sum(axis=1)
    assert errors.min() > 4e-7  # the start was good enough to keep
    assert (errors <= U.unscaled(U.error) + 1e-14).all()


def test_a_single_pass_s_bound_is_on_the_sum_of_the_columns():
    G, B = nx.cycle_graph(32), np.zeros((32, 12))
    B[0] = 1
    solver = Multilevel(levels=3, exact=False, sweeps=1)
    with solving(Workspace(graph_of(G), solver), "solving") as solve:
        U = solve(B, shift=4.0)
    exact = np.linalg.solve(nx.laplacian_matrix(G) + 4 * np.eye(32), B)
    assert (abs(U.values - exact).sum(axis=1) <= U.unscaled(U.error)).all()


def test_what_is_lost_in_taking_back_a_poor_pass_stays_in_the_bound(log):
    system, overshoots = identity(2), iter([0.25, 0.0])

    def refine(U, R, tolerance, progress):
        X = R + next(overshoots)
        U += X
        R -= X
        return abs(R).sum(axis=1)

    method = SimpleNamespace(A=Operator(system), name="poor", uses_start=False, refine=refine)
    B = np.array([[1.0], [1e-20]])
    passes = Refiner(system, [], method).passes(B.copy(), lambda best: 1e-5 * best, log)
    next(passes)
    U, error = next(passes)
    assert U[1, 0] == 0
    assert (abs(U - B)[:, 0] <= error).all()


@pytest.mark.parametrize("last", [True, False])
def test_a_round_inherits_the_error_of_its_boundary(log, last):
    """The first round's rows are a millionth too high. The second solves exactly from them."""
    system, rounds, ones = identity(4), Rounds(1, log), np.ones((4, 1))

    def solve(U, bound):
        refiner = SimpleNamespace(passes=lambda *_: iter([(U, np.array(bound))]))
        return rounds.solve(refiner, Part(system, U, 0), system.free, pending=4)

    boundary, _, settled = solve(ones + 1e-6, [1e-6, 1e-6, 1e-6, 1.0])
    assert settled.tolist() == [True, True, True, False]
    U, error, settled = solve(boundary / 2, [0.0, 0.0, 0.0, 0.0 if last else 1.0])
    assert settled.tolist() == [True, True, True, last]
    assert (abs(U[:, 0] - 0.5) <= error + 1e-15).all()


def test_moving_the_mean_adds_the_other_rows_errors(log):
    """One row is too high and the others too low, so moving the mean raises that row further."""
    graph, rows = graph_of(nx.complete_graph(10)), np.ones(10, bool)
    system = grounded_system(graph, rows)
    B = np.zeros((10, 1))
    B[:2, 0] = 1, -1

    def passes(R, *_):
        U = 0.9 * R  # as L U = 10 U for a U of mean 0, and R is over the degree, 9
        U[:, 0] += 1e-10 * np.r_[1, -np.ones(8), 0]
        yield U, 1e-10 * system.free

    refiner = SimpleNamespace(system=system, passes=passes, effect_of=lambda r, *_: 0 * r)
    U = solve_singular(Solver(graph), refiner, B, rows, None, log)
    assert U.bound / 2 < abs(U.values - B / 10).max() <= U.bound


def test_centring_spreads_one_column_s_error_over_the_others():
    def centre(rows):
        return rows - rows.mean(axis=1, keepdims=True)

    exact, off = np.array([[4.0, 3, 2, 1]]), np.array([[0.25, 0, 0, 0]])
    U = Scores(exact + off, np.zeros(1), np.zeros(1), error=off.sum(axis=1)).map(centre)
    assert abs(U.values - centre(exact)).sum() == 0.375
    assert U.error[0] >= 0.375
