"""Edge lists and adjacency matrices."""

import gzip
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphssl import FileWarning, InputError
from graphssl._utils import memory
from graphssl.files import Dialect, delimited, read_graph, read_labels
from tests.files.samples import CLEAN, EDGES, EXPECTED, edges_of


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
        ('a,"b\nb,c\nc,d\nd,a\n', "line 1: a quotation mark"),
        (",a,b\n,b,c\n", "the first column is empty"),
        (",a,b\na,0,2\nb,2,0\nTotal,2,2\n", "no adjacency matrix"),
        (",x,y,z\nann,0,1,1\nbo,1,0,1\n", "no adjacency matrix"),
        (",2,1\n1,3,1\n3,2,4\n", "its first cell is empty"),
        ("who,whom,from,to\nann,bo,2001-05,2003-01\nbo,cy,,\n", "which columns are the ends"),
        ("1 2 1082040961000\n2 3 1082155839000\n", "may hold times"),
        (",friend,n\nann,bo,1\nbo,cy,2\n", "--source and --target"),
        ("source,target,weight\na,b,$5\nb,c,5 €\n", "line 3: .* in place of a number"),
        ("1 2 1 1999\n2 3 1 2000\n", "4 columns and no header"),
        ("source,target\na,Zoë\n".encode("cp1252"), "line 2: this is not utf-8"),
        ("source,target\na,b\n".encode("utf-16"), "--encoding"),
    ],
)
def test_a_bad_or_ambiguous_edge_list_names_the_cause(save, text, message):
    with pytest.raises(InputError, match=f"file.csv.*{message}"):
        read_graph(save(text))


def test_what_may_be_a_slip_is_read_as_written_with_a_warning(save):
    with pytest.warns(FileWarning, match="'Bo' and 'bo' look alike"):
        assert len(read_graph(save("source,target\nann,Bo\nbo,ann\n"))) == 3
    with pytest.warns(FileWarning, match="different classes"):
        assert len(set(read_labels(save("1,red\n2,RED\n")).values())) == 2
    with pytest.warns(FileWarning, match="--weight count"):
        assert read_graph(save("source,target,count\na,b,5\n")).weights.max() == 1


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


@pytest.mark.parametrize("top", ["# source target timestamp", "% who whom time", "u v date"])
def test_times_are_no_weights(save, top):
    assert read_graph(save(f"{top}\n1 2 1999\n2 3 2000\n")).weights.max() == 1
    with pytest.raises(InputError, match="may hold times"):
        read_graph(save("1 2 1082040961\n2 3 1082155839\n"))


@pytest.mark.parametrize(
    ("top", "sides"),
    [
        ("user_id,item_id", ["user_id", "item_id"]),
        ("vendor,city", ["vendor", "city"]),
        ("% bip", ["source", "target"]),
    ],
)
def test_two_sides_that_share_ids(save, top, sides):
    path = save(f"{top}\n1,1\n1,2\n2,2\n")
    with pytest.raises(InputError, match="--bipartite"):
        read_graph(path)
    assert read_graph(path, bipartite=False).nodes == ["1", "2"]
    graph = read_graph(path, bipartite=True)
    assert set(graph.nodes) == {f"{side}:{k}" for side in sides for k in (1, 2)}
    for text in f"{sides[1]},label\n2,a\n", f"{sides[1]}:2,a\n":
        assert read_labels(save(text), graph) == {f"{sides[1]}:2": "a"}
    with pytest.raises(InputError, match="which side"):
        read_labels(save("2,a\n"), graph)


@pytest.mark.parametrize("top", ["user_id,friend_id", "gene_a,gene_b", "follower,followee", "i,j"])
def test_ends_of_one_kind_need_no_option(save, top):
    assert read_graph(save(f"{top}\n1,2\n2,3\n")).nodes == ["1", "2", "3"]


@pytest.mark.parametrize(
    "top", ["u,v", "V1,V2", "gene1,gene2", "Protein A,Protein B", "parent,child", "0,1"]
)
def test_usual_headers_over_names(save, top):
    assert read_graph(save(f"{top}\na,b\nb,c\n")).nodes == ["a", "b", "c"]


@pytest.mark.parametrize("text", ["v1,v2\nv3,v4\n", "user1,item7\nuser2,item9\n"])
def test_a_first_edge_whose_ends_do_not_come_again(save, text):
    assert len(read_graph(save(text))) == 4


def test_a_stacked_matrix_has_its_ends_in_two_indexes(save):
    stacked = pd.Series([0.5, 2], [[7, 8], [8, 9]])
    assert edges_of(read_graph(save(stacked.rename("n").to_csv()), weight=None)) == edges_of(
        nx.path_graph("789")
    )


def test_a_float_column_of_parquet_names_the_same_nodes(save):
    frame = pd.DataFrame({"source": [1, 10**15], "target": [1e15, 3.0]})
    assert read_graph(save(frame.to_parquet(), "a.parquet")).nodes == ["1", str(10**15), "3"]
    for target, cause in (np.nan, "row 1: this edge lacks"), (1e17, "names in column 'target'"):
        with pytest.raises(InputError, match=cause):
            read_graph(save(frame.assign(target=target).to_parquet(), "a.parquet"))


def test_an_index_is_no_end(save):
    frame = pd.DataFrame({"u": [0, 1, 2], "v": [1, 2, 3]})
    for text in frame.to_csv(), frame.set_axis([0, 1], axis=1).to_csv():
        assert edges_of(read_graph(save(text))) == edges_of(nx.path_graph("0123"))


@pytest.mark.parametrize(
    ("cells", "decimal"),
    [(['"12,500"', "900"], "."), (['"12,500.0"', "900"], None), (["12 500", '"900,0"'], None)],
)
def test_marks_for_thousands(save, cells, decimal):
    path = save("source,target,weight\na,b,{}\nb,c,{}\n".format(*cells))
    assert set(read_graph(path, dialect=Dialect(decimal=decimal)).weights.data) == {12_500, 900}


def test_columns_by_name_or_number(save):
    path = save("kind,head,tail,n\ncites,a,b,2\nmentions,b,c,4\n")
    with pytest.raises(InputError, match=r"--source and --target, from 'head', 'kind'"):
        read_graph(path)
    types = {"edge_type": "kind", "type_weights": {"cites": 1, "mentions": 0.25}}
    graph = read_graph(path, source="head", target="3", weight="n", **types)
    assert edges_of(graph) == {(frozenset("ab"), 2), (frozenset("bc"), 1)}
    with pytest.raises(InputError, match="no column 'haed', only 'head'"):
        read_graph(path, source="haed", target="tail")
    with pytest.raises(InputError, match=r"line 3: .*'mentions'"):
        read_graph(
            path, source="2", target="3", weight=None, **types | {"type_weights": {"cites": 1}}
        )


@pytest.mark.parametrize("names", ["abcd", ["0", "1", "2", "3"], ["10", "20", "30", "40"]])
def test_an_adjacency_matrix(save, names):
    G = nx.path_graph(names)
    G.add_edge(names[0], names[2], weight=2.5)
    frame = nx.to_pandas_adjacency(G)
    texts = [
        frame.to_csv(),
        frame[::-1].to_csv(sep=";", decimal=","),
        frame.to_csv(index_label="id"),
    ]
    texts += [frame.replace(0, np.nan).to_csv()]
    texts += [frame.to_csv(header=False, index=False)] * (names[0] == "0")
    for text in texts:
        assert edges_of(read_graph(save(text))) == edges_of(G), text


@pytest.mark.parametrize("name", ["07", "+7", "-0", "0x7", "0X7", "7.5", str(2**63 + 7)])
def test_a_late_name_among_whole_numbers_stays_as_written(save, monkeypatch, name):
    monkeypatch.setattr(delimited, "BLOCK", 7)
    for count in 100, 101, 102:
        graph = read_graph(save("".join(f"{k},{k + 1}\n" for k in range(count)) + f"7,{name}"))
        assert graph.nodes == [*map(str, range(count + 1)), name]


def test_the_memory_check_counts_the_names(save, monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "_free_host_bytes", lambda: 200_000)
    assert len(read_graph(save("1,2\n" * 1000))) == 2
    with pytest.raises(InputError, match="GB of memory"):
        read_graph(save("".join(f"{k},{k + 1000}\n" for k in range(1000))))


def test_the_memory_check_counts_what_parquet_stores_once(save, monkeypatch):
    frame = pd.DataFrame({"source": ["a" * 1000] * 1000, "target": "b"})
    path = save(frame.to_parquet(), "a.parquet")
    assert read_graph(path).weights.max() == 1000
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "_free_host_bytes", lambda: 1_000_000)
    with pytest.raises(InputError, match="GB of memory"):
        read_graph(path)
