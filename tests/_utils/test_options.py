"""An option that is on or off takes nothing else."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphssl
from graphssl import InputError, calculus, files, walks

G = nx.karate_club_graph()
W = nx.to_scipy_sparse_array(G)
X = np.random.default_rng(0).normal(size=(50, 80))
f = np.arange(34.0)
LABELS = {0: "a", 1: "a", 32: "b", 33: "b"}
EDGES = Path(__file__).parents[2] / "examples/data/karate.csv"
FLAGS = [
    ("self_loops", graphssl.classify, G, LABELS),
    ("self_loops", graphssl.classify, W, LABELS),
    ("self_loops", graphssl.classify, graphssl.from_matrix(W), LABELS),
    ("self_loops", graphssl.evaluate, G, LABELS, "harmonic"),
    ("self_loops", graphssl.tag, G, {0: ["a"], 33: ["b"]}),
    ("self_loops", graphssl.regress, G, {0: 1.0, 33: 2.0}),
    ("self_loops", graphssl.from_networkx, G),
    ("self_loops", graphssl.from_matrix, W),
    ("self_loops", files.read_graph, EDGES),
    ("directed", files.read_graph, EDGES),
    ("header", files.Dialect),
    ("exact", graphssl.Multilevel),
    ("rescale", graphssl.from_points, X),
    ("normalized", walks.green_matrix, G),
    ("normalized", walks.hitting_times, G),
    ("normalized", walks.commute_times, G),
    ("normalized", calculus.laplacian, G),
    ("normalized", calculus.edge_derivative, G, f),
    ("normalized", calculus.local_variation, G, f),
    ("normalized", calculus.smoothness, G, f),
    ("normalized", calculus.cost, G, f, f, 1.0),
]


@pytest.mark.parametrize("case", FLAGS, ids=lambda case: f"{case[1].__name__}-{case[0]}")
def test_a_flag_takes_only_bools(case):
    name, function, *arguments = case
    function(*arguments, **{name: np.False_})
    for wrong in "no", "", 0, 1, [False], np.array([True, False]):
        with pytest.raises(InputError, match=f"{name} must be True"):
            function(*arguments, **{name: wrong})


def test_none_is_a_flag_only_where_it_is_the_default():
    with pytest.raises(InputError, match="exact must be True or False, not None"):
        graphssl.Multilevel(exact=None)


@pytest.mark.parametrize("on", [True, False])
def test_numpy_s_bools_mean_what_python_s_do(on):
    expected = graphssl.from_points(X, denoise=on).weights
    assert (graphssl.from_points(X, denoise=np.bool_(on)).weights != expected).nnz == 0
    assert (graphssl.from_points(X, denoise=not on).weights != expected).nnz > 0


def test_denoise_is_a_flag_or_a_count():
    with pytest.raises(InputError, match="denoise must be"):
        graphssl.from_points(X, denoise="no")


@pytest.mark.parametrize("on", [True, False])
def test_a_header_may_be_given_as_numpy_s_bool(on, tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("1,2\n3,4\n")
    graph = files.read_graph(path, dialect=files.Dialect(header=np.bool_(on)))
    assert len(graph) == (2 if on else 4)
