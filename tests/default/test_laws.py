"""What holds of the default rule on every input, and at the extremes."""

from functools import cache
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs

from benchmarks import inputs
from graphssl import InputError, SolverError, from_points
from tests.default.helpers import blocks, classified, matrix

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")

ROUNDING = 2e-3  # of a probability: float32 sums in another order, through several rounds


class Case(NamedTuple):
    """With no weights, X holds points. With both, it holds the nodes' features."""

    W: Any
    X: Any
    y: Any
    rows: Any

    def result(self):
        if self.W is None:
            return classified(from_points(self.X), self.y, self.rows)
        return classified(self.W, self.y, self.rows, features=self.X)

    def reordered(self, order):
        W = None if self.W is None else self.W[order][:, order]
        X = None if self.X is None else self.X[order]
        return Case(W, X, self.y[order], np.argsort(order)[self.rows])


def at_random(G, labels, classes, seed=0):
    """Labels that have nothing to do with the edges."""
    y = np.random.default_rng(seed).permutation(len(G)) % classes
    return Case(matrix(G), None, y, inputs.draw(y, labels, seed))


def communities(features=False, directed=False):
    W, y = blocks([120, 80, 40], 0.015 + 0.04 * np.eye(3))
    rng = np.random.default_rng(0)
    W.data = rng.lognormal(size=W.nnz)
    X = rng.normal(np.eye(3, 8)[y]) if features else None
    return Case(W if directed else W + W.T, X, y, inputs.per_class(y, [8, 5, 2]))


def points(columns):
    X, y = make_blobs(300, columns, centers=3, center_box=(-2, 2), random_state=0)
    return Case(None, X, y, inputs.per_class(y, 4))


CASES = {
    "cycle": lambda: at_random(nx.cycle_graph(120), 40, 2),
    "cycle, three classes": lambda: at_random(nx.cycle_graph(120), 40, 3, seed=1),
    "long cycle": lambda: at_random(nx.cycle_graph(600), 5, 3),
    "grid": lambda: at_random(nx.grid_2d_graph(12, 12), 30, 3),
    "large grid": lambda: at_random(nx.grid_2d_graph(40, 40), 4, 2),
    "clique": lambda: at_random(nx.complete_graph(30), 9, 3),
    "ring of cliques": lambda: at_random(nx.ring_of_cliques(8, 6), 12, 4),
    "separate cliques": lambda: at_random(nx.caveman_graph(12, 5), 15, 3),
    "many classes": lambda: at_random(nx.barabasi_albert_graph(400, 2, seed=0), 120, 60),
    "weighted": communities,
    "directed": lambda: communities(directed=True),
    "features": lambda: communities(features=True),
    "points in a plane": lambda: points(2),
    "points in 30 columns": lambda: points(30),
}
GRAPHS = [name for name in CASES if not name.startswith("points")]


@cache
def solved(name):
    case = CASES[name]()
    return case, case.result()


def assert_same_answer(probabilities, columns, expected):
    np.testing.assert_allclose(probabilities, expected.probabilities, rtol=0, atol=ROUNDING)
    runner_up, best = np.sort(expected.probabilities, axis=1)[:, -2:].T
    clear = best - runner_up > 2 * ROUNDING
    np.testing.assert_array_equal(columns[clear], expected.columns[clear])


@pytest.mark.parametrize("name", CASES)
def test_the_order_of_the_nodes_only_permutes_the_answer(name):
    case, expected = solved(name)
    order = np.random.default_rng(1).permutation(len(case.y))
    result, back = case.reordered(order).result(), np.argsort(order)
    assert_same_answer(result.probabilities[back], result.columns[back], expected)


def test_rounding_does_not_pass_for_evidence_where_labels_are_far_apart():
    """No label is within two steps of another, so all that comes back to one is its own echo."""
    G = nx.ring_of_cliques(40, 30)
    W, rng = matrix(G), np.random.default_rng(0)
    W.data = rng.lognormal(size=W.nnz)
    case = Case(W + W.T, None, np.arange(len(G)) // 300, np.arange(5, len(G), 30))
    order = rng.permutation(len(G))
    found = case.reordered(order).result().probabilities
    np.testing.assert_allclose(found, case.result().probabilities[order], rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", CASES)
def test_the_names_of_the_classes_only_permute_the_answer(name):
    case, expected = solved(name)
    last = case.y.max()
    result = case._replace(y=last - case.y).result()
    columns = np.where(result.columns < 0, -1, last - result.columns)
    assert_same_answer(result.probabilities[:, ::-1], columns, expected)


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize("unit", [1e-200, 3.7, 1e200])
def test_the_unit_of_the_weights_changes_nothing(name, unit):
    case, expected = solved(name)
    result = case._replace(W=case.W * unit).result()
    assert_same_answer(result.probabilities, result.columns, expected)


@pytest.mark.parametrize("name", CASES)
def test_a_labelled_node_keeps_its_label_even_if_it_is_wrong(name):
    case, _ = solved(name)
    y = case.y.copy()
    y[case.rows[[0, -1]]] = y[case.rows[[-1, 0]]]
    result = case._replace(y=y).result()
    np.testing.assert_array_equal(result.columns[case.rows], y[case.rows])
    np.testing.assert_array_equal(result.probabilities[case.rows].argmax(axis=1), y[case.rows])


@pytest.mark.parametrize("name", [name for name in GRAPHS if name != "features"])
def test_a_class_that_has_its_own_component_changes_nothing_in_the_others(name):
    case, expected = solved(name)
    n, c = expected.probabilities.shape
    W = sparse.block_diag([case.W, matrix(nx.path_graph(2)) * case.W.max()], "csr")
    result = classified(W, np.append(case.y, [c, c]), np.append(case.rows, n))
    reached = expected.reached
    found = result.probabilities[:n, :c][reached]
    np.testing.assert_allclose(found, expected.probabilities[reached], rtol=0, atol=ROUNDING)
    assert result.columns[n + 1] == c


@pytest.mark.parametrize(
    "part", [nx.path_graph(40), nx.star_graph(6), nx.complete_graph(8)], ids=str
)
def test_without_features_a_class_stays_in_its_components(part):
    """The parts have labels of the classes 0 and 1, of 1 and 2, of 3 alone, and none."""
    size = len(part)
    rows = np.array([0, 1, size, size + 1, 2 * size])
    y = np.zeros(4 * size, int)
    y[rows] = 0, 1, 1, 2, 3
    result = classified(matrix(nx.disjoint_union_all([part] * 4)), y, rows)
    present = np.repeat([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]], size, axis=0).astype(bool)
    reached = np.arange(3 * size)
    np.testing.assert_array_equal(result.probabilities[reached][~present], 0)
    assert present[reached, result.columns[reached]].all()
    assert result.unreached == list(range(3 * size, 4 * size))


def with_counts(counts):
    W, y = blocks([60] * len(counts), 0.01 + 0.1 * np.eye(len(counts)))
    return Case(W, None, y, inputs.per_class(y, counts))


def with_isolated_nodes():
    G = nx.disjoint_union(nx.karate_club_graph(), nx.empty_graph(200))
    return at_random(G, 60, 3)


EXTREMES = {
    "one label a class": lambda: with_counts([1] * 5),
    "a class with one label": lambda: with_counts([50, 50, 1]),
    "one class": lambda: at_random(nx.path_graph(20), 3, 1),
    "one edge": lambda: at_random(nx.path_graph(2), 2, 2),
    "all but one labelled": lambda: at_random(nx.cycle_graph(20), 20, 2)._replace(rows=range(19)),
    "a clique": lambda: at_random(nx.complete_graph(200), 6, 3),
    "thousands of components": lambda: at_random(nx.caveman_graph(3000, 3), 3000, 4),
    "isolated nodes": with_isolated_nodes,
    "no edges": lambda: at_random(nx.empty_graph(30), 6, 2),
    "1,000 classes": lambda: at_random(nx.barabasi_albert_graph(1500, 2, seed=0), 1000, 1000),
}


def assert_usable(result):
    P = result.probabilities
    assert np.isfinite(P).all(), f"{(~np.isfinite(P)).sum()} probabilities are not finite"
    assert P.min() >= 0
    np.testing.assert_allclose(P.sum(axis=1), 1)
    assert (result.confidence >= 0).all()
    assert (result.confidence <= P.max(axis=1) * result.reached + ROUNDING).all()


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_inputs_give_finite_probabilities(name):
    assert_usable(EXTREMES[name]().result())


@pytest.mark.parametrize("name", ["one label a class", "a class with one label", "isolated nodes"])
@pytest.mark.parametrize("feature", ["noise", "constant"])
def test_extreme_inputs_with_features_give_finite_probabilities(name, feature):
    case = EXTREMES[name]()
    shape = len(case.y), 4
    X = np.random.default_rng(0).normal(size=shape) if feature == "noise" else np.ones(shape)
    assert_usable(case._replace(X=X).result())


@pytest.mark.parametrize("name", ["long cycle", "grid", "ring of cliques", "weighted"])
@pytest.mark.parametrize("powers", [(-300, 299), (-300, -290), (290, 298), (-20, 20)], ids=str)
def test_extreme_weights_give_finite_probabilities_or_a_clear_error(name, powers):
    case = CASES[name]()
    upper = sparse.triu(case.W, format="csr")
    upper.data = 10 ** np.random.default_rng(0).uniform(*powers, upper.nnz)
    try:
        assert_usable(case._replace(W=upper + upper.T).result())
    except (InputError, SolverError) as error:
        if "weights" not in str(error):
            raise
