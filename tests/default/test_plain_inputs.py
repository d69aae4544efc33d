"""Inputs whose right answer is plain to see, each kind in several sizes and shapes."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel

from benchmarks import inputs
from graphssl import from_matrix
from tests.default.helpers import accuracy, assert_all_right, blocks, classified, matrix, missed

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


@pytest.mark.parametrize(("weight", "leaves"), [(100, 3), (10, 1), (10, 8), (1e4, 50)])
def test_a_hub_and_its_leaves_follow_its_heavy_edge(weight, leaves):
    G = nx.star_graph(2 + leaves)
    G[0][1]["weight"] = weight
    y = np.zeros(len(G), int)
    y[2] = 1
    assert_all_right(classified(matrix(G), y, [1, 2]), y)


@pytest.mark.parametrize(("small", "large"), [(5, 500), (3, 30), (10, 100), (20, 3000)])
def test_a_small_star_keeps_its_class_beside_a_large_one(small, large):
    G = nx.disjoint_union(nx.star_graph(small), nx.star_graph(large))
    large_hub = small + 1
    G.add_edge(0, large_hub)
    y = np.repeat([0, 1], [small + 1, large + 1])
    assert_all_right(classified(matrix(G), y, [1, large_hub + 1]), y)


@pytest.mark.parametrize(
    ("behind", "beyond"),
    [
        pytest.param(nx.path_graph(3), nx.path_graph(197), id="short path, long path"),
        pytest.param(nx.path_graph(2), nx.path_graph(8), id="two short paths"),
        pytest.param(nx.path_graph(100), nx.path_graph(900), id="two long paths"),
        pytest.param(nx.balanced_tree(2, 2), nx.balanced_tree(3, 5), id="trees"),
        pytest.param(nx.complete_graph(4), nx.cycle_graph(150), id="clique, cycle"),
    ],
)
def test_a_node_whose_every_path_ends_at_one_label_takes_it(behind, beyond):
    """The two parts meet in one edge, and both its ends are labelled."""
    G = nx.disjoint_union(behind, beyond)
    ends = [0, len(behind)]
    G.add_edge(*ends)
    y = np.repeat([0, 1], [len(behind), len(beyond)])
    assert_all_right(classified(matrix(G), y, ends), y)


@pytest.mark.parametrize(("count", "size"), [(3, 10), (4, 5), (6, 20)])
@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize("feature", ["age", "noise"])
def test_features_do_not_hurt_cliques_that_the_edges_get_right(count, size, joined, feature):
    G = nx.ring_of_cliques(count, size) if joined else nx.caveman_graph(count, size)
    y = np.repeat(range(count), size)
    rng = np.random.default_rng(0)
    ages = rng.normal(20 * (1 + y), 2)[:, None]
    X = ages if feature == "age" else rng.normal(size=(len(y), 5))
    last_two = np.flatnonzero(np.arange(len(y)) % size >= size - 2)
    assert_all_right(classified(matrix(G), y, last_two, features=X), y)


def grid(height, width):
    """Its left half is one class and its right half another, each labelled at its middle."""
    y = np.tile(np.arange(width) >= width // 2, height).astype(int)
    rows = height // 2 * width + np.array([width // 4, width - 1 - width // 4])
    return matrix(nx.grid_2d_graph(height, width)), y, rows


def path(n):
    return matrix(nx.path_graph(n)), np.repeat([0, 1], n // 2), [0, n - 1]


def mesh(n, classes, labels):
    W, y = inputs.mesh(n, classes)
    return W, y, inputs.per_class(y, labels)


@pytest.mark.parametrize(
    ("make", "sizes"),
    [
        (path, [200]),
        (path, [20_000]),
        (grid, [60, 60]),
        (grid, [5, 1000]),
        (mesh, [10_000, 4, 5]),
        (mesh, [10_000, 10, 3]),
    ],
    ids=lambda value: getattr(value, "__name__", str(value)),
)
def test_far_nodes_are_labelled_about_as_well_as_by_an_exact_solve(make, sizes):
    W, y, rows = make(*sizes)
    graph = from_matrix(W)
    exact = {
        rule: accuracy(classified(graph, y, rows, rule=rule), y) for rule in ("harmonic", "poisson")
    }
    found = accuracy(classified(graph, y, rows), y)
    assert found >= max(exact.values()) - 0.05, f"accuracy {found:.3f}, beside {exact}"


def two_sided(classes, people, things):
    """People who each choose 6 things, 5 of them from their own class's. People come first."""
    rng = np.random.default_rng(0)
    y = np.concatenate([np.arange(people) % classes, np.arange(things) % classes])
    chosen = rng.integers(things, size=(people, 6))
    chosen[:, 1:] += y[:people, None] - chosen[:, 1:] % classes
    W = inputs.undirected(np.repeat(range(people), 6), people + chosen.ravel(), len(y))
    return W, y, np.arange(len(y)) < people


@pytest.mark.parametrize("sizes", [(2, 200, 200), (3, 1500, 60), (5, 500, 1000)], ids=str)
@pytest.mark.parametrize("labels", [3, 20])
def test_a_two_sided_graph_may_be_labelled_on_one_side(sizes, labels):
    W, y, is_person = two_sided(*sizes)
    rows = inputs.per_class(y[is_person], labels)
    found = accuracy(classified(W, y, rows), y, is_person)
    poisson = accuracy(classified(W, y, rows, rule="poisson"), y, is_person)
    assert found >= poisson - 0.05, f"accuracy {found:.3f}, and {poisson:.3f} under poisson"


def words(y, described):
    """Counts of 10 words, half from the node's class's own 20; none unless it is `described`."""
    rng = np.random.default_rng(0)
    used = rng.integers(200, size=(len(y), 10))
    used[:, :5] = 20 * y[:, None] + used[:, :5] % 20
    counts = np.repeat(described, 10).astype(float)
    X = sparse.coo_array((counts, (np.repeat(range(len(y)), 10), used.ravel()))).tocsr()
    X.eliminate_zeros()
    return X


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_nodes_without_features_are_labelled_by_their_edges(share):
    W, y = blocks([200] * 3, 0.004 + 0.04 * np.eye(3))
    described = np.random.default_rng(0).random(len(y)) < share
    check_features_do_not_hurt(W, y, inputs.per_class(y, 10), described)


@pytest.mark.parametrize("labelled_side", ["with features", "without"])
def test_one_side_of_a_two_sided_graph_may_have_no_features(labelled_side):
    W, y, is_person = two_sided(3, 600, 300)
    described = is_person if labelled_side == "with features" else ~is_person
    check_features_do_not_hurt(W, y, inputs.per_class(y[is_person], 10), described)


def check_features_do_not_hurt(W, y, rows, described):
    result = classified(W, y, rows, features=words(y, described))
    by_edges = classified(W, y, rows, rule="poisson")
    for name, among in {"with": described, "without": ~described}.items():
        found, expected = accuracy(result, y, among), accuracy(by_edges, y, among)
        assert found >= expected - 0.05, (
            f"accuracy {found:.3f} on the nodes {name} features, and {expected:.3f} by edges alone"
        )


@pytest.mark.parametrize(
    ("n", "gamma"),
    [
        *((200, 20), (200, 50), (200, 200), (600, 50), (600, 200)),
        pytest.param(600, 20, marks=missed("accuracy 0.92")),
    ],
)
def test_a_dense_kernel_matrix_is_followed_by_its_strong_entries(n, gamma):
    X, y = make_moons(n, noise=0.05, random_state=1)
    W = sparse.csr_array(rbf_kernel(X, gamma=gamma))
    assert accuracy(classified(W, y, inputs.per_class(y, 3)), y) > 0.97
