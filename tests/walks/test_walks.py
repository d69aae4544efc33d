import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from benchmarks import inputs
from graphssl import InputError, SolverError, calculus, classify, from_points, walks

KARATE = nx.karate_club_graph()


def test_simulated_walks_take_the_expected_time():
    G, rng = nx.lollipop_graph(4, 3), np.random.default_rng(0)
    steps = walks.transition_matrix(G, 0.7).toarray().cumsum(axis=1)

    def simulate(start, goal, walkers=20_000):
        here, total = np.full(walkers, start), 0
        while len(here):
            total += len(here)
            here = (rng.random(len(here))[:, None] > steps[here]).sum(axis=1)
            here = here[here != goal]
        return total / walkers

    H, there, back = walks.hitting_times(G, 0.7), simulate(0, 6), simulate(6, 0)
    assert [there, back] == pytest.approx([H[0, 6], H[6, 0]], rel=0.03)
    assert there + back == pytest.approx(walks.commute_times(G, 0.7)[0, 6], rel=0.03)
    assert simulate(3, 3) == pytest.approx(walks.return_times(G)[3], rel=0.05)


def test_commute_times_are_networkx_s_resistances_times_the_volume():
    resistance = nx.resistance_distance(KARATE, weight="weight", invert_weight=False)
    expected = [[resistance[u][v] * 2 * KARATE.size("weight") for v in KARATE] for u in KARATE]
    np.testing.assert_allclose(walks.commute_times(KARATE), expected, atol=1e-8)


def test_a_disconnected_graph():
    G, inf = nx.Graph([("a", "b"), ("c", "d", {"weight": 9})]), np.inf
    G.add_node("e")
    for options in {}, {"nodes": list(G)}:
        C = walks.commute_times(G, **options)
        np.testing.assert_allclose(C[[0, 4]], [[0, 2, inf, inf, inf], [inf, inf, inf, inf, 0]])
    assert walks.return_times(G).tolist() == [2, 2, 2, 2, 1]


def test_many_chosen_nodes_of_a_larger_graph():
    W, _ = inputs.mesh(1500, 2)
    nodes = list(range(0, 1500, 31))
    for function in walks.hitting_times, walks.commute_times:
        np.testing.assert_allclose(
            function(W, nodes=nodes), function(W)[np.ix_(nodes, nodes)], rtol=1e-6
        )


def test_a_huge_graph_is_refused_whole_but_answers_for_a_pair():
    n = 300_000
    path = sparse.eye_array(n, k=1, format="csr")
    for function in walks.commute_times, walks.hitting_times, walks.green_matrix:
        with pytest.raises(InputError, match=r"300,000 nodes would need.*nodes= or pairs="):
            function(path)
    assert walks.commute_times(path, pairs=[(5, 1005)]) == pytest.approx([2 * (n - 1) * 1000])


def test_a_dense_inverse_that_would_lose_its_digits_raises():
    G = nx.barbell_graph(3, 0)
    G[2][3]["weight"] = 1e-13
    with pytest.raises(SolverError, match="nodes= or pairs="):
        walks.commute_times(G)
    assert walks.commute_times(G, pairs=[(2, 3)]) == pytest.approx([12e13])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0}, "alpha must be"),
        ({"nodes": [99]}, "chosen node 99"),
        ({"nodes": 5}, "collection of nodes"),
        ({"pairs": (0, 1)}, r"\[\(u, v\)\]"),
        ({"pairs": [(0, 1)], "nodes": [0]}, "only one"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        walks.commute_times(KARATE, **options)


def test_a_function_may_be_given_by_node():
    G, f = nx.path_graph("abc"), {"c": 4, "a": 0, "b": 1}
    for form in f, pd.Series(f), [0, 1, 4], pd.DataFrame({"f": f}):
        assert calculus.smoothness(G, form, normalized=False) == pytest.approx(10)
    for bad, message in ({"a": 1}, "at node 'b'"), ([1, 2], "for 3 nodes"), ([0, np.nan, 0], "'b'"):
        with pytest.raises(InputError, match=message):
            calculus.smoothness(G, bad)


def test_the_toy_problem_of_section_5():
    """The recipe was found by search; each variant does well on it when it is retuned alone."""
    rings = [radius * np.exp(2j * np.pi * np.arange(n) / n) for radius, n in ((2, 60), (3.2, 20))]
    X = np.concatenate(rings).view(float).reshape(-1, 2)
    noisy = [X + np.random.default_rng(seed).normal(scale=0.03, size=X.shape) for seed in range(10)]
    graphs = [from_points(X, None, weighting="gaussian", sigma=0.25) for X in noisy]
    for options, expected in [
        ({"rule": "consistency", "alpha": 0.99}, 1.0),
        ({"rule": "commute", "alpha": 0.99}, 0.64),
        ({"rule": "laplacian", "mu": 1 / 99}, 0.82),
        ({"rule": "consistency", "alpha": 0.99, "diagonal": 1}, 0.82),
        ({"rule": "consistency", "alpha": 0.99, "fit": "labelled"}, 0.80),
    ]:
        found = [classify(graph, {0: 0, 60: 1}, **options).columns for graph in graphs]
        accuracy = np.mean(np.equal(found, np.arange(80) >= 60))
        assert round(accuracy, 2) == expected


@pytest.mark.parametrize("weights", [(1, 1e-13, 1e-15), (1e6, 1e-6, 1e-6)])
def test_a_leaf_hits_its_neighbour_in_one_step_however_small_the_degrees(weights):
    G = nx.Graph((i, i + 1, {"weight": weight}) for i, weight in enumerate(weights))
    assert walks.hitting_times(G)[3, 2] == pytest.approx(1)
    assert walks.hitting_times(G, pairs=[(3, 2), (0, 1)]) == pytest.approx([1, 1])


def test_hitting_times_beyond_float64_raise():
    G = nx.Graph((i, i + 1, {"weight": weight}) for i, weight in enumerate([1, 1e-20, 1e-26]))
    with pytest.raises(SolverError, match="float64"):
        walks.hitting_times(G)
