"""Every question and option gives the host's answer when the data is on the card."""

import pickle
from importlib import import_module

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import graphssl
from graphssl import InputError, calculus, classify, from_points, on_host, walks

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")

N = 60
RANDOM = np.random.default_rng(0)
EDGES = sparse.csr_array(RANDOM.random((N, N)) * (RANDOM.random((N, N)) < 0.06))
W = EDGES + EDGES.T
APART = sparse.block_diag([W[:40, :40], W[40:, 40:]], format="csr")  # no label is in the second
LABELS = {node: "abc"[node % 3] for node in range(12)}
FEATURES = RANDOM.normal(size=(N, 4))
VALUES = np.where(np.arange(N) < 9, FEATURES[:, 0], np.nan)
NUMBERED = np.where(np.arange(N) < 9, np.arange(N) % 2, -1)

# Each takes a graph, and a function that puts an array where the graph is.
UNDER_THE_DEFAULT = {
    "features": lambda G, put: classify(G, LABELS, features=put(FEATURES)).probabilities,
    "priors": lambda G, put: classify(G, LABELS, priors=put(np.arange(1, 4))).scores,
    "soft labels": lambda G, put: classify(G, {0: {"a": 1, "b": 3}, 1: "a"}).probabilities,
    "self-loops": lambda G, put: classify(G, LABELS, self_loops=True).scores,
    "signed scores": lambda G, put: classify(G, {0: "a", 1: "b"}).signed_scores,
    "abstained": lambda G, put: classify(G, LABELS, min_confidence=0.5).abstained,
    "contradicted": lambda G, put: [label.node for label in classify(G, LABELS).contradicted()],
    "absorb": lambda G, put: classify(G, LABELS).absorb(W[:5]).probabilities,
    "pickle": lambda G, put: pickle.loads(pickle.dumps(classify(G, LABELS))).probabilities,
    "suggest": lambda G, put: graphssl.suggest(G, put(NUMBERED), 3, unlabeled=-1),
}
OTHERS = {
    "poisson": lambda G, put: classify(G, LABELS, rule="poisson", priors=[1, 2, 3]).probabilities,
    "patience": lambda G, put: classify(G, LABELS, rule="lnp", patience=3).scores,
    "diagonal": lambda G, put: classify(G, LABELS, rule="consistency", diagonal=1).scores,
    "fit": lambda G, put: classify(G, LABELS, rule="consistency", fit="labelled").scores,
    "explain commute": lambda G, put: shares(classify(G, LABELS, rule="commute")),
    "explain harmonic": lambda G, put: shares(classify(G, LABELS, rule="harmonic")),
    "regress": lambda G, put: graphssl.regress(G, put(VALUES)).array,
    "evaluate": lambda G, put: graphssl.evaluate(G, LABELS, "harmonic")["harmonic"].accuracy,
    "cluster": lambda G, put: list(graphssl.cluster(G, 8).labels.values()),
    "coarsen": lambda G, put: graphssl.coarsen(G, levels=2).graphs[-1].weights,
    "walks": lambda G, put: walks.transition_matrix(G),
    "evidence": lambda G, put: walks.evidence(G, LABELS),
    "calculus": lambda G, put: calculus.smoothness(G, FEATURES[:, 0]),
    "to_networkx": lambda G, put: list(graphssl.from_matrix(G).to_networkx().edges),
}
QUESTIONS = UNDER_THE_DEFAULT | OTHERS

POINTS = RANDOM.normal(size=(N, 6))
POINT_OPTIONS = {
    "float32": (POINTS.astype(np.float32), {}),
    "integers": (np.rint(100 * POINTS).astype(int), {"weighting": "gaussian"}),
    "column-major": (np.asfortranarray(POINTS), {}),
    "rescaled": (POINTS * [1000, 1, 1, 1, 1, 1], {"rescale": True}),
    "denoised": (POINTS, {"denoise": 3}),
    "many columns": (RANDOM.normal(size=(N, 150)), {}),
    "very many columns": (RANDOM.normal(size=(N, 3000)), {"denoise": 3}),
    "a row of zeros": (POINTS * (np.arange(N) > 0)[:, None], {"metric": "cosine"}),
    "given neighbours": (POINTS, {"neighbors": (np.arange(N)[:, None] + [1, 2, 5]) % N}),
}


@pytest.fixture
def to_card(cupy):
    csr_array = import_module("cupyx.scipy.sparse").csr_array
    return lambda A: csr_array(A) if sparse.issparse(A) else cupy.asarray(A)


def shares(result):
    return [part.share for part in result.explain(20)]


def assert_same(ours, expected, atol):
    ours, expected = (A.toarray() if sparse.issparse(A) else A for A in (on_host(ours), expected))
    assert np.size(expected)
    np.testing.assert_allclose(ours, expected, atol=atol)


@pytest.mark.parametrize("graph", [APART, EDGES], ids=["apart", "directed"])
@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question_about_a_graph(to_card, name, graph):
    ask = QUESTIONS[name]
    # The default rule is held to 0.01 between any two solvers.
    atol = 0.01 if name in UNDER_THE_DEFAULT else 1e-4
    assert_same(ask(to_card(graph), to_card), ask(graph, lambda A: A), atol)


def test_tags(to_card):
    tags = {0: {"a"}, 1: {"a", "b"}, 2: set()}
    ours, expected = (graphssl.tag(G, tags) for G in (to_card(APART), APART))
    assert ours.labels == expected.labels
    assert_same(ours.probabilities, expected.probabilities, atol=0.01)


def test_a_result_is_drawn_as_the_host_s(to_card):
    drawn = []
    for G in to_card(APART), APART:
        ax = graphssl.plot.result(classify(G, LABELS, rule="harmonic"), ax=Figure().gca())
        drawn.append([dots.get_offsets() for dots in ax.collections])
    for ours, expected in zip(*drawn, strict=True):
        assert_same(ours, expected, atol=1e-8)


def test_a_rule_may_bring_its_scores_to_the_host(to_card):
    def on_the_host(graph, seeds, solve):
        return np.asarray(solve(seeds.Y, fixed=seeds.labelled))

    expected = classify(W, LABELS, rule="harmonic").scores
    assert_same(classify(to_card(W), LABELS, rule=on_the_host).scores, expected, atol=1e-4)


def test_new_nodes_whose_weights_are_on_the_card(to_card):
    result = classify(to_card(W), LABELS)
    assert result.absorb(to_card(W[:5])).labels == result.absorb(W[:5]).labels


@pytest.mark.parametrize("name", POINT_OPTIONS)
def test_a_way_to_join_points(to_card, name):
    X, options = POINT_OPTIONS[name]
    card, host = from_points(to_card(X), **options), from_points(X, **options)
    assert_same(card.weights, host.weights, atol=1e-8)
    new = X[:9] + X[9:18]
    expected = classify(host, LABELS).predict(new).probabilities
    assert_same(classify(card, LABELS).predict(to_card(new)).probabilities, expected, atol=0.01)
    assert_same(classify(host, LABELS).predict(to_card(new)).probabilities, expected, atol=0)


@pytest.mark.parametrize(("limit", "value"), [("WIDE", 3), ("program.ROUNDS", 1)])
def test_lnp_weights_of_a_hub_and_of_patches_left_to_quadprog(to_card, monkeypatch, limit, value):
    monkeypatch.setattr(f"graphssl_plugins.weighting.lnp.{limit}", value)
    table = np.full((N, 4), -1)
    table[:, 0], table[0] = (np.arange(N) + 1) % N, [1, 2, 3, 4]
    card, host = (
        from_points(X, neighbors=table, weighting="lnp") for X in (to_card(POINTS), POINTS)
    )
    assert_same(card.weights, host.weights, atol=1e-8)


@pytest.mark.parametrize("form", ["64-bit indices", "bool", "strided arrays"])
def test_a_matrix_is_put_in_the_form_that_the_kernels_read(to_card, form):
    host = W.astype(bool) if form == "bool" else W
    arrays = [to_card(a) for a in (host.data, host.indices, host.indptr)]
    if form == "64-bit indices":
        arrays[1:] = [a.astype(np.int64) for a in arrays[1:]]
    if form == "strided arrays":
        arrays = [a.repeat(2)[::2] for a in arrays]
    card = import_module("cupyx.scipy.sparse").csr_array(tuple(arrays), shape=W.shape)
    ours, expected = (classify(G, LABELS, rule="harmonic", self_loops=True) for G in (card, host))
    assert ours.labels == expected.labels


def test_a_matrix_that_is_symmetric_but_for_rounding_is_undirected(to_card):
    nearly = W.copy()
    nearly.data[1] *= 1 + 1e-15
    assert not graphssl.from_matrix(to_card(nearly)).directed


def test_weights_too_heavy_to_add_up_are_refused(to_card):
    assert len(graphssl.from_matrix(to_card(W * 1e295))) == N
    with pytest.raises(InputError, match="add up to more than"):
        graphssl.from_matrix(to_card(W * 1e301))


def test_points_in_the_plane_are_their_own_layout(to_card):
    graph = from_points(to_card(POINTS[:, :2]))
    assert_same(graphssl.plot.layout(graph), POINTS[:, :2], atol=0)


def test_tf32_widens_the_search_s_margin(to_card, monkeypatch):
    from graphssl.construction.points.products import Products

    monkeypatch.delenv("CUPY_TF32", raising=False)
    assert Products(to_card(POINTS), None, np.float32).precision < 2**-10
    monkeypatch.setenv("CUPY_TF32", "1")
    assert Products(to_card(POINTS), None, np.float32).precision > 2**-10


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (W, {}, "Features on a GPU must be dense"),
        (POINTS, {"search": "kdtree"}, "needs a dense NumPy array"),
        (np.where(np.arange(N)[:, None] == 7, np.nan, POINTS), {}, "hold nan in row 7, column 0"),
    ],
    ids=["sparse", "kdtree", "NaN"],
)
def test_points_that_the_card_cannot_use(to_card, X, options, message):
    with pytest.raises(InputError, match=message):
        from_points(to_card(X), **options)
