"""Faults that show only on a large graph, or only when the classes are renamed."""

import numpy as np
import pytest

from graphssl import claims, follows_edges
from graphssl.testing import check_rule
from tests.testing.failures import replayed_failure


def takes_thirty_steps(graph, seeds, solve):
    F = seeds.Y
    for _ in range(30):
        F = 0.9 * graph.average(F) + seeds.Y
    return F


def drops_the_scale(graph, seeds, solve, *, alpha=0.5):
    return np.asarray(solve(seeds.Y, shift=graph.walk_shift(alpha)))


@follows_edges
def steps_only_on_directed_graphs(graph, seeds, solve):
    if graph.directed:
        return takes_thirty_steps(graph, seeds, solve)
    return solve(seeds.Y, shift=graph.degrees)


def test_a_fixed_number_of_steps_is_caught_on_the_shortest_path_that_shows_it():
    failure = replayed_failure(check_rule, takes_thirty_steps, "far_nodes", examples=1)
    assert "1 of the 33 nodes" in failure.message
    assert "node 32, at distance 31" in failure.message
    assert "G = nx.path_graph(33)\nlabels = {0: 'a', 1: 'b'}\n" in failure.message


@pytest.mark.parametrize("alpha", [0.1, 0.9])
def test_scores_that_underflow_are_caught_with_a_short_message(alpha):
    failure = replayed_failure(check_rule, drops_the_scale, "far_nodes", examples=1, alpha=alpha)
    assert "Return the Scores" in failure.message
    assert len(failure.message) < 800


def test_far_nodes_are_sought_in_the_declared_direction():
    failure = replayed_failure(check_rule, steps_only_on_directed_graphs, "far_nodes", examples=1)
    assert "G = nx.path_graph(33, nx.DiGraph).reverse()" in failure.message


def favours_the_last_class(graph, seeds, solve):
    return solve(seeds.Y * (1 + np.arange(len(seeds.classes))), shift=graph.degrees)


def favours_it_too_little_to_change_a_label(graph, seeds, solve):
    return solve(seeds.Y * (1 + 1e-3 * np.arange(len(seeds.classes))), shift=graph.degrees)


def gives_ties_to_the_first_class(graph, seeds, solve):
    U = solve(seeds.Y, shift=graph.degrees)
    return np.eye(len(seeds.classes))[U.rows.round(9).argmax(axis=1)]


def samples_the_first_hundred_degrees(graph, seeds, solve):
    return solve(seeds.Y, shift=graph.degrees[:100].mean())


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (favours_the_last_class, "gets the probabilities"),
        (favours_it_too_little_to_change_a_label, "gets the probabilities"),
        (gives_ties_to_the_first_class, "gets 'a' in place of"),
        (samples_the_first_hundred_degrees, "permutation(len(G))"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_an_answer_that_depends_on_names_or_order_is_caught(rule, cause):
    failure = replayed_failure(check_rule, rule, "permutation", examples=10)
    assert cause in failure.message


def samples_the_first_thirty_labels(graph, seeds, solve):
    Y = seeds.Y
    Y[np.sort(seeds.rows)[30:]] *= 0.5
    return solve(Y, shift=graph.degrees)


def test_a_fault_that_needs_many_labels_is_caught():
    failure = replayed_failure(
        check_rule, samples_the_first_thirty_labels, "permutation", examples=1
    )
    assert "G = nx.cycle_graph(" in failure.message


def test_an_order_dependent_rule_is_excused_unless_it_claims_class_symmetry():
    @claims(order_dependent=True)
    def favours(graph, seeds, solve):
        return favours_the_last_class(graph, seeds, solve)

    check_rule(favours, examples=5)
    replayed_failure(check_rule, claims("class_symmetric")(favours), "class_symmetric", examples=5)
