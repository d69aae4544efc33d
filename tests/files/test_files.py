"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import sparse

from graphssl import FileWarning, InputError, classify, from_matrix, from_networkx
from graphssl.files import (
    Dialect,
    headers,
    read_graph,
    read_labels,
    read_nodes,
    read_points,
    write_result,
)

EDGES = [("007", "NA", 0.5), ("NA", "1.0", 2), ("1.0", "Zoë", 1.25), ("Zoë", "007", 3)]
CLEAN = {
    "edges": "source,target,weight\n" + "".join(f"{u},{v},{w}\n" for u, v, w in EDGES),
    "labels": "node,label\n007,red\nNA,\n1.0,red\nZoë,blue\n",
    "points": "id,x,y,label\n007,0.5,1,red\nNA,2.25,-3,\nZoë,1e3,0.125,blue\n",
}


def headless(text):
    return text.partition("\n")[2]


def european(text):
    return (
        text.replace(",", ";").replace("0.5", "0,5").replace(".25", ",25").replace(".125", ",125")
    )


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


SAVED = {
    "clean": str,
    "semicolons": european,
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", " | "),
    "mark": lambda text: "\ufeff" + text,
    "cr": lambda text: text.replace("\n", "\r"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "capitals": lambda text: text.partition("\n")[0].upper() + "\n" + headless(text),
    "comments": lambda text: '# by "me", today\n' + text.replace("\nNA", "\n% a, b\nNA") + "#end",
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "My data, 2nd try\n\n" + text,
    "padded title": lambda text: european("My data,,\n,,\n" + text.replace("\n", ",\n")),
    "excel hint": lambda text: "sep=;\n" + european(text),
    "quoted": quoted,
    "spaces": lambda text: text.replace(",", ", ").replace("\n", " \n"),
    "index": lambda text: "".join(
        f"{i - 1 if i else ''},{s}\n" for i, s in enumerate(text.splitlines())
    ),
    "hashed header": lambda text: "#" + text,
}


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


@pytest.mark.parametrize("how", SAVED)
def test_tables_as_people_save_them(save, how):
    graph = read_graph(save(SAVED[how](CLEAN["edges"])))
    assert (graph.nodes, edges_of(graph)) == (["007", "NA", "1.0", "Zoë"], EXPECTED)
    labels = read_labels(save(SAVED[how](CLEAN["labels"])), graph)
    assert labels == {"007": "red", "1.0": "red", "Zoë": "blue"}
    X, nodes, labels = read_points(save(SAVED[how](CLEAN["points"])))
    assert X.tolist() == [[0.5, 1], [2.25, -3], [1000, 0.125]]
    assert (nodes, labels) == (["007", "NA", "Zoë"], {"007": "red", "Zoë": "blue"})


@pytest.mark.parametrize(
    "text",
    [
        headless(CLEAN["edges"]),
        "Friends\n" + headless(CLEAN["edges"]),
        european(headless(CLEAN["edges"])),
        european(headless(CLEAN["edges"])).replace(";", " "),
        "# Nodes: 4\n# FromNodeId\tToNodeId\n" + headless(CLEAN["edges"]).replace(",", "  "),
        "Weight,Target,Source\n" + "".join(f"{w},{v},{u}\n" for u, v, w in EDGES),
        "Project:,X\nDate:,2024-01-01\n" + CLEAN["edges"],
        CLEAN["edges"].replace("\nNA", " # a note\nsource,target,weight\nNA"),
        '"from" "to" "weight"\n'
        + "".join(f'"{k}" "{u}" "{v}" {w}\n' for k, (u, v, w) in enumerate(EDGES, 1)),
        "who,whom,Weight\n" + headless(CLEAN["edges"]),
        "".join(f"{u} {v} {{'kind': 'x', 'weight': {w}}}\n" for u, v, w in EDGES),
    ],
)
def test_edge_lists_of_other_shapes(save, text):
    assert edges_of(read_graph(save(text, "edges.txt"))) == EXPECTED


@pytest.mark.parametrize(
    "text", ["a,b\nb,c\nc,a\n10,11\n", "x,1,2\n1,2\n2,x\n3,4\n", "u,v\nv,w\nw,u\nw,x\n"]
)
def test_no_edge_is_taken_for_a_title(save, text):
    assert len(edges_of(read_graph(save(text)))) == 4


def test_names_may_hold_anything(save):
    graph = read_graph(save('source,target\n"Doe, J.","say ""hi""\nthen"\n#python,New York\n'))
    assert graph.nodes == ["Doe, J.", 'say "hi"\nthen', "#python", "New York"]


def test_repeats_add_loops_go_and_a_missing_weight_is_1(save):
    path = save("1 2 2\n2 1 3\n2 3\n3 3 4\n1 3 0\n", "edges.txt")
    assert read_graph(path).weights.toarray().tolist() == [[0, 5, 0], [5, 0, 1], [0, 1, 0]]
    directed = read_graph(path, directed=True, self_loops=True)
    assert directed.weights.toarray().tolist() == [[0, 2, 0], [3, 0, 1], [0, 0, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("source,target\n", "no rows below"),
        ("source,target\na,b\nc,\n", "line 3: this edge lacks"),
        ("source,target\na,b\nDoe, J,b\nb,c\n", "line 3: there are 3 cells"),
        ("source,target,weight\n\na,b,1\nb,c,heavy\n", "line 4: .* 'heavy' in place of a number"),
        ("source,target,weight\na,b,nan\n", "line 2: .* 'nan' in place"),
        ("source,target,weight\na,b,-1\n", "line 2: the weight is -1"),
        ('source,target,weight\na,b,"1,234"\n', "line 2: .* decimals or thousands"),
        ("source;target;weight\na;b;1.234\nb;c;7\n", "line 2: .* decimals or thousands"),
        ("source;target;weight\na;b;0,5\nb;c;0.5\n", "line 2: .*'0,5'"),
        ('source,target\na,b\n"c,d\ne,f\n', "line 3: a quotation mark"),
        ("follower,followed\nann,bo\nbo,cy\n", "line 1: .* a header or an edge"),
        ("source,target\na,b\n#a,c\nb,c\n", "line 3: '#a' may start a comment"),
        ("Network 2024\n1 2\n2 3\n", "a header or an edge"),
        ("Class of 2024\nann bo\nbo cy\n", "a header or an edge"),
        ("person,friend,2020\na,b,1\nb,c,2\n", "a header or an edge"),
        ("year,person,friend\n1999,a,b\n2000,b,c\n", "which columns are the ends"),
        ("source,target,weight\n1,2,0,5\n2,3,1,5\n", "line 2: there are 4 cells"),
        ("a b\nb c\n#todo check\nc a\n", "line 3: '#todo' may start"),
        ("1 2 1 1999\n2 3 1 2000\n", "4 columns and no header"),
        ("source,target\na,Zoë\n".encode("cp1252"), "line 2: this is not utf-8"),
        ("source,target\na,b\n".encode("utf-16"), "--encoding"),
    ],
)
def test_a_bad_or_ambiguous_edge_list_names_the_cause(save, text, message):
    with pytest.raises(InputError, match=f"file.csv.*{message}"):
        read_graph(save(text))


def test_what_may_be_a_slip_is_read_as_written_with_a_warning(save):
    with pytest.warns(FileWarning, match="'bo' and 'Bo' look alike"):
        assert len(read_graph(save("source,target\nann,Bo\nbo,ann\n"))) == 3
    with pytest.warns(FileWarning, match="different classes"):
        assert len(set(read_labels(save("1,\u00e9\n2,e\u0301\n")).values())) == 2
    with pytest.warns(FileWarning, match="--weight count"):
        assert read_graph(save("source,target,count\na,b,5\n")).weights.max() == 1


def test_a_dialect_settles_what_is_ambiguous(save):
    path = save("who;whom;n\nZoë;bo;1.234\n".encode("cp1252"))
    graph = read_graph(path, weight="n", dialect=Dialect(decimal=".", encoding="cp1252"))
    assert edges_of(graph) == {(frozenset(("Zoë", "bo")), 1.234)}


@pytest.mark.parametrize(
    "text", ["1,a\n3,b\n", "paper,topic\n1,a\n3,b\n", "Class;ID\na;1\nb;3\n", "1 a\n2\n3 b\n1 a\n"]
)
def test_labels_match_the_graph_s_own_nodes(save, text):
    assert read_labels(save(text), nx.path_graph(4)) == {1: "a", 3: "b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,a\n01,b\n", "line 2: the node '01' is not in the graph"),
        ("1,a\n2,b\n1,b\n", "line 3: '1' is labelled 'b', but 'a' above"),
        ("id,age,town\n1,30,x\n", "--label-attr"),
        ("node,label\n1,\n", "no node has a label"),
        ("Id,Label,side\n0,w,a\n1,x,a\n2,y,b\n3,z,b\n", "probably holds names.*'side'"),
    ],
)
def test_bad_label_files(save, text, message):
    with pytest.raises(InputError, match=message):
        read_labels(save(text), nx.path_graph(4))


def test_points_without_names_are_numbered(save, tmp_path):
    X = np.random.default_rng(0).normal(size=(3, 6))
    pd.DataFrame(X).to_csv(tmp_path / "a.csv")
    pd.DataFrame(X).to_csv(tmp_path / "b.csv", index=False, sep=";", decimal=",")
    pd.DataFrame(X, columns=list("abcdef")).to_parquet(tmp_path / "c.parquet")
    np.savetxt(tmp_path / "d.txt", X)
    np.save(tmp_path / "e.npy", X)
    np.savez(tmp_path / "f.npz", X=X, y=X[0])
    for path in tmp_path.iterdir():
        assert (read_points(path).X.tolist(), read_points(path).nodes) == (X.tolist(), list("012"))
    assert read_points(save("sample_id,x,target\n7,0.5,1\n"))[1:] == (["7"], {"7": "1"})
    with pytest.raises(InputError, match="line 3: column 'y' has nothing in place of a number"):
        read_points(save("x,y\n1,2\n3,\n"))


def test_every_format_of_graph(tmp_path):
    G = nx.Graph()
    G.add_weighted_edges_from(EDGES)
    nx.write_graphml(G, tmp_path / "a.graphml.gz")
    nx.write_gexf(G, tmp_path / "a.GEXF")
    nx.write_gml(G, tmp_path / "a.gml")
    nx.write_pajek(G, tmp_path / "a.net")
    for key in "links", "edges":
        (tmp_path / f"{key}.json").write_text(json.dumps(nx.node_link_data(G, edges=key)))
    nx.to_pandas_edgelist(G).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN["edges"].encode()))
    for path in tmp_path.iterdir():
        assert edges_of(read_graph(path)) == EXPECTED, path


@pytest.mark.parametrize("suffix", "graphml gexf gml net json mtx npy npz parquet csv.gz".split())  # noqa: SIM905
def test_a_broken_or_missing_file_is_named(save, tmp_path, suffix):
    for path in save("{<", f"bad.{suffix}"), tmp_path / f"none.{suffix}":
        with pytest.raises(InputError, match=path.name):
            read_graph(path)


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


texts = st.text("a1.=+-@'\"#%,; \t\né", min_size=1, max_size=5).filter(lambda s: s == s.strip())


@given(st.lists(texts, min_size=2, max_size=5, unique=True), texts)
def test_what_we_write_we_read_back(tmp_path, names, label):
    graph = from_matrix(sparse.csr_array(np.ones((len(names),) * 2)), names)
    write_result(classify(graph, {names[0]: label}), tmp_path / "out.csv")
    assert read_labels(tmp_path / "out.csv", graph) == dict.fromkeys(names, label)


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    G = nx.path_graph(["=1+1", "-1", "+1.5e3", "@x", "-a", "'=b", "a;=c"])
    write_result(classify(G, {"-1": "+x"}), tmp_path / "out.csv")
    cells = ["'=1+1", "-1", "+1.5e3", "'@x", "'-a", "''=b", '"a;=c"']
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [f"{c},'+x,1" for c in cells]


ODD_LINES = [
    "",
    "7{0}8{0}",
    "{0}",
    ";{0}|",
    "7{0}{0}8",
    " 7 {0} é ",
    "7",
    "7{0}8{0}9{0}1",
    "# 1",
    '"7"{0}8',
]


@pytest.mark.parametrize("delimiter", [",", "\t", " ", ";"])
@pytest.mark.parametrize("odd", ["7{0}8", "\ufeff7{0}8", *ODD_LINES])
def test_a_long_file_is_read_as_a_short_one_is(tmp_path, monkeypatch, delimiter, odd):
    lines = [f"{k}{delimiter}{k + 1}" for k in range(400)]
    lines[298] = lines[350] = odd.format(delimiter)
    (path := tmp_path / "edges.txt").write_text("A title\n\n" + "\n".join(lines) + "\n", "utf-8")

    def read():
        try:
            graph = read_graph(path)
        except InputError as error:
            return str(error)
        return graph.nodes, graph.weights.toarray().tolist()

    quickly = read()
    monkeypatch.setattr(headers, "HEAD", 1000)
    assert quickly == read()


def test_a_plain_long_file_does_take_the_quick_way(tmp_path, monkeypatch):
    """Otherwise the test above would compare the slow reader with itself."""
    regular, answers = headers.regular, []

    def recorded(*arguments):
        answers.append(regular(*arguments))
        return answers[-1]

    monkeypatch.setattr(headers, "regular", recorded)
    (path := tmp_path / "edges.txt").write_text("".join(f"{k},{k + 1}\n" for k in range(400)))
    assert len(read_graph(path)) == 401
    assert [bool(columns) for columns in answers] == [True]
