"""The papers' false statements, each with a counterexample."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
import quadprog

from graphssl import Multilevel, calculus, classify, coarsen, from_points, walks
from tests.properties.test_walks import q

KITE = nx.lollipop_graph(3, 2)
APART = ~np.eye(5, dtype=bool)


def spread(ratios):
    return ratios.max() / ratios.min()


def test_3_4_commute_times_are_not_proportional_to_q_of_g():
    assert (
        spread(walks.commute_times(KITE, 0.5)[APART] / q(walks.green_matrix(KITE, 0.5))[APART])
        > 1.5
    )


def test_3_5_is_the_return_time_and_not_the_commute_time():
    assert not walks.commute_times(KITE).diagonal().any()
    assert walks.return_times(KITE).tolist() == pytest.approx([5, 5, 10 / 3, 5, 10])


@pytest.mark.parametrize("alpha", [0.5, 1 - 1e-6])
def test_3_8_is_false_even_as_alpha_tends_to_1(alpha):
    C, green = (f(KITE, alpha, normalized=True) for f in (walks.commute_times, walks.green_matrix))
    assert spread(C[APART] / q(green)[APART]) > 1.5


def test_3_9_lacks_the_volume():
    returns = walks.return_times(KITE)
    printed = walks.green_matrix(KITE) / np.sqrt(np.outer(returns, returns))
    np.testing.assert_allclose(walks.green_matrix(KITE, normalized=True) / printed, 10)


def test_3_10_does_not_compare_normalised_commute_times():
    G = nx.karate_club_graph()
    by_time = walks.commute_times(G, 0.9, normalized=True)[:, [0, 26]].argmin(axis=1)
    assert (walks.evidence(G, {0: -1, 26: +1}).argmax(axis=1) != by_time).sum() > 3


def test_the_printed_null_vector_is_not_one():
    d = np.array([degree for _, degree in KITE.degree])
    assert np.linalg.norm(calculus.laplacian(KITE) @ d**-0.5) > 0.5


def test_4_9_does_not_minimise_4_8_as_printed():
    mu, y = 1.0, np.eye(5, 1)
    printed, true = (
        classify(KITE, {0: 1}, rule="consistency", alpha=a).scores for a in (1 / 2, 2 / 3)
    )
    assert calculus.cost(KITE, printed, y, mu / 2) > 1.05 * calculus.cost(KITE, true, y, mu / 2)


def test_the_printed_quadratic_program_is_singular():
    Z = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1], [1, 1]])
    constraints, bounds = np.c_[np.ones(5), np.eye(5)], np.eye(1, 6)[0]
    with pytest.raises(ValueError, match="not positive definite"):
        quadprog.solve_qp(Z @ Z.T, np.zeros(5), constraints, bounds, 1)
    assert from_points(np.vstack([[0, 0], Z]) * 1e6, k=5, weighting="lnp").weights[
        [0]
    ].sum() == pytest.approx(1)


def test_a_duplicate_need_not_get_weight_1():
    W = from_points([[0.0], [0], [-1], [1]], k=None, weighting="lnp").weights
    assert W[0, 1] == pytest.approx(1 / 3)


def test_i_minus_w_is_not_a_smoothness_matrix():
    W = from_points(
        np.random.default_rng(0).normal(size=(30, 3)), k=4, weighting="lnp"
    ).weights.toarray()
    assert np.linalg.eigvalsh(np.eye(30) - (W + W.T) / 2).min() < -0.01


def test_no_split_of_a_4_cycle_meets_the_definitions_edge_by_edge():
    W = nx.to_numpy_array(nx.cycle_graph(4))
    strong = 0.6 * W.sum(axis=0) <= W
    for rest in product([False, True], repeat=3):
        coarse = np.array([True, *rest])
        useful = strong[:, ~coarse].any(axis=1) | (np.arange(4) == 0)
        assert not (useful[coarse].all() and strong[coarse][:, ~coarse].any(axis=0).all())
    regular = nx.random_regular_graph(14, 60, seed=0)
    assert len(coarsen(regular, delta=0.2, reading="literal").graphs) == 1


def test_equation_9_s_half_is_spurious_and_it_is_only_rough():
    G = nx.grid_2d_graph(6, 6)

    def ratios(interpolation):
        eight, nine = (
            coarsen(G, levels=1, interpolation=interpolation, coarse_weights=name).graphs[1].weights
            for name in ("galerkin", "iterated")
        )
        return nine[eight.nonzero()] / eight.data

    np.testing.assert_allclose(ratios("constant"), 1)
    assert spread(ratios("smoothed")) > 1.3


def passes(G, mu, **options):
    """The exact result, and the single pass's with 1 to 4 levels."""
    solvers = [Multilevel(levels, exact=False, sweeps=0, **options) for levels in range(1, 5)]
    return [
        classify(G, {0: 0, 20: 1}, rule="laplacian", mu=mu, solver=s) for s in ["auto", *solvers]
    ]


def test_another_level_can_lower_the_euclidean_error():
    G = nx.random_labeled_tree(25, seed=13)
    exact, *rough = passes(G, 0.1, coarsening="heavy_edge", interpolation="constant")
    errors = [np.linalg.norm(result.scores - exact.scores) for result in rough]
    assert errors[3] < errors[2] - 1e-3


def test_another_level_can_raise_the_agreement():
    G = nx.connected_watts_strogatz_graph(40, 4, 0.3, seed=0)
    exact, *rough = passes(G, 3, delta=0.4, interpolation="weighted_average")
    agreements = [(result.columns == exact.columns).sum() for result in rough]
    assert agreements[2] > agreements[1]
