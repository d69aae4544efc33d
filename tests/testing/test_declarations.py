"""The kit holds a rule to what its decorators say."""

import numpy as np
import pytest

from graphssl import follows_edges, pushes_along_edges, row_by_row
from graphssl.testing import check_rule
from tests.testing.failures import replayed_failure


@row_by_row
def shifts_by_the_largest_degree(graph, seeds, solve):
    return solve(seeds.Y, shift=graph.degrees.max())


@row_by_row
def weights_labels_by_their_count(graph, seeds, solve):
    return solve(seeds.Y / (1 + seeds.Y.sum(axis=0)), shift=1)


@row_by_row
def divides_by_the_class_sizes(graph, seeds, solve):
    return solve(seeds.Y / seeds.Y.sum(axis=0), shift=1)


@row_by_row
def fixes_labels_of_high_degree(graph, seeds, solve):
    return solve(seeds.Y, shift=1, fixed=seeds.labelled & (graph.degrees > graph.degrees.min()))


@row_by_row
def scales_by_the_volume(graph, seeds, solve):
    return solve(seeds.Y, shift=1) / graph.degrees.sum()


@row_by_row
def solves_twice(graph, seeds, solve):
    solve(seeds.Y, shift=2)
    return solve(seeds.Y, shift=1)


@row_by_row
def reads_the_weights(graph, seeds, solve):
    return solve(seeds.Y, shift=1 + graph.weights.sum(axis=1))


@row_by_row
def notices_the_view(graph, seeds, solve):
    return solve(seeds.Y, shift=1 if graph is seeds else 2)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (shifts_by_the_largest_degree, "given only the rows [0], it computes the shift"),
        (weights_labels_by_their_count, "it computes the right side"),
        (divides_by_the_class_sizes, "it is refused: solve needs a finite right side"),
        (fixes_labels_of_high_degree, "it computes the mask of fixed rows"),
        (scales_by_the_volume, "it computes the scores"),
        (solves_twice, "it calls solve 2 times"),
        (reads_the_weights, "uses 'weights'"),
        (notices_the_view, "run as on Dask, it computes the shift"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_rule_that_needs_other_rows_is_caught_even_by_one_example(rule, cause):
    failure = replayed_failure(check_rule, rule, "row_by_row", examples=1)
    assert cause in failure.message
    assert len(failure.G) <= 4


def test_a_rule_that_works_row_by_row_may_have_options_and_write_to_its_arrays():
    @row_by_row
    def damped(graph, seeds, solve, *, power=1.0):
        B = seeds.Y + 0.1 * seeds.shares
        solve.note(offset=0.1)
        U = solve(B, shift=0.1 * graph.degrees**power)
        B[:] = 0
        return U.map(lambda rows: np.multiply(rows, 0.5, out=rows))

    check_rule(damped, power=0.5, examples=20)


def walk(W, Y):
    """Three steps, in which each node absorbs from the columns of its row of W."""
    F = Y
    for _ in range(3):
        F = Y + W @ F
    return F


def absorbing():
    def absorbs(graph, seeds, solve):
        return walk(graph.weights, seeds.Y)

    return absorbs


def pushing():
    def pushes(graph, seeds, solve):
        return walk(graph.weights.T, seeds.Y)

    return pushes


def spreading():
    def spreads(graph, seeds, solve):
        return walk(graph.weights + graph.weights.T, seeds.Y)

    return spreads


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        (follows_edges(pushing()), "Mark it @graphssl.pushes_along_edges instead"),
        (pushes_along_edges(absorbing()), "Mark it @graphssl.follows_edges instead"),
        (follows_edges(spreading()), "Remove the decorator"),
        (pushes_along_edges(spreading()), "Remove the decorator"),
    ],
    ids=["pushes", "absorbs", "also pushes", "also absorbs"],
)
def test_a_rule_that_spreads_another_way_is_told_the_right_decorator(rule, advice):
    failure = replayed_failure(check_rule, rule, "direction", examples=5)
    assert advice in failure.message
    assert len(failure.G) == 6


@pytest.mark.parametrize("rule", [follows_edges(absorbing()), pushes_along_edges(pushing())])
def test_a_rule_that_spreads_as_it_declares_passes(rule):
    check_rule(rule, examples=10, skip=["far_nodes", "permutation"])


def test_scores_that_come_from_no_label_in_particular_have_not_spread():
    @follows_edges
    def adds_the_class_masses(graph, seeds, solve):
        F = walk(graph.weights, seeds.Y)
        return F + F.mean(axis=0)

    check_rule(adds_the_class_masses, examples=10)
