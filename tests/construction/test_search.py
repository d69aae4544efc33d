import sys

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from benchmarks import inputs
from graphssl import InputError, classify, from_points
from graphssl.construction.points import exact, search
from graphssl.construction.points.copies import originals
from graphssl.construction.points.search import Search


def awkward_sets(n, d, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return {
        "plain": X,
        "float32": X.astype(np.float32),
        "far from 0": X + 1e9,
        "tiny": X * 1e-30,
        "huge": X * 1e30,
        "grid": np.rint(X),
        "half grid": np.rint(X) / 2,
        "near duplicates": X[rng.integers(5, size=n)] + 1e-9 * X,
        "float32 clumps": (1e3 * X[rng.integers(5, size=n)] + 1e-2 * X).astype(np.float32),
        "outlier": X * np.where(np.arange(n) == 3, 1e25, 1)[:, None],
    }


def awkward(kind, n, d, seed):
    return awkward_sets(n, d, seed)[kind]


KINDS = list(awkward_sets(5, 1, 0))


def check(X, Q, k, found, distance):
    D = cdist(X if Q is None else Q, X)
    if Q is None:
        np.fill_diagonal(D, np.inf)
    np.testing.assert_allclose(distance, np.sort(D, axis=1)[:, :k], rtol=1e-9)
    np.testing.assert_allclose(np.take_along_axis(D, found, 1), distance, rtol=1e-9)
    assert all(len(set(row)) == k for row in found.tolist())


@pytest.mark.parametrize("method", ["kdtree", "exact", "tiles", "sparse"])
@given(st.sampled_from(KINDS), st.integers(13, 90), st.integers(1, 20), st.integers(1, 12))
def test_every_exact_search_agrees_with_brute_force(method, monkeypatch, kind, n, d, k):
    if method == "tiles":
        monkeypatch.setattr(exact, "SMALL", 0)
    X, Q = np.split(awkward(kind, n + 7, d, seed=k), [n])
    form = (lambda A: sparse.csr_array(A, dtype=float)) if method == "sparse" else np.asarray
    index = Search(form(X), "kdtree" if method == "kdtree" else "exact")
    check(X, None, k, *index.nearest(None, k))
    check(X, Q, k, *index.nearest(form(Q), k))


@pytest.mark.parametrize("kind", KINDS)
def test_the_tiled_search_across_many_tiles(kind):
    X, Q = np.split(awkward(kind, 4300, 9, seed=0), [2300])
    check(X, None, 10, *exact.exact_nearest(X, None, 10))
    check(X, Q, 10, *exact.exact_nearest(X, Q, 10))


@given(st.sampled_from(KINDS), st.integers(0, 99))
def test_copies_are_found_exactly(kind, seed):
    X = awkward(kind, 30, 5, seed)[np.random.default_rng(seed).integers(30, size=70)]
    expected = (X[:, None] == X).all(axis=2).argmax(axis=1)
    np.testing.assert_array_equal(originals(X), expected)
    np.testing.assert_array_equal(originals(sparse.csr_array(X, dtype=float)), expected)


def ran(X, **options):
    graph = from_points(X, rescale=False, **options)
    return classify(graph, dict.fromkeys(range(len(X)), 0)).report.search


def test_the_report_says_which_search_ran(monkeypatch):
    X, _ = inputs.clusters(3000, 32)
    assert (ran(X[:, :2]), ran(X)) == ("kdtree", "exact")
    monkeypatch.setattr(search, "VERY_LARGE", 3000)
    assert ran(X).startswith("hnsw (recall 0.9")
    monkeypatch.setattr(search, "RECALL", 1.1)
    assert ran(X) == "exact"


def test_hnsw_finds_nearly_all_neighbours_of_old_and_new_points():
    X, Q = np.split(inputs.clusters(6000, 32)[0] + 1e6, [5000])
    index = Search(X, "hnsw")
    for queries in None, Q:
        found, true = index.nearest(queries, 10)[0], exact.exact_nearest(X, queries, 10)[0]
        assert (found[:, :, None] == true[:, None, :]).sum() > 0.95 * true.size


def test_hnsw_without_faiss_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    with pytest.raises(InputError, match=r"needs faiss.*\[faiss\]"):
        from_points(inputs.clusters(100, 32)[0], search="hnsw")
