"""`solve.within`: a system on some of the rows."""

import networkx as nx
import numpy as np
import pytest

import graphssl
from graphssl import InputError, Multilevel, classify, on_host
from tests.solvers.test_prepared import assert_within_its_bound, dense_solution, inside_a_rule

PATH, ENDS = nx.path_graph(12), {0: "a", 11: "b"}


def weighted_grid(directed):
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(9, 9))
    G = G.to_directed() if directed else G
    weights = np.random.default_rng(0).uniform(0.5, 2, G.number_of_edges())
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    return G


def assert_as_on_the_whole_grid(G, solver, declare=lambda rule: rule, transposed=False):
    """The middle 3 x 3 nodes are solved for, within the middle 5 x 5 in a shuffled order."""
    rng, grid = np.random.default_rng(0), np.arange(81).reshape(9, 9)
    rows, fixed = rng.permutation(grid[2:7, 2:7].ravel()), ~np.isin(range(81), grid[3:6, 3:6])
    B, shift = rng.random((81, 2)), rng.random(81)

    def work(graph, seeds, solve):
        return graph.weights, solve.within(rows)(B[rows], shift=shift[rows], fixed=fixed[rows])

    (W, U), _ = inside_a_rule(G, work, solver, declare=declare)
    assert_within_its_bound(U, dense_solution(W, B, shift, fixed, transposed)[rows])
    assert U.bound < 1e-3


def test_with_its_edge_fixed_a_part_has_the_whole_graph_s_solution(solver):
    assert_as_on_the_whole_grid(weighted_grid(directed=False), solver)


@pytest.mark.parametrize("method", ["direct", "iterative"])
@pytest.mark.parametrize("pushes", [False, True])
def test_a_part_is_solved_in_the_rule_s_direction(method, pushes):
    declare = graphssl.pushes_along_edges if pushes else graphssl.follows_edges
    assert_as_on_the_whole_grid(weighted_grid(directed=True), method, declare, pushes)


@pytest.mark.parametrize("form", [list, np.uint8, lambda rows: np.isin(range(12), rows)])
def test_edges_to_other_rows_are_dropped(form, solver):
    def work(graph, seeds, solve):
        return solve.within(form([3, 4, 9]))([[3.0], [0.0], [5.0]], shift=1)

    U, _ = inside_a_rule(PATH, work, solver)
    np.testing.assert_allclose(on_host(U.values), [[2], [1], [5]], rtol=1e-4)


def test_a_part_of_a_part_counts_from_its_own_rows():
    def work(graph, seeds, solve):
        return solve.within([9, 3, 7, 4]).within([1, 3])([[3.0], [0.0]], shift=1)

    np.testing.assert_allclose(inside_a_rule(PATH, work)[0].values, [[2], [1]])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "one or more rows"),
        (np.zeros(12, bool), "one or more rows"),
        ([True, False], "a mask of 12 booleans"),
        ([0.0, 1.0], "as their numbers"),
        ([[0, 1]], "as their numbers"),
        ([[0, 1], [2]], "as their numbers"),
        (["a"], "as their numbers"),
        (3, "as their numbers"),
        (None, "as their numbers"),
        ([-1, 0], "from 0 to 11"),
        ([0, 12], "from 0 to 11"),
        ([1, 2, 1], "only once"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(InputError, match=message):
        inside_a_rule(PATH, lambda graph, seeds, solve: solve.within(rows))


def test_a_right_side_has_the_part_s_rows():
    with pytest.raises(InputError, match="right side with 3 rows"):
        inside_a_rule(PATH, lambda graph, seeds, solve: solve.within([0, 1, 2])(seeds.Y, shift=1))


def in_a_part(graph, seeds, solve):
    part = solve.within(np.arange(len(graph)))
    U = part(seeds.Y, fixed=seeds.labelled)
    part.note(rows=len(graph))
    part.finish(converged=True)
    return U


def test_the_report_has_the_part_s_method_steps_and_notes_but_no_bound():
    report = classify(PATH, ENDS, rule=in_a_part, solver="iterative").report
    assert (report.solver, report.notes) == ("conjugate gradients", {"rows": 12})
    assert (report.error_bound, report.converged) == (None, True)
    assert report.iterations > 0


def test_an_inexact_solve_on_a_part_has_not_converged():
    single_pass = Multilevel(levels=2, exact=False)
    assert classify(PATH, ENDS, rule=in_a_part, solver=single_pass).report.converged is False


@pytest.mark.parametrize("also_whole", [False, True])
def test_a_part_s_system_explains_nothing(also_whole):
    def solves(graph, seeds, solve):
        if also_whole:
            solve(seeds.Y, fixed=seeds.labelled)
        solve.within([0, 1, 2])(seeds.Y[:3], shift=1)
        return seeds.Y + 1

    found = classify(PATH, ENDS, rule=solves).explain(3)
    assert found == classify(PATH, ENDS, rule=lambda graph, seeds, solve: seeds.Y + 1).explain(3)
