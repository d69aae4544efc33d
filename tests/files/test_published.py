"""Files as others published them."""

import networkx as nx
import pytest

from graphssl import FileWarning, from_networkx
from graphssl.files import read_graph, read_labels, read_nodes, read_points
from tests.files.samples import edges_of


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


@pytest.fixture
def suite(data):
    if not (folder := data.parent / "suite" / "files").exists():
        pytest.skip("there is no suite beside GRAPHSSL_DATA")
    return folder


def test_edge_lists_of_the_suite(suite):
    assert len(edges_of(read_graph(suite / "adjacency_plain.csv"))) == 68
    with pytest.warns(FileWarning, match="'combined_score'"):
        assert len(edges_of(read_graph(suite / "string_old.tsv"))) == 156
    assert read_graph(suite / "string_old.tsv", weight="combined_score").weights.max() == 0.999
    genes = read_nodes(suite / "seed_genes.txt")
    assert read_graph(suite / "PPI.txt", nodes=genes).nodes[:2] == ["2717", "175"]


def test_tables_of_the_suite(suite):
    gods = read_nodes(suite / "myth_nodes.csv")
    graph = read_graph(suite / "myth_relationships.csv", nodes=gods)
    labels = read_labels(suite / "myth_nodes.csv", graph, "type", conflicts="ignore")
    assert (labels["Pasithea"], "Apollo" in labels) == ("Greek deity", False)
    X, nodes, species = read_points(suite / "penguins.csv", "species")
    assert (X.shape, len(nodes), len(set(species.values()))) == ((344, 6), 344, 3)
