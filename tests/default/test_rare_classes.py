"""A class with few labels or few nodes is neither drowned nor handed out to everyone."""

from functools import cache

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks import inputs
from graphssl import from_matrix, from_points
from tests.default.helpers import accuracy, blocks, classified, matrix, missed

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


def flagged(result):
    """A mask of the unlabelled nodes that were given the rare class, which is 1."""
    mask = result.columns == 1
    mask[result.given] = False
    return mask


@pytest.mark.parametrize(
    ("n", "many", "seed"),
    [
        *((2000, 500, 0), (2000, 500, 1), (1000, 100, 1), (3000, 50, 0), (3000, 50, 1)),
        pytest.param(1000, 100, 0, marks=missed("one point is wrong")),
    ],
)
def test_one_label_holds_its_moon_beside_hundreds(n, many, seed):
    X, y = make_moons(n, noise=0.08, random_state=seed)
    graph, rows = from_points(X), inputs.per_class(y, [many, 1], seed)
    # The noise can put points among the other moon's, so the bar is what poisson gets wrong.
    strays = (classified(graph, y, rows, rule="poisson").columns != y).sum()
    wrong = (classified(graph, y, rows).columns != y).sum()
    assert wrong <= strays, f"{wrong} of {n} are wrong, and {strays} under poisson"


@pytest.mark.parametrize(
    ("n", "clique", "honest"), [(2000, 10, 100), (500, 6, 50), (3000, 25, 300)]
)
@pytest.mark.parametrize("seed", range(4))
def test_a_clique_with_a_rare_label_takes_it(n, clique, honest, seed):
    rng = np.random.default_rng(seed)
    G = nx.disjoint_union(nx.barabasi_albert_graph(n, 3, seed), nx.complete_graph(clique))
    G.add_edge(int(rng.integers(n)), n)
    *ok, lone_fraud = rng.choice(n, honest + 1, replace=False)
    y = np.repeat([0, 1], [n, clique])
    y[lone_fraud] = 1
    result = classified(matrix(G), y, [*ok, lone_fraud, n + 1])
    chances = result.probabilities[n:, 1].round(2).tolist()
    assert (result.columns[n:] == 1).all(), f"the clique's chances of fraud are {chances}"


@pytest.mark.parametrize(("common", "rare"), [(1960, 40), (950, 50), (3960, 40)])
@pytest.mark.parametrize("seed", range(2))
def test_a_small_dense_block_is_flagged_and_little_else(common, rare, seed):
    # Whatever the sizes, a node has 8 or 10 neighbours in its block, and a rare one 4 outside it.
    between = 4 / common
    W, y = blocks([common, rare], [[8 / common, between], [between, 10 / rare]], seed)
    result = classified(W, y, inputs.per_class(y, [common // 5, rare // 5], seed))
    found, hidden = flagged(result), rare - rare // 5
    assert 0.75 * hidden <= found.sum() <= 1.25 * hidden, f"{found.sum()} flagged, of {hidden}"
    precision, confidence = y[found].mean(), result.confidence[found].mean()
    assert precision >= 0.8, f"precision {precision:.2f}"
    assert abs(confidence - precision) <= 0.15, f"{confidence=:.2f}, {precision=:.2f}"


RARE_SHARE = 0.03


@cache
def thinned_tolokers(labels):
    """The results of three draws of random labels, with the banned workers cut to RARE_SHARE."""
    W, y = inputs.real_graph("tolokers")
    kept = y == 0
    count = round(kept.sum() * RARE_SHARE / (1 - RARE_SHARE))
    kept[np.random.default_rng(0).choice(np.flatnonzero(y == 1), count, replace=False)] = True
    W, y = inputs.subset(W, y, kept)
    graph = from_matrix(W)
    return [classified(graph, y, inputs.draw(y, labels, seed)) for seed in range(3)]


def assert_near_the_rare_share(shares):
    """The margin is wide, as the share among 300 random labels is itself 1% to 5%."""
    near = all(RARE_SHARE / 3 <= share <= 2 * RARE_SHARE for share in shares)
    assert near, f"the draws give {np.round(shares, 4).tolist()}, and the truth is {RARE_SHARE}"


@pytest.mark.usefixtures("data")
@missed("6% to 11% with 300 labels, and 6% to 7% with 1,500")
@pytest.mark.parametrize("labels", [300, 1500])
def test_a_rare_class_s_probabilities_have_about_its_share(labels):
    results = thinned_tolokers(labels)
    assert_near_the_rare_share([result.probabilities[:, 1].mean() for result in results])


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("labels", [300, 1500])
def test_about_a_rare_class_s_share_of_the_nodes_is_flagged(labels):
    assert_near_the_rare_share([flagged(result).mean() for result in thinned_tolokers(labels)])


def short_texts(sizes, seed):
    """The tf-idf of texts with 3 words from their class's 20, and 25 from a common 500."""
    rng = np.random.default_rng(seed)
    y = np.repeat(range(len(sizes)), sizes)
    own = 500 + 20 * y[:, None] + rng.integers(20, size=(len(y), 3))
    used = np.hstack([own, rng.integers(500, size=(len(y), 25))])
    counts = sparse.coo_array((np.ones(used.size), (np.repeat(range(len(y)), 28), used.ravel())))
    return TfidfTransformer().fit_transform(counts.tocsr()), y


def balanced_accuracy(result, y):
    return np.mean([accuracy(result, y, y == k) for k in range(y.max() + 1)])


@pytest.mark.parametrize("sizes", [(900, 60, 40), (540, 60), (800, 100, 50, 50)], ids=str)
def test_short_texts_do_not_all_get_the_largest_class(sizes):
    """The default must keep most of poisson's lead over giving every text one class."""
    X, y = short_texts(sizes, seed=0)
    graph, rows = from_points(X), np.arange(0, len(y), 10)
    found = balanced_accuracy(classified(graph, y, rows), y)
    poisson = balanced_accuracy(classified(graph, y, rows, rule="poisson"), y)
    collapse = 1 / len(sizes)
    assert found - collapse >= 2 / 3 * (poisson - collapse) > 0, (
        f"balanced accuracy {found:.2f}; poisson gets {poisson:.2f}"
    )


@pytest.mark.parametrize("sizes", [(4900, 100), (1980, 20), (1500, 400, 100)], ids=str)
@pytest.mark.parametrize("likeness", [1, 3, 30])
def test_the_probabilities_sum_to_the_priors(sizes, likeness):
    """An edge is `likeness` times as likely within a class as between two."""
    between = 8 / (likeness * sum(sizes))
    W, y = blocks(sizes, between * (1 + (likeness - 1) * np.eye(len(sizes))))
    result = classified(W, y, inputs.per_class(y, 10), priors=sizes)
    np.testing.assert_allclose(result.probabilities.sum(axis=0), sizes, rtol=0.05)


@pytest.mark.parametrize(("columns", "apart"), [(2, 6), (2, 10), (5, 7), (20, 8)])
@pytest.mark.parametrize("seed", range(2))
def test_a_cluster_that_nobody_labelled_is_left_without_a_class(columns, apart, seed):
    rng, y = np.random.default_rng(seed), np.repeat(range(4), 150)
    X = rng.normal(size=(600, columns))
    X[:, :2] += apart * np.array([[0, 0], [1, 0], [0, 1], [1, 1]])[y]
    rows = np.flatnonzero((y < 3) & (rng.random(600) < 0.5))
    result = classified(from_points(X), y, rows, min_confidence=0.9)
    assert (result.columns[y == 3] < 0).mean() > 0.95
    assert accuracy(result, y, y < 3) > 0.8
