"""No unit and no wild cell decides a graph, and rules see the points as the search did."""

import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_wine, make_moons

from benchmarks import inputs
from graphssl import NodeFeatures, classify, from_networkx, from_points, on_host

FORMS = np.asarray, sparse.csr_array


def table(n=200, seed=0):
    """Measurements in different units, a skewed one, a mostly empty one, and categories."""
    rng = np.random.default_rng(seed)
    measured = rng.normal(size=(n, 4)) * [1, 30, 1e-3, 500] + [0, 100, 0, -7]
    thin = rng.exponential(size=n) * (rng.random(n) < 0.2)
    return np.column_stack([measured, rng.lognormal(size=n), thin, np.eye(3)[np.arange(n) % 3]])


def words(n=200):
    return np.random.default_rng(0).poisson(0.05, size=(n, 300)).astype(float)


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def shape_of(X):
    """The distances between the rows, at an overall scale of 1."""
    distances = pdist(dense(X))
    return distances / distances.mean()


def through_points(X):
    return from_points(X).points.scaled


def through_features(X):
    return NodeFeatures(X).scaled


def wrong(X, y, each=3):
    rows = inputs.per_class(y, each)
    result = classify(
        from_points(X), dict(zip(rows.tolist(), y[rows], strict=True)), rule="harmonic"
    )
    return (result.columns[: len(y)] != y).sum()


@pytest.mark.parametrize("scale", [through_points, through_features])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_unit_of_a_table_s_column_changes_no_distance(scale, form, factor):
    X = table()
    expected = shape_of(scale(X))
    for column in np.eye(X.shape[1], dtype=bool):
        changed = X * np.where(column, factor, 1)
        np.testing.assert_allclose(shape_of(scale(form(changed))), expected, atol=1e-9)


@pytest.mark.parametrize("scale", [through_points, through_features])
@pytest.mark.parametrize("X", [table(), load_digits().data[:300], make_moons(random_state=0)[0]])
def test_moving_stretching_or_shuffling_changes_no_distance(scale, X):
    expected = shape_of(scale(X))
    for changed in X * 1e6, X * 1e-6, X + 1e6:
        np.testing.assert_allclose(shape_of(scale(changed)), expected, atol=1e-5)
    order = np.random.default_rng(0).permutation(len(X))
    np.testing.assert_array_equal(scale(X[order]), scale(X)[order])


@pytest.mark.parametrize("scale", [through_points, through_features])
@pytest.mark.parametrize("n", [200, 1000])
def test_a_wild_cell_hardly_moves_the_other_rows_and_stays_in_sight(scale, n):
    X = table(n)
    expected = shape_of(scale(X)[1:])
    for column in range(X.shape[1]):
        wild = X.copy()
        wild[0, column] = 1e6
        Z = scale(wild)
        assert np.median(abs(shape_of(Z[1:]) - expected)) < 0.02
        assert np.linalg.norm(Z[0]) < 30 * np.median(np.linalg.norm(Z, axis=1))


@pytest.mark.parametrize("d", [2, 5, 20, 80])
@pytest.mark.parametrize("n", [100, 600])
@pytest.mark.parametrize("apart", [slice(None), 0], ids=["in all columns", "in one"])
@pytest.mark.parametrize("fault", ["cell", "totals"])
def test_two_blobs_with_a_wild_cell_or_a_row_of_totals(d, n, apart, fault):
    X, y = np.random.default_rng(d).normal(size=(n, d)), np.arange(n) % 2
    X[y == 1, apart] += 12
    extra = X.sum(axis=0) if fault == "totals" else np.r_[999, X[0, 1:]]
    assert wrong(np.vstack([X, extra]), y) == 0


@pytest.mark.parametrize("d", [2, 3])
def test_few_columns_in_different_units_are_rescaled(d):
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    X = rng.normal(size=(300, d)) * [1, 800, 5][:d]
    X[:, 0] += 8 * y
    assert wrong(X, y) == 0


def spirals():
    y = np.arange(1200) % 2
    turn = np.sqrt(np.linspace(4, 150, 1200))
    z = turn * np.exp(1j * (turn + np.pi * y))
    return np.column_stack([z.real, z.imag]) + np.random.default_rng(0).normal(0, 0.1, (1200, 2)), y


def strips(angle):
    rng, y = np.random.default_rng(0), np.arange(1000) % 2
    z = (rng.uniform(0, 50, 1000) + 1j * (rng.normal(0, 0.3, 1000) + 6 * y)) * np.exp(1j * angle)
    return np.column_stack([z.real, z.imag]), y


@pytest.mark.parametrize(
    ("X", "y"),
    [make_moons(1000, noise=0.06, random_state=0), spirals(), *map(strips, [0, 0.1, 0.4, 0.8])],
)
def test_shapes_in_the_plane_survive(X, y):
    assert wrong(X, y) == 0


@pytest.mark.parametrize("spreads", [[1, 1.5], [1, 1.2, 1.6, 1.1], np.linspace(1, 5, 60)])
def test_columns_that_share_a_unit_keep_their_proportions(spreads):
    X = np.random.default_rng(0).uniform(size=(300, len(spreads))) * spreads
    np.testing.assert_allclose(pdist(through_points(X)), pdist(X))


def test_amounts_in_a_thin_column_do_not_make_a_table_text():
    rng = np.random.default_rng(0)
    amounts = 1e5 * rng.random(500) * (rng.random(500) < 0.1)
    X = np.column_stack([rng.uniform(20, 60, 500), amounts, np.eye(80)[np.arange(500) % 80]])
    assert not NodeFeatures(X).text


def test_one_huge_column_does_not_drown_a_text():
    X = words()
    X[:, 0] *= 1e6
    assert through_points(X)[:, [0]].max() < 0.9


@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_a_column_in_another_unit_among_many_becomes_typical(factor):
    X = np.random.default_rng(0).uniform(size=(300, 60))
    X[:, 0] *= factor
    widths = through_points(X).std(axis=0)
    assert widths.max() < 1.3 * widths.min()


@pytest.mark.parametrize("jitter", [1e-9, 1e-3])
@pytest.mark.parametrize("form", FORMS)
def test_a_majority_of_near_copies_does_not_set_the_scales(jitter, form):
    rng, X = np.random.default_rng(0), table()[:, :4]
    crowded = np.vstack([X, X[0] + jitter * X.std(axis=0) * rng.normal(size=(2000, 4))])
    ours = shape_of(through_features(form(crowded))[:200])
    assert np.median(abs(ours - shape_of(through_features(X)))) < 0.02


def test_a_wide_sparse_matrix_stays_sparse():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=3000), (np.arange(3000) % 300, rng.integers(10**6, size=3000))
    X = sparse.csr_array(cells, shape=(300, 10**6))
    assert through_features(X).nnz == from_points(X, denoise=False).points.scaled.nnz == X.nnz


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("X", [words(), words() * np.linspace(-1, 50, 300)], ids=["text", "signed"])
def test_rows_without_features_are_zero_and_set_no_scale(form, X):
    features = NodeFeatures(form(np.vstack([X, np.zeros((150, 300))])))
    assert features.described.tolist() == [True] * 200 + [False] * 150
    assert not dense(features.scaled)[200:].any()
    np.testing.assert_allclose(dense(features.scaled)[:200], dense(through_features(form(X))))


def test_standard_and_unit_features():
    features = NodeFeatures(table())
    np.testing.assert_allclose(features.standard.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(features.standard.std(axis=0), 1)
    np.testing.assert_allclose(np.mean(np.sum(features.unit**2, axis=1)), 1)


@pytest.mark.parametrize(
    "X", [table(), sparse.csr_array(table()), words(), load_digits().data[:99]]
)
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("rescale", [False, True])
def test_a_graph_s_points_are_rescaled_and_not_denoised(X, metric, rescale):
    options = {"metric": metric, "rescale": rescale}
    searched = from_points(X, denoise=False, **options).fitted.links.features
    scaled = from_points(X, denoise=4, **options).points.scaled
    np.testing.assert_array_equal(dense(scaled), dense(searched))
    assert (metric == "euclidean" and not rescale) == np.array_equal(dense(scaled), dense(X))


def test_only_a_graph_of_points_has_them():
    assert from_networkx(nx.path_graph(3)).points is None
    graph = from_points(table())
    size = len(pickle.dumps(graph))
    assert graph.points is graph.undirected.points is graph.copy().points
    assert graph.points.standard is not None
    assert len(pickle.dumps(graph)) == size
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(graph)).points.scaled, graph.points.scaled
    )


@pytest.mark.parametrize("denoise", [False, 3])
def test_points_on_a_gpu_are_seen_on_the_host(cupy, denoise):
    X = table()
    here, there = (from_points(A, denoise=denoise) for A in (X, cupy.asarray(X)))
    assert abs(on_host(there.weights) - here.weights).max() < 1e-6
    for graph in there, there.on_host, here.uploaded, here.uploaded.on_host:
        assert type(graph.points.matrix) is type(graph.points.scaled) is np.ndarray
        np.testing.assert_allclose(graph.points.scaled, here.points.scaled, atol=1e-12)


def test_new_points_are_scaled_as_the_fitted_ones_were():
    X = load_wine().data
    graph = from_points(X)
    np.testing.assert_array_equal(graph.fitted.read(X[:3])[0], graph.points.scaled[:3])
