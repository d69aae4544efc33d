"""A graph that is saved comes back the same. Only other programs' files may be refused."""

import json
from collections import Counter
from datetime import date
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import io, sparse

from graphssl import InputError, classify
from graphssl.files import read_graph, write_result

WRITTEN = pytest.mark.parametrize("suffix", ["graphml", "gexf"])
ODD_NAMES = [
    "007",
    "7",
    "7.0",
    "1e+05",
    "NA",
    "nan",
    "O'Brien",
    "New York",
    "#a",
    "%a",
    "*a",
    "a:",
    "é",
]
# Those that mean something to a format, or to NetworkX.
ODD_KEYS = ["id", "label", "type", "key", "start", "end", "pid", "viz", "parents", "spells", "a:b"]

names = st.sampled_from(ODD_NAMES) | st.text("a1 '\"&<>\\,;[]\t\r\n\u2028", min_size=1, max_size=4)
values = names | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.just("")
attributes = st.dictionaries(st.sampled_from([*ODD_KEYS, "source", "x y"]), values, max_size=3)
weights = st.sampled_from([1, 3, 0.5, 1e-7, 1e20])


@st.composite
def graphs(draw, names=names, attributes=attributes, weights=weights):
    G = draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]))()
    nodes = draw(st.lists(names, min_size=2, max_size=5, unique=True))
    G.add_nodes_from((node, draw(attributes)) for node in nodes)
    ends = st.sampled_from(nodes)
    for u, v in [*nx.utils.pairwise(nodes), *draw(st.lists(st.tuples(ends, ends), max_size=4))]:
        G.add_edges_from([(u, v, draw(attributes) | {"weight": draw(weights)})])
    return G


def edges(G, keep):
    pair = tuple if G.is_directed() else frozenset
    return Counter(
        (pair((u, v)), frozenset(item for item in row.items() if keep(item[0])))
        for u, v, row in G.edges(data=True)
    )


def written(G, path, labels):
    result = classify(G, labels, rule="harmonic")
    write_result(result, path, G)
    return result, read_graph(path)


@WRITTEN
@given(G=graphs(weights=st.sampled_from([1, 3, 0.5, 1e-3])), label=names.filter(str.strip))
def test_what_we_write_reads_back_the_same(tmp_path, suffix, G, label):
    _, H = written(G, tmp_path / f"a.{suffix}", {next(iter(G)): label})
    added = {"predicted": label, "confidence": 1}
    assert list(H.nodes(data=True)) == [(v, row | added) for v, row in G.nodes(data=True)]
    # GEXF gives an id to each edge that has none.
    has_ids = suffix == "graphml" or all("id" in row for *_, row in G.edges(data=True))
    assert edges(H, lambda key: has_ids or key != "id") == edges(
        G, lambda key: has_ids or key != "id"
    )


SAVE = {
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "gml": nx.write_gml,
    "net": nx.write_pajek,
    "adjlist": nx.write_adjlist,
    "json": lambda G, path: path.write_text(json.dumps(nx.node_link_data(G, edges="links"))),
}
words = st.sampled_from(ODD_NAMES) | st.text("a1'\"&<\\,;[]", min_size=1, max_size=4)


@pytest.mark.parametrize("suffix", SAVE)
@given(data=st.data())
def test_what_networkx_writes_is_the_same_graph_or_refused(tmp_path, suffix, data):
    usable = words if suffix == "net" else names
    if suffix == "adjlist":  # NetworkX quotes nothing there, so such names never reach the file
        usable = words.filter(lambda name: " " not in name and not name.startswith('"'))
    G = data.draw(graphs(usable, st.just({})))
    SAVE[suffix](G, path := tmp_path / f"a.{suffix}")
    try:
        H = read_graph(path, directed=G.is_directed() if suffix == "adjlist" else None)
    except InputError as error:
        refusal = str(error)
        assert suffix == "adjlist" or ("nan" in G and "--names exact" in refusal)
        return
    kept = set() if suffix == "adjlist" else {"weight"}
    assert (list(H), edges(H, kept.__contains__)) == (list(G), edges(G, kept.__contains__))


@given(
    st.integers(0, 999),
    st.sampled_from([float, np.float32, int, np.uint8]),
    st.booleans(),
    st.booleans(),
)
def test_what_scipy_writes_is_the_same_matrix(tmp_path, seed, dtype, symmetric, dense):
    rng = np.random.default_rng(seed)
    W = (rng.integers(0, 9, (4, 4)) / 2).astype(dtype)
    W = W + W.T if symmetric else W
    io.mmwrite(path := tmp_path / "a.mtx", W if dense else sparse.coo_array(W))
    assert read_graph(path, self_loops=True).weights.toarray().tolist() == W.tolist()


class Town(nx.Graph):
    def __init__(self, name):
        super().__init__(name=name)


@WRITTEN
def test_python_s_and_numpy_s_values_are_written(tmp_path, suffix):
    G = Town("Ur")
    G.add_node(0, id="x", age=1, born=date(2000, 1, 2), tags=["a", np.int8(1)], gap=pd.NA)
    G.add_node(1, id="x", age=2.5, ok=np.True_, tags=np.array([0.5]), gap=None)
    G.add_edge(0, 1, weight=np.float32(0.5), type="cites")
    G.add_edge(1, 2, weight=np.int64(3), share=Fraction(1, 4))
    _, H = written(G, path := tmp_path / f"a.{suffix}", {0: np.str_("red")})
    added = {"predicted": "red", "confidence": 1}
    assert H.nodes["0"] == {"id": "x", "age": 1, "born": "2000-01-02", "tags": '["a", 1]'} | added
    assert H.nodes["1"] == {"id": "x", "age": 2.5, "ok": True, "tags": "[0.5]"} | added
    for K in H, getattr(nx, f"read_{suffix}")(path):
        assert dict(K.nodes(data="age")) == {"0": 1, "1": 2.5, "2": None}
        assert list(K.edges(data="weight")) == [("0", "1", 0.5), ("1", "2", 3)]
        assert (K["0"]["1"]["type"], K["1"]["2"]["share"]) == ("cites", 0.25)


def test_gephi_s_drawing_and_captions_are_kept(tmp_path):
    G = nx.path_graph("ab")
    G.add_node("a", label="Ann", viz={"size": 2.0, "position": {"x": 1.0, "y": 2.0}})
    written(G, path := tmp_path / "a.gexf", {"a": "red"})
    node = nx.read_gexf(path).nodes["a"]
    assert node["label"] == "Ann"
    assert node["viz"] == {"size": 2, "position": {"x": 1, "y": 2, "z": 0}}


@WRITTEN
@pytest.mark.parametrize(
    ("node", "message"), [("\x01", "XML cannot"), ("\ud800", "XML cannot"), ("1", "written alike")]
)
def test_a_failed_write_leaves_the_old_file(tmp_path, suffix, node, message):
    (path := tmp_path / f"out.{suffix}").write_text("old")
    G = nx.path_graph([1, node])
    with pytest.raises(InputError, match=message):
        write_result(classify(G, {1: "a"}), path, G)
    assert ([*tmp_path.iterdir()], path.read_text()) == ([path], "old")


@WRITTEN
def test_a_result_of_the_first_release_opens_whole(suffix):
    G = read_graph(Path(__file__).with_name("released") / f"result.{suffix}")
    zoe = "Zoë & <co>"
    assert dict(G.nodes(data="predicted")) == {"007": "red", zoe: "red", "NA": "blue", "7": "blue"}
    assert G.nodes[zoe] == {"age": 2.5, "predicted": "red", "confidence": pytest.approx(10 / 11)}
    assert [(row["weight"], row.get("type")) for *_, row in G.edges(data=True)] == [
        (2, "cites"),
        (0.5, None),
        (0.25, None),
        (3, None),
    ]
