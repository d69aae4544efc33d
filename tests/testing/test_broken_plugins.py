"""A broken plugin is caught under the right property, with a small case that repeats the fault."""

import numpy as np
import pytest
from scipy.sparse import diags_array

import graphssl
from graphssl import Split, claims, testing
from tests.testing.failures import replayed_failure

BUILT_IN = graphssl.available()
average = BUILT_IN["interpolation"]["weighted_average"]
chance = np.random.default_rng(0)


def divides_by_zero(edges):
    return 1 / edges.distance


def goes_negative(edges):
    return 1 - edges.distance


def counts_edges(edges):
    return 1.0 + np.arange(len(edges))


def guesses_without_features(edges):
    return chance.random(len(edges)) if edges.features is None else edges.weight


def clips_in_place(edges):
    edges.weight[edges.weight > 1] = 1
    return edges.weight


@claims("keeps_edges")
@claims("row_stochastic")
def forgets_to_normalise(edges):
    return edges.weight


def scales_by_the_block(edges):
    return np.exp(-edges.distance / (edges.distance.max(initial=0) or 1))


def needs_the_whole_graph(edges):
    return 1.0 + edges.adjacency.sum(axis=1)[edges.target]


def adds_loops(graph, seeds, solve):
    graph.weights.setdiag(1)
    return solve(seeds.Y, shift=0.1)


def says_nothing(graph, seeds, solve):
    return 0 * seeds.Y


def knows_three_classes(graph, seeds, solve):
    return solve(seeds.Y, shift=0.1) * np.ones(3)[: len(seeds.classes)]


@claims("scale_invariant")
def has_a_tiny_unit(graph, seeds, solve):
    return solve(seeds.Y, shift=0.1 * (graph.degrees + 1e-9))


def divides_by_the_degree(graph, seeds, solve):
    return seeds.Y / graph.strengths[:, None]


def adds_noise(graph, seeds, solve):
    return seeds.Y + chance.random(seeds.Y.shape)


def favours_early_nodes(graph, seeds, solve):
    return solve(seeds.Y, shift=1.0 + np.arange(len(graph)))


@claims("maximum_principle")
def overshoots(graph, seeds, solve):
    return solve(seeds.Y, shift=graph.degrees / 100) * graph.degrees[:, None]


@claims("scale_invariant")
def has_a_unit(graph, seeds, solve):
    return solve(seeds.Y, shift=1.0)


def drops_labelled_nodes(graph, keep):
    return ~keep | (graph.weights @ ~keep == 0)


def strands_nodes(graph, keep):
    return keep.copy()


def takes_every_other(graph, keep):
    coarse = keep | (np.arange(len(graph)) % 2 == 0)
    return coarse | (graph.weights @ coarse == 0)


def reuses_keep(graph, keep):
    keep[:] = True
    return Split(keep)


def loses_mass(graph, split):
    return diags_array(np.where(split.coarse, 1, 0.9)) @ average(graph, split)


def moves_coarse_nodes(graph, split):
    return average(graph, split)[:, ::-1]


def keeps_the_first(graph, split):
    return average(graph, split, truncate=1)


@claims("local", order_dependent=True)
def reaches_too_far(graph, split):
    return BUILT_IN["interpolation"]["smoothed"](graph, split)


@pytest.mark.parametrize(
    ("check", "plugin", "name"),
    [
        (testing.check_weighting, divides_by_zero, "contract"),
        (testing.check_weighting, goes_negative, "contract"),
        (testing.check_weighting, counts_edges, "node_order"),
        (testing.check_weighting, guesses_without_features, "determinism"),
        (testing.check_weighting, clips_in_place, "inputs_unchanged"),
        (testing.check_weighting, forgets_to_normalise, "row_stochastic"),
        (testing.check_rule, divides_by_the_degree, "contract"),
        (testing.check_weighting, scales_by_the_block, "new_points"),
        (testing.check_weighting, needs_the_whole_graph, "new_points"),
        (testing.check_rule, adds_loops, "inputs_unchanged"),
        (testing.check_rule, says_nothing, "contract"),
        (testing.check_rule, knows_three_classes, "contract"),
        (testing.check_rule, has_a_tiny_unit, "scale_invariant"),
        (testing.check_rule, adds_noise, "determinism"),
        (testing.check_rule, favours_early_nodes, "node_order"),
        (testing.check_rule, overshoots, "maximum_principle"),
        (testing.check_rule, has_a_unit, "scale_invariant"),
        (testing.check_coarsening, drops_labelled_nodes, "contract"),
        (testing.check_coarsening, strands_nodes, "contract"),
        (testing.check_coarsening, takes_every_other, "node_order"),
        (testing.check_coarsening, reuses_keep, "inputs_unchanged"),
        (testing.check_interpolation, loses_mass, "contract"),
        (testing.check_interpolation, moves_coarse_nodes, "contract"),
        (testing.check_interpolation, keeps_the_first, "node_order"),
        (testing.check_interpolation, reaches_too_far, "local"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_broken_plugin_is_caught_with_a_small_case_that_runs(check, plugin, name):
    assert len(replayed_failure(check, plugin, name).G) <= 6
