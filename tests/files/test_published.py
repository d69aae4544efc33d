"""Files as others published them."""

import networkx as nx
import pytest

from graphssl import from_networkx
from graphssl.files import read_graph, read_labels, read_nodes


@pytest.mark.parametrize(
    ("name", "nodes", "weight"),
    [
        ("LesMiserables.gexf", 77, 820),
        ("chesapeake.mtx", 39, 170),
        ("cora.cites", 2708, 5429),
        ("email-Eu-core.txt", 1005, 24929),
        ("football.net", 115, 613),
        ("polblogs.gml", 1490, 19087),
        ("polbooks.gml", 105, 441),
        ("political-books-edges.csv", 105, 441),
    ],
)
def test_published_files(data, name, nodes, weight):
    G = read_graph(data / "files" / name)
    graph = from_networkx(G) if isinstance(G, nx.Graph) else G
    assert (len(graph), graph.undirected.weights.sum() / 2) == (nodes, weight)


def test_published_node_tables(data):
    books = read_nodes(data / "files" / "political-books-nodes.csv")
    assert books["2"] == {"Label": "Charlie Wilson's War", "political_ideology": "conservative"}
    labels = read_labels(data / "files" / "email-Eu-core-department-labels.txt")
    assert (len(labels), len(set(labels.values())), labels["0"]) == (1005, 42, "1")
