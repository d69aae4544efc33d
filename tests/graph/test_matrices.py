import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import graphssl
from graphssl import InputError, classify, from_matrix
from graphssl.testing import graphs

KARATE = nx.karate_club_graph()
LEADERS = {0: "a", 33: "b"}


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32, float])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
def test_every_sparse_form_gives_the_graph_s_answer(kind, layout, dtype):
    W = kind(nx.to_scipy_sparse_array(KARATE, dtype=dtype)).asformat(layout)
    expected = classify(KARATE, LEADERS, rule="laplacian").scores
    np.testing.assert_allclose(classify(W, LEADERS, rule="laplacian").scores, expected)


def test_repeated_entries_add_without_wrapping_or_touching_the_input():
    arrays = np.uint8([200, 7, 200, 0, 200, 200]), [1, 0, 1, 1, 0, 0], [0, 3, 6]
    W = sparse.csr_array(arrays)
    graph = from_matrix(W)
    assert graph.weights.toarray().tolist() == [[0, 400], [400, 0]]
    assert not graph.directed
    assert (W.data.tolist(), W.indices.tolist()) == (arrays[0].tolist(), [1, 0, 1, 1, 0, 0])


def test_a_kept_graph_is_read_only_and_independent_of_its_source():
    W = nx.to_scipy_sparse_array(KARATE, dtype=float)
    classify(W, LEADERS)
    graph = from_matrix(W)
    W.data[:] = 0
    assert graph.weights.sum() == 2 * KARATE.size("weight")
    with pytest.raises(ValueError, match="read-only"):
        graph.weights.data[0] = 1


@given(graphs(decades=100))
def test_a_matrix_is_directed_just_when_it_is_unsymmetric(G):
    W = nx.to_scipy_sparse_array(G, dtype=float)
    symmetric = np.allclose(W.toarray(), W.T.toarray(), rtol=1e-12, atol=0)
    assert from_matrix(W).directed != symmetric


def test_rounding_does_not_make_a_matrix_directed():
    assert not from_matrix(sparse.csr_array([[0, 0.1 + 0.2], [0.3, 0]])).directed


@given(graphs())
def test_to_networkx_gives_the_graph_back(G):
    H = graphssl.from_networkx(G, self_loops=True).to_networkx()
    assert type(H) is type(G)
    assert nx.utils.graphs_equal(H, G)


@pytest.mark.parametrize(
    ("W", "message"),
    [
        (sparse.csr_array((0, 0)), "no nodes"),
        (sparse.csr_array((2, 3)), "square"),
        (np.ones((2, 2)), "from_points"),
        (sparse.csr_array([[0, 1j], [1j, 0]]), "real numbers"),
        (sparse.csc_array([[0, 1], [np.nan, 0]]), r"edge \(1, 0\) has the weight nan"),
        (sparse.coo_array(([2, -1], ([0, 0], [1, 1])), (2, 2)), r"edge \(0, 1\)"),
        (sparse.csr_array(np.full((3, 3), 1e308)), "add up to more than"),
        (sparse.coo_array((2**40, 2**40)), "at most"),
    ],
)
def test_matrices_that_cannot_be_used(W, message):
    with pytest.raises(InputError, match=message):
        classify(W, {0: "a"})


def test_scores_too_large_for_memory_are_refused():
    n = 400_000
    with pytest.raises(InputError, match="400,000 nodes and 400,000 classes would need"):
        classify(sparse.eye_array(n, k=1, format="csr"), np.arange(n))


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


LAYOUTS = {
    "a column": lambda values: np.stack([values, values], axis=1)[:, 0],
    "backwards": lambda values: values[::-1].copy()[::-1],
    "read-only": read_only,
    "byte-swapped": lambda values: values.astype(values.dtype.newbyteorder()),
    "64 bits": lambda values: values.astype(f"{values.dtype.kind}8"),
    "misaligned": lambda values: np.frombuffer(b"-" + values.tobytes(), values.dtype, offset=1),
}


def laid_out(W, layout, names=("data", "indices", "indptr")):
    W = W.copy()
    W.indices, W.indptr = W.indices.astype(np.int32), W.indptr.astype(np.int32)
    for name in names:
        setattr(W, name, LAYOUTS[layout](getattr(W, name)))
    return W


@pytest.mark.parametrize("name", ["data", "indices", "indptr"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_matrix_s_arrays_may_lie_in_memory_in_any_way(layout, name, solver):
    W = nx.to_scipy_sparse_array(KARATE, dtype=float)
    expected = classify(W, LEADERS, rule="harmonic", solver=solver).scores
    found = classify(laid_out(W, layout, [name]), LEADERS, rule="harmonic", solver=solver).scores
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_so_may_those_of_every_other_sparse_input(layout, form):
    W = nx.to_scipy_sparse_array(KARATE, dtype=float, format=form)
    jobs = [
        lambda M: from_matrix(M).weights.toarray(),
        lambda M: graphssl.cluster(M, 2).columns,
        lambda M: graphssl.walks.hitting_times(M, pairs=[(0, 33)]),
        lambda M: graphssl.from_points(M, 3).weights.toarray(),
        lambda M: graphssl.from_points(np.eye(34), neighbors=M).weights.toarray(),
        lambda M: classify(KARATE, LEADERS, features=M).scores,
        lambda M: classify(KARATE, LEADERS).absorb(M).probabilities,
    ]
    for job in jobs:
        np.testing.assert_array_equal(job(laid_out(W, layout)), job(W))
