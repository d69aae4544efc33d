"""from_edges, with NetworkX's multigraphs as the reference."""

import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st
from scipy.sparse import coo_array

from graphssl import InputError, classify, from_edges, from_networkx
from graphssl.graph.tables import assembly, codes
from graphssl.kernels.compiled import hashing, sorting

TABLES = [dict, pd.DataFrame, pl.DataFrame, pa.table]
TYPED = {"source": [*"aab"], "target": [*"bcc"], "weight": [1, 2, 4], "kind": ["x", "y", "x"]}
NAMES = {
    "close": lambda k: k - 3,
    "far": lambda k: (k - 3) * 2**55,
    "text": lambda k: "é" * k + " x",
    "long": lambda k: f"one long prefix, {k}",
    "halves": lambda k: k / 2,
}


@pytest.fixture(params=["plain", "compiled"])
def path(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(assembly, "UNCOMPILED", 1)
        monkeypatch.setattr(codes, "UNCOMPILED", 1)
        monkeypatch.setattr(sorting, "BAND", 4)


def in_chunks(columns):
    return pa.Table.from_batches(pa.table(columns).to_batches(max_chunksize=3))


def as_categories(columns):
    return pd.DataFrame(columns).astype({"source": "category", "target": "category"})


def assert_same(graph, expected):
    assert (graph.nodes, graph.directed) == (expected.nodes, expected.directed)
    np.testing.assert_array_equal(graph.weights.indices, expected.weights.indices)
    np.testing.assert_array_equal(graph.weights.toarray(), expected.weights.toarray())


@pytest.mark.parametrize("form", [*TABLES, in_chunks, as_categories])
@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12), st.integers(0, 3)), min_size=1),
    st.sampled_from(list(NAMES.values())),
    *[st.booleans()] * 4,
)
def test_any_table(path, form, rows, name, directed, self_loops, weighted, bipartite):
    G = nx.MultiDiGraph() if directed else nx.MultiGraph()
    for a, b, weight in rows:
        ends = (("source", name(a)), ("target", name(b))) if bipartite else (name(a), name(b))
        G.add_edge(*ends, weight=weight)
    a, b, weights = zip(*rows, strict=True)
    columns = {"weight": list(weights), "target": list(map(name, b)), "source": list(map(name, a))}
    options = {"weight": "weight" if weighted else None, "self_loops": self_loops}
    graph = from_edges(form(columns), directed=directed, bipartite=bipartite, **options)
    assert_same(graph, from_networkx(G, **options))


def test_a_graph_large_enough_for_the_threads_and_a_growing_hash_table():
    rng = np.random.default_rng(0)
    a, b = (rng.random((2, assembly.UNCOMPILED)) ** 4 * 50_000).astype(int)
    weights = rng.random(len(a))
    table = pa.table({"source": a.astype(str), "target": b.astype(str), "weight": weights})
    W = from_edges(table, nodes=map(str, range(50_000))).weights
    half = coo_array((weights * (a != b), (a, b)), shape=W.shape).tocsr()
    assert abs(W - half - half.T).max() < 1e-9
    assert W.has_canonical_format
    assert (W != W.T).nnz == 0


def test_names_that_share_a_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(codes, "UNCOMPILED", 1)
    monkeypatch.setattr(hashing, "hashes_of", lambda texts: np.zeros(len(texts.offsets) - 1, int))
    for names in ["a", "b"], ["a", "aa"]:
        assert from_edges((names, ["c", "c"])).nodes == [names[0], "c", names[1]]


@pytest.mark.parametrize(
    "edges",
    [
        ([2, 0], [1, 1]),
        [[2, 0], [1, 1]],
        [(2, 1), (0, 1)],
        nx.DiGraph([(2, 1), (0, 1)]).edges,
        np.array([[2, 0], [1, 1]], ">u2"),
        np.array([[2, 1], [0, 1]]).T,
        (pd.Series([2, 0], dtype="Int64"), pl.Series([1.0, 1.0])),
    ],
)
def test_integers_in_arrays_are_sorted_so_that_labels_go_by_id(edges):
    graph = from_edges(edges, weight=[3, 1])
    assert graph.weights.toarray().tolist() == [[0, 1, 0], [1, 0, 3], [0, 3, 0]]
    assert classify(graph, ["a", None, "b"], rule="harmonic").labels == {0: "a", 1: "b", 2: "b"}


def test_a_table_s_order_is_not_taken_for_that_of_the_ids():
    table = {"source": [2, 0], "target": [1, 1]}
    with pytest.raises(InputError, match="another order"):
        classify(from_edges(table), ["a", None, "b"])
    assert classify(from_edges(table, nodes=range(3)), ["a", None, "b"]).labels[0] == "a"


def test_names_keep_python_s_equality():
    table = pd.DataFrame({"source": [(0, 1), 1, "1", 2**70], "target": [1.0, b"1", (0, 1), True]})
    assert from_edges(table).nodes == [(0, 1), 1, b"1", "1", 2**70]
    assert from_edges(([2**63 + 1], np.array([2**63 + 2], np.uint64))).weights.nnz == 2
    with pytest.raises(InputError, match="the number 2, and the other the text '2'"):
        from_edges({"source": [1, 2], "target": ["2", "x"]})


def test_polars_categories():
    table = pl.DataFrame(TYPED).cast({"source": pl.Categorical, "target": pl.Enum([*"zcb"])})
    assert_same(from_edges(table), from_edges(TYPED))


@pytest.mark.parametrize("form", [list, np.array, pd.Index, pl.Series])
def test_nodes_fix_the_order_and_add_isolated_ones(form):
    graph = from_edges(TYPED, nodes=form([*"czba"]))
    assert graph.nodes == [*"czba"]
    assert graph.strengths.tolist() == [6, 0, 5, 3]
    assert from_edges(([], []), nodes=form(["a"])).nodes == ["a"]


def test_one_side_of_a_bipartite_graph_may_have_all_the_labels():
    seen = pd.DataFrame({"user": [1, 2, 3, 4], "film": [1, 1, 2, 2]})
    graph = from_edges(seen, "user", "film", bipartite=True)
    labels = pd.concat({"user": pd.Series({1: "old", 4: "young"})})
    found = pickle.loads(pickle.dumps(classify(graph, labels))).labels
    assert [found["user", 2], found["film", 2]] == ["old", "young"]
    with pytest.raises(InputError, match=r"The graph has \('user', 1\)"):
        classify(graph, {1: "old"})
    assert from_edges(([1, 0], [0, 0]), bipartite=True).nodes == [
        ("source", 0),
        ("source", 1),
        ("target", 0),
    ]


@pytest.mark.parametrize("form", TABLES)
def test_types_weigh_edges_as_in_networkx(form):
    options = {"edge_type": "kind", "type_weights": {"x": 0.5, "y": 0, "unused": 1}}
    graph = from_edges(form(TYPED), **options)
    assert graph.weights.toarray().tolist() == [[0, 0.5, 0], [0.5, 0, 2], [0, 2, 0]]
    for kind in nx.Graph, nx.MultiGraph:
        G = nx.from_pandas_edgelist(pd.DataFrame(TYPED), edge_attr=True, create_using=kind)
        assert_same(graph, from_networkx(G, **options))
    with pytest.raises(InputError, match=r"\('a', 'c'\) has the type 'y'"):
        from_networkx(G, edge_type="kind", type_weights={"x": 1})


def test_a_column_is_found_in_another_case():
    assert_same(from_edges({name.title(): TYPED[name] for name in TYPED}), from_edges(TYPED))


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"source": "from"}, "no column 'from'.*'kind', 'source', 'target', 'weight'"),
        ({}, {"weight": "size"}, "no column 'size'"),
        ({"target": ["b", None, "c"]}, {}, "row 1 .* has no target"),
        ({"source": ["a", "a", " "]}, {}, "row 2 .* has no source"),
        ({"source": [1.0, np.nan, 2.0]}, {}, "row 1 .* has no source"),
        ({"source": [1, 2, None]}, {"bipartite": True}, "row 2 .* has no source"),
        ({"source": [None] * 3}, {}, "row 0 .* has no source"),
        ({"weight": [1, -2, 3]}, {}, "row 1 .* has the weight -2"),
        ({"weight": [1, 2, None]}, {}, "row 2 .* has no weight"),
        ({"weight": [np.inf, 2.0, 1.0]}, {}, "row 0 .* has the weight inf"),
        ({"weight": ["1", "2", "3"]}, {}, "row 0 .* has the weight '1'"),
        ({"weight": [1e300] * 3}, {}, "add up to more than"),
        ({}, {"edge_type": "kind", "type_weights": {"x": 1}}, "row 1 .* has the type 'y'"),
        ({}, {"edge_type": "kind", "type_weights": {"x": -1}}, "gives 'x' the weight -1"),
        ({}, {"type_weights": {"x": 1}}, "needs edge_type="),
        ({}, {"nodes": ["a", "b"]}, "row 1 .* has the target 'c', which is not in nodes="),
        ({}, {"nodes": [*"abca"]}, "'a' more than once"),
        ({}, {"weight": [1, 2]}, "2 entries for 3 edges"),
        ({}, {"directed": "no"}, "True or False"),
    ],
)
def test_a_fault_is_named_with_its_row(form, columns, options, message):
    with pytest.raises(InputError, match=message):
        from_edges(form(TYPED | columns), **options)


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (np.ones((3, 2), int), "transpose"),
        (([1, 2], [3]), "2 sources and 1 targets"),
        (([], []), "no nodes"),
        ((1, 2), "one value a row"),
        ("edges.csv", "read_graph"),
        (nx.path_graph(2), "as it is"),
        (pd.Series([1, 2]), "not Series"),
        (pl.LazyFrame(TYPED), "collect"),
    ],
)
def test_what_is_no_table_of_edges(edges, message):
    with pytest.raises(InputError, match=message):
        from_edges(edges)


def test_a_small_arrow_table_imports_neither_pandas_nor_numba():
    program = (
        "import sys, graphssl, pyarrow as pa, pyarrow.csv\n"
        "text = pa.py_buffer(b'source,target,weight\\na,b,2\\n')\n"
        "graphssl.from_edges(pa.csv.read_csv(text))\n"
        "assert not {'pandas', 'numba', 'networkx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
