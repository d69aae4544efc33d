from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import graphssl
from benchmarks import inputs
from graphssl import InputError, Multilevel, PluginError, classify, cluster, coarsen
from graphssl.testing import graphs

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
PAIRS = list(product(graphssl.available()["coarsening"], graphssl.available()["interpolation"]))
SHAPES = {
    "star": nx.star_graph(400),
    "clique": nx.complete_graph(40),
    "isolated": nx.empty_graph(500),
    "components": nx.disjoint_union_all([nx.path_graph(1 + i % 5) for i in range(300)]),
    "loops": nx.compose(nx.cycle_graph(500), nx.Graph([(i, i) for i in range(0, 500, 3)])),
}


@pytest.mark.parametrize(("coarsening", "interpolation"), PAIRS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("every", [1, 13])
def test_degenerate_graphs(shape, every, coarsening, interpolation):
    G, pair = SHAPES[shape], {"coarsening": coarsening, "interpolation": interpolation}
    labels = {node: node % 3 for node in list(G)[::every]}
    assert set(labels) <= set(coarsen(G, labels, **pair).graphs[-1].nodes)
    for rule in "centred", "harmonic", "poisson":
        direct, exact, rough = (
            classify(G, labels, rule=rule, solver=solver, self_loops=True)
            for solver in ("direct", Multilevel(3, **pair), Multilevel(3, exact=False, **pair))
        )
        assert exact.labels == direct.labels
        assert rough.unreached == direct.unreached
        bound = rough.report.error_bound + direct.report.error_bound
        assert abs(rough.scores - direct.scores).max() <= bound
        assert not rough.report.converged


def test_a_hierarchy_prints_its_levels_and_why_it_stopped():
    lines = str(coarsen(nx.path_graph("abcdefg"), keep=["a", "g"])).splitlines()
    assert lines[0].startswith("Hierarchy: 3 graphs, complexity 1.")
    assert [line.split() for line in lines[2:4]] == [["0", "7", "6"], ["1", "4", "3"]]
    assert "few or no nodes are left" in lines[-1]
    assert "hardly shrink" in coarsen(nx.star_graph(50), coarsening="heavy_edge").stopped


def test_a_social_graph_s_hierarchy_does_not_fill_in():
    W, _ = inputs.social(5000, 4)
    assert "too many edges" in coarsen(W).stopped
    thin = coarsen(W, interpolation="constant")
    assert len(thin.graphs) > 2
    assert thin.complexity <= 3


def test_theorem_1_can_give_a_negative_weight():
    G = nx.empty_graph(5)
    G.add_weighted_edges_from([(0, 3, 1), (1, 3, 1), (2, 4, 1), (3, 4, 4)])
    hierarchy = coarsen(G, [0, 1, 2], levels=1)
    assert -hierarchy.laplacians[1][0, 1] == pytest.approx(-0.5)
    assert hierarchy.graphs[1].weights[0, 1] == 0


def test_the_literal_reading_promotes_what_it_cannot_cover():
    G = nx.cycle_graph(4)
    assert len(coarsen(G, [0], delta=0.6, reading="literal").graphs) == 1
    assert coarsen(G, [0], delta=0.5, reading="literal", levels=1).graphs[1].nodes == [0, 2]


@pytest.mark.parametrize("make", [inputs.mesh, inputs.image])
@pytest.mark.parametrize("rule", ["harmonic", "poisson"])
def test_steps_hardly_grow_and_auto_turns_to_it_on_a_large_mesh(make, rule):
    steps = []
    for n, solver in (10_000, Multilevel()), (160_000, "auto"):
        W, y = make(n, 10)
        known = inputs.only(y, inputs.draw(y, 30))
        result = classify(W, known, unlabeled=-1, rule=rule, solver=solver)
        assert result.report.solver == "multilevel conjugate gradients"
        steps.append(result.report.iterations)
        if n == 10_000:
            direct = classify(W, known, unlabeled=-1, rule=rule, solver="direct")
            np.testing.assert_array_equal(result.columns, direct.columns)
    assert steps[1] < 2 * steps[0] < 120


@pytest.mark.parametrize("source", ["mesh", "usps"])
def test_the_single_pass_agrees_at_its_defaults(rule, source, request):
    if source == "usps":
        request.getfixturevalue("data")
        X, y = inputs.real_points("usps")
        graph = graphssl.from_points(X, weighting="lnp")
    else:
        graph, y = inputs.mesh(20_000, 10)
    known, solver = inputs.only(y, inputs.draw(y, len(y) // 100)), Multilevel(exact=False)
    if rule == "lnp":
        with pytest.raises(InputError, match=r"symmetric rule.*lnp_multilevel\.py"):
            classify(graph, known, unlabeled=-1, rule=rule, solver=solver)
        return
    rough, exact = (
        classify(graph, known, unlabeled=-1, rule=rule, solver=s) for s in (solver, "auto")
    )
    assert np.mean(rough.columns == exact.columns) >= {"mesh": 0.99, "usps": 0.98}[source]


def test_a_top_level_too_large_to_factorise_is_iterated():
    W, y = inputs.social(20_000, 3)
    known = inputs.only(y, inputs.draw(y, 100))
    solvers = Multilevel(exact=False, interpolation="constant", levels=1), Multilevel(), "auto"
    rough, exact, auto = (
        classify(W, known, unlabeled=-1, rule="centred", solver=s).columns for s in solvers
    )
    assert np.mean(rough == auto) > 0.98
    np.testing.assert_array_equal(exact, auto)


@pytest.mark.parametrize("door", ["coarsen", "classify", "cluster"])
def test_a_broken_plugin_is_named_with_the_level_and_the_condition(door):
    good = graphssl.available()["interpolation"]["constant"]

    def leaky(graph, split):
        return good(graph, split) * (1 if len(graph) == 3000 else 0.5)

    G, options = nx.path_graph(3000), {"interpolation": leaky}
    call = {
        "coarsen": lambda: coarsen(G, **options),
        "classify": lambda: classify(G, {0: "a"}, rule="harmonic", solver=Multilevel(**options)),
        "cluster": lambda: cluster(G, 2, **options),
    }[door]
    with pytest.raises(PluginError, match=r"level 1.*'leaky'.*node \d+ does not sum to 1"):
        call()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"detla": 0.3}, "'detla'.*'delta', 'reading', 'truncate'"),
        ({"delta": 1}, "delta must be"),
        ({"reading": "strict"}, "'aggregate' or 'literal'"),
        ({"truncate": 0}, "truncate must be"),
        ({"levels": -1}, "levels must be"),
        ({"coarse_weights": "exact"}, "'galerkin', 'iterated'"),
        ({"keep": [99]}, "kept node 99 is not in the graph"),
        ({"keep": 3}, "collection of nodes"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        coarsen(nx.path_graph(9), **options)


@pytest.mark.parametrize(("caves", "size"), [(3, 6), (7, 90), (25, 40)])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_clusters_of_caves(caves, size, scale):
    W = nx.to_scipy_sparse_array(nx.connected_caveman_graph(caves, size)) * float(scale)
    assert cluster(W, caves).columns.tolist() == np.repeat(range(caves), size).tolist()


def test_clusters_of_points_and_of_a_graph_that_does_not_coarsen():
    X, y = inputs.blobs(20_000)
    assert (
        adjusted_rand_score(y, cluster(graphssl.from_points(X, weighting="binary"), 10).columns)
        > 0.93
    )
    W, y = inputs.social(10_000, 5)
    found = cluster(W, 5 + int((W.sum(axis=1) == 0).sum()))
    assert adjusted_rand_score(y, found.columns) > 0.95
    assert 0 <= found.confidence.min() <= found.confidence.max() <= 1


def test_components_are_clusters():
    W = sparse.block_diag([sparse.coo_array(np.ones((n, n))) for n in (2, 5, 1, 4)])
    assert cluster(W, 3).columns.tolist() == [0] * 2 + [1] * 5 + [0] + [2] * 4
    assert cluster(W, 1).columns.tolist() == [0] * 12
    assert cluster(W, 12).columns.tolist() == list(range(12))
    for k in 0, 13, 2.5:
        with pytest.raises(InputError, match="k must be"):
            cluster(W, k)


@pytest.mark.parametrize("shape", SHAPES)
def test_degenerate_graphs_are_clustered(shape):
    assert set(cluster(SHAPES[shape], 3).labels.values()) == {0, 1, 2}


def test_the_single_pass_interpolates_from_fixed_nodes():
    G, labels = nx.karate_club_graph(), {0: "a", 33: "b"}
    hierarchy = coarsen(G, labels, levels=1)
    (P,), L, top = (
        hierarchy.interpolations,
        hierarchy.laplacians[1].toarray(),
        hierarchy.graphs[1].nodes,
    )
    fixed = np.isin(top, list(labels))[:, None]
    F = np.linalg.solve(np.where(fixed, np.eye(len(top)), L), np.equal.outer(top, list(labels)))
    solver = Multilevel(1, exact=False, sweeps=0, interpolation="weighted_average")
    np.testing.assert_allclose(
        classify(G, labels, rule="harmonic", solver=solver).scores, P @ F, atol=1e-9
    )


def test_keep_may_be_a_mask_but_a_series_is_ambiguous():
    assert coarsen(nx.path_graph(9), np.arange(9) > 6).graphs[-1].nodes == [7, 8]
    with pytest.raises(InputError, match=r"\.index or its \.values"):
        coarsen(nx.path_graph(9), pd.Series([7, 8]))


def test_plugins_are_called_even_on_a_small_graph():
    with pytest.raises(InputError, match="delta must be"):
        classify(nx.path_graph(9), {0: "a"}, rule="harmonic", solver=Multilevel(delta=5))


@given(graphs(directed=False, decades=2), st.integers(1, 3))
def test_no_cluster_spans_two_components(G, more):
    k = min(nx.number_connected_components(G) + more, len(G))
    found, components = cluster(G, k).columns, graphssl.from_networkx(G).components
    assert len(set(zip(found, components, strict=True))) == len(set(found))


@pytest.mark.parametrize("levels", [0, 1, None])
def test_a_long_path_is_cut_in_the_middle_however_little_it_is_coarsened(levels):
    columns = cluster(nx.path_graph(3000), 2, levels=levels).columns
    assert (np.diff(columns) >= 0).all()
    assert abs(columns.sum() - 1500) < 30
