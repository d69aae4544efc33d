"""The formats of graph that are not tables."""

import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

from graphssl import InputError, classify, from_networkx
from graphssl.files import (
    read_graph,
    write_result,
)

EDGES = [("007", "NA", 0.5), ("NA", "1.0", 2), ("1.0", "Zoë", 1.25), ("Zoë", "007", 3)]


@pytest.fixture
def save(tmp_path):
    def save(text, name="file.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


def edges_of(graph):
    G = from_networkx(graph).to_networkx() if isinstance(graph, nx.Graph) else graph.to_networkx()
    return {(frozenset((u, v)), w) for u, v, w in G.edges(data="weight")}


EXPECTED = {(frozenset((u, v)), w) for u, v, w in EDGES}


def test_matrices(tmp_path):
    W = nx.to_scipy_sparse_array(nx.path_graph(4))
    sparse.save_npz(tmp_path / "a.npz", W)
    np.save(tmp_path / "a.npy", W.toarray())
    np.savez(tmp_path / "b.npz", edges=[[0, 1], [1, 2], [2, 3]], y=[0])
    io.mmwrite(tmp_path / "a.mtx", W)
    for path in tmp_path.iterdir():
        graph = read_graph(path)
        assert graph.nodes == list("1234" if path.suffix == ".mtx" else "0123")
        assert (graph.weights != W).nnz == 0


def test_pajek_with_arcs_and_edges_and_unnamed_vertices(save):
    G = read_graph(save('*Vertices 3\n1 "a b"\n*Arcs\n1 2 2\n*Edges\n2 3\n', "a.net"))
    assert edges_of(G) == {(frozenset(("a b", "2")), 2), (frozenset("23"), 1)}


def test_nothing_is_unpickled_and_a_huge_size_is_refused(save, tmp_path):
    np.savez(tmp_path / "a.npz", edges=np.array([print], object))
    with pytest.raises(InputError, match="allow_pickle"):
        read_graph(tmp_path / "a.npz")
    huge = "%%MatrixMarket matrix coordinate real general\n9000000000 9000000000 1\n1 1 1\n"
    with pytest.raises(InputError, match="GB of memory"):
        read_graph(save(huge, "a.mtx"))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.graphml").write_text("old")
    G = nx.path_graph(["a", "\x01"])
    with pytest.raises(InputError, match="XML cannot hold"):
        write_result(classify(G, {"a": 1}), path, G)
    assert ([*tmp_path.iterdir()], path.read_text()) == ([path], "old")
