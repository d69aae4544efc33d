"""Point sets that other libraries get wrong, and every way to say who is a neighbour."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_moons

from benchmarks import inputs
from graphssl import InputError, UnreachedWarning, classify, from_matrix, from_points

MOONS, SIDE = make_moons(300, noise=0.06, random_state=0)
FEW = {int(i): int(SIDE[i]) for i in inputs.draw(SIDE, 10)}
WEIGHTINGS = "lnp", "gaussian", "self_tuning", "binary"
NAMES = sorted(path.stem for path in inputs.DATA.glob("points/*.npz")) if inputs.DATA else ["any"]


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_digits_need_no_bandwidth_at_any_scale(weighting):
    X, y = load_digits(return_X_y=True)
    X = X + np.random.default_rng(0).uniform(0, 1e-2, X.shape)  # no ties at the k-th neighbour
    labels = {i: label for label in range(10) for i in np.flatnonzero(y == label)[:5]}
    found = classify(from_points(X, weighting=weighting), labels).columns
    assert np.mean(found == y) > 0.88
    for moved in X * 1e-6, X * 1e6, X + 1e6, X * 1e-100:
        again = classify(from_points(moved, weighting=weighting), labels).columns
        np.testing.assert_array_equal(again, found)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("rule", ["auto", "lnp", "harmonic"])
@pytest.mark.parametrize("copies", [1, 12, 500])
def test_copies_do_not_cut_themselves_off(weighting, rule, copies):
    rows = np.r_[np.full(copies, 7), :300]
    graph = from_points(MOONS[rows], weighting=weighting)
    assert not graph.weights.diagonal().any()
    assert np.diff(graph.weights.indptr)[copies + 8 :].max() == 10
    result = classify(graph, {i + copies: label for i, label in FEW.items()}, rule=rule)
    assert (result.columns[:copies] == SIDE[7]).all()
    assert np.mean(result.columns == SIDE[rows]) > 0.97


def test_every_point_repeated_is_still_two_moons():
    result = classify(from_points(np.tile(MOONS, (15, 1))), FEW)
    assert np.mean(result.columns == np.tile(SIDE, 15)) > 0.99


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("n", [1, 2, 30])
def test_all_points_in_one_place(weighting, n):
    result = classify(from_points(np.ones((n, 3)), weighting=weighting), {n - 1: "a"})
    assert set(result.labels.values()) == {"a"}
    assert result.predict([[1, 1, 1], [5, 1, 1]]).labels == {0: "a", 1: "a"}


def test_more_neighbours_than_dimensions():
    W = from_points(MOONS, k=5, weighting="lnp").weights
    np.testing.assert_allclose(W.sum(axis=1), 1)
    assert np.median(np.linalg.norm(W @ MOONS - MOONS, axis=1)) < 0.005


@pytest.mark.parametrize("weighting", [*WEIGHTINGS, "cosine"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    "form", [np.uint8, np.float32, np.asfortranarray, list, pd.DataFrame, sparse.coo_matrix]
)
def test_every_form_of_the_same_numbers_gives_the_same_graph(form, metric, weighting):
    rng = np.random.default_rng(0)
    X = rng.integers(256, size=(150, 20)) * (rng.random((150, 20)) < 0.6)
    ours, plain = (from_points(A, metric=metric, weighting=weighting) for A in (form(X), 1.0 * X))
    assert abs(ours.weights - plain.weights).max() < 1e-9


def test_sparse_features_are_never_made_dense():
    rng = np.random.default_rng(0)
    words = rng.integers(40, size=(400, 8)) + 10**7 * (np.arange(400)[:, None] % 2)
    X = sparse.csr_array((np.ones(3200), words.ravel(), np.arange(0, 3201, 8)), (400, 2 * 10**7))
    result = classify(from_points(X, metric="cosine"), {0: 0, 1: 1})
    assert result.columns.tolist() == [0, 1] * 200
    assert result.predict(X[:4]).columns.tolist() == [0, 1, 0, 1]


def test_a_frame_s_index_names_the_nodes_and_its_columns_are_matched():
    table = pd.DataFrame(MOONS, [f"p{i}" for i in range(300)], ["x", "y"])
    result = classify(from_points(table), {f"p{i}": label for i, label in FEW.items()})
    assert result.labels == dict(zip(table.index, SIDE, strict=True))
    assert result.predict(table[["y", "x"]]).labels == result.labels
    with pytest.raises(InputError, match="'y', 'z'"):
        result.predict(table.rename(columns={"y": "z"}))


@pytest.mark.parametrize("k", [None, 7, 8, 100])
def test_the_complete_graph(k):
    W = from_points(MOONS[:8], k, weighting="gaussian", sigma=0.7)
    expected = np.exp(-cdist(MOONS[:8], MOONS[:8], "sqeuclidean") / (2 * 0.7**2)) - np.eye(8)
    np.testing.assert_allclose(W.weights.toarray(), expected, atol=1e-15)
    assert not W.directed


@pytest.mark.parametrize(("metric", "radius"), [("euclidean", 0.2), ("cosine", 0.01)])
@pytest.mark.parametrize("search", ["kdtree", "exact"])
def test_a_ball(metric, radius, search):
    options = {"radius": radius, "metric": metric, "search": search}
    graph = from_points(MOONS, **options, weighting=lambda edges: edges.distance)
    D = cdist(MOONS, MOONS, metric)
    np.testing.assert_allclose(graph.weights.toarray(), D * (radius >= D), atol=1e-12)
    assert not graph.directed


def test_a_row_of_zeros_has_no_cosine_neighbours():
    for options in {}, {"k": None}, {"radius": 1.5}:
        graph = from_points(np.vstack([[0, 0], MOONS[:40]]), metric="cosine", **options)
        with pytest.warns(UnreachedWarning):
            assert classify(graph, dict.fromkeys(range(1, 41), 0)).unreached == [0]


def test_the_user_s_own_neighbours():
    near = np.argsort(cdist(MOONS, MOONS), axis=1)[:, :11]  # each point's own row comes first
    pattern = from_points(MOONS, weighting="binary").weights
    for neighbors in near, np.c_[near, near[:, 3], np.full(300, -1)].tolist(), pattern:
        graph = from_points(MOONS, neighbors=neighbors)
        assert abs(graph.weights - from_points(MOONS).weights).max() < 1e-9
        result = classify(graph, FEW)
        assert result.report.search == "given"
        np.testing.assert_array_equal(result.predict(MOONS + 0.01).columns, SIDE)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_the_networkx_graph_gives_the_same_answer(rule, weighting):
    graph = from_points(MOONS, weighting=weighting)
    G = graph.to_networkx()
    assert type(G) is nx.DiGraph
    if rule == "auto":  # it would also read the points, which G does not have
        graph = from_matrix(graph.weights)
    ours, again = classify(graph, FEW, rule=rule), classify(G, FEW, rule=rule)
    assert ours.labels == again.labels
    np.testing.assert_allclose(ours.scores, again.scores)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("options", [{}, {"radius": 0.3}])
def test_new_points_are_labelled_alike_alone_or_together(weighting, options):
    result = classify(from_points(MOONS, weighting=weighting, **options), FEW)
    X, y = make_moons(200, noise=0.06, random_state=1)
    together = pickle.loads(pickle.dumps(result)).predict(X)
    assert np.mean(together.columns == y) > 0.98
    alone = [result.predict(X[[i]]).probabilities[0] for i in range(5)]
    np.testing.assert_allclose(alone, together.probabilities[:5], atol=1e-9)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("k", [10, None])
def test_confidence_falls_far_from_the_data(weighting, k):
    result = classify(from_points(MOONS, k, weighting=weighting), FEW)
    far = result.predict([[0, 1], [0, 2], [5, 5], [50, 50], [1e9, 1e9]])
    assert (np.diff(far.confidence) < 0).all()
    assert far.confidence[0] > 0.5
    assert far.confidence[3] < 0.01
    np.testing.assert_allclose(far.probabilities.sum(axis=1), 1)


def test_a_new_point_outside_every_ball_has_no_class():
    result = classify(from_points(MOONS, radius=0.3), FEW)
    with pytest.warns(UnreachedWarning, match="1 of 1"):
        far = result.predict([[50, 50]])
    assert (far.labels, far.confidence[0]) == ({0: None}, 0)


def test_the_fitted_points_are_a_copy():
    X = MOONS.copy()
    result = classify(from_points(X), FEW)
    X[:] = 0
    np.testing.assert_array_equal(result.predict(MOONS).columns, SIDE)


def test_new_points_that_do_not_fit():
    with pytest.raises(InputError, match="3 features, not 2"):
        classify(from_points(MOONS), FEW).predict([[1, 2, 3]])
    with pytest.raises(InputError, match="from_points"):
        classify(nx.path_graph(2), {0: 0}).predict([[1]])


HOLED = np.where(np.arange(12).reshape(4, 3) == 7, np.nan, 1.0)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (HOLED, {}, "nan in row 2, column 1"),
        (sparse.csc_array(HOLED), {}, "nan in row 2, column 1"),
        (np.ma.masked_invalid(HOLED), {}, "nan in row 2, column 1"),
        (pd.DataFrame({"x": [1, 2]}, ["a", "a"]), {}, "'a' more than once"),
        ([[1, np.inf]], {}, "inf in row 0, column 1"),
        ([1, 2, 3], {}, r"shape \(3,\).*reshape"),
        (np.ones((5, 8, 8)), {}, "reshape"),
        (np.ones((0, 3)), {}, r"shape \(0, 3\)"),
        ([[1, 2], [3]], {}, "one length"),
        ([["1", "2"]], {}, "real numbers"),
        (MOONS * 1e200, {}, "Scale the features"),
        (MOONS, {"k": SIDE}, "k must be"),
        (MOONS, {"k": 0}, "k must be"),
        (MOONS, {"k": 2.5}, "k must be"),
        (MOONS, {"k": 3, "radius": 1}, "only one"),
        (MOONS, {"radius": -1}, "radius must be"),
        (MOONS, {"metric": "l1"}, "'cosine', 'euclidean'"),
        (MOONS, {"search": "fast"}, "'kdtree'"),
        (MOONS, {"weighting": "gaussian", "sgima": 1}, "'sigma'"),
        (MOONS, {"weighting": "gaussian", "sigma": 0}, "sigma must be"),
        (MOONS, {"neighbors": np.full((300, 2), 300)}, "Row 0 of neighbors holds 300"),
        (MOONS, {"neighbors": [[1]]}, "300 rows"),
    ],
)
def test_bad_points_and_options(X, options, message):
    with pytest.raises(InputError, match=message):
        from_points(X, **options)


@pytest.mark.parametrize(
    ("options", "advice"),
    [({"k": None}, "Use k"), ({"radius": 9}, "smaller radius"), ({"k": 10**5}, "smaller k")],
)
@pytest.mark.parametrize("d", [2, 12])
def test_a_graph_too_large_for_memory_is_refused(options, advice, d):
    with pytest.raises(InputError, match=advice):
        from_points(np.random.default_rng(0).random((150_000, d)), **options)


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
@pytest.mark.parametrize("name", NAMES)
def test_real_point_sets_at_defaults(data, name):
    X, y = inputs.real_points(name)
    given = inputs.only(y, inputs.draw(y, len(y) // 10))
    result = classify(from_points(X), given, unlabeled=-1)
    assert len(result.unreached) < len(y) / 20
    found = np.array([*result.classes, -1])[result.columns]
    assert np.mean((found == y)[given < 0]) > np.bincount(y).max() / len(y) + 0.05


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
@pytest.mark.parametrize("sigma", [0.5, 1.5])
def test_gaussian_weights_that_span_hundreds_of_decades(solver, sigma):
    X, y = (values[:600] for values in load_digits(return_X_y=True))
    graph = from_points(X, weighting="gaussian", sigma=sigma)
    labels = {int(i): y[i] for i in inputs.draw(y, 50)}
    result = classify(graph, labels, rule="consistency", solver=solver)
    expected = classify(graph, labels, rule="consistency", solver="direct")
    np.testing.assert_array_equal(result.columns, expected.columns)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_outliers_break_no_rule_and_make_nothing_familiar(rule, weighting):
    X = np.vstack([MOONS, [[3, 0], [3.01, 0], [30, 30]]])
    result = classify(from_points(X, weighting=weighting), FEW, rule=rule)
    assert np.mean(result.columns[:300] == SIDE) > 0.95
    assert result.predict([[20, 20], [50, 50]]).confidence.max() < 0.01


def test_under_cosine_multiples_of_a_row_are_copies():
    X = load_digits().data[:300]
    graph = from_points(np.vstack([X, X[5] * np.linspace(0.1, 3, 60)[:, None]]), metric="cosine")
    assert set(classify(graph, dict.fromkeys(range(10, 300), 0), rule="lnp").labels.values()) == {0}


def test_texts_with_no_word_in_common_are_not_neighbours():
    graph = from_points(sparse.eye_array(60), metric="cosine")
    with pytest.warns(UnreachedWarning, match="58 of 60"):
        classify(graph, {0: "a", 1: "b"})
