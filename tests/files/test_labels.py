"""Tables of nodes and their labels."""

import networkx as nx
import pandas as pd
import pytest

from graphssl import FileWarning, InputError
from graphssl.files import read_labels, read_nodes


@pytest.mark.parametrize(
    "text",
    [
        "1,a\n3,b\n",
        "1 a\n2 \n3 b\n",
        "paper,topic\n1,a\n3,b\n",
        "Class;ID\na;1\nb;3\n",
        "1 a\n2\n3 b\n1 a\n",
    ],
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


def test_labels_of_nodes_that_are_not_in_the_graph(save):
    path = save("node,label\n1,a\n8,b\n9,b\n")
    with pytest.raises(
        InputError, match=r"line 3: the node '8' .* 2 in all, give --ignore-unknown"
    ):
        read_labels(path, range(4))
    assert read_labels(path, range(4), unknown="ignore") == {1: "a"}


def test_marks_for_no_label(save):
    path = save("node,label\n0,1.0\n1,-1.0\n2,n/a\n3,2.0\n")
    with pytest.raises(InputError, match="--unlabeled=n/a"):
        read_labels(path, range(9), unlabeled="-1")
    assert read_labels(path, range(9), unlabeled=["-1", "n/a"]) == {0: "1.0", 3: "2.0"}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"club": [1, 2, 3]}, index=[0, 33, 16]),
        pd.DataFrame({"club": [1, 2, 3]}, index=range(5, 8)),
        pd.DataFrame({"club": [1, 2, 3]}),
        pd.DataFrame({"age": [7, 7, 9], "label": [1, 2, 3]}, index=[0, 33, 16]),
        pd.DataFrame({"club": [1, 2, 3], "member": [4, 5, 6]}).set_index("member"),
    ],
)
def test_pandas_index_names_the_nodes_in_parquet_as_in_csv(save, frame):
    for path in save(frame.to_csv()), save(frame.to_parquet(), "a.parquet"):
        assert read_labels(path, range(34)) == dict(zip(frame.index, "123", strict=True))


def test_another_column_names_the_nodes(save):
    path = save("id,new_id,label\n70,0,a\n80,1,\n1,2,b\n")
    with pytest.raises(InputError, match=r"'new_id' than in 'id'.*--node-column"):
        read_labels(path, range(3), unknown="ignore")
    assert read_labels(path, range(3), node_column="new_id") == {0: "a", 2: "b"}
    assert read_nodes(path, node_column="new_id")["1"] == {"id": "80"}


def test_a_node_with_several_rows(save):
    path = save("id,kind,home\n0,god,sea\n0,nymph,sea\n1,god,\n1,god,sky\n")
    assert read_nodes(path)["0"] == {"kind": "god; nymph", "home": "sea"}
    with pytest.raises(InputError, match=r"line 3: '0' .*--ignore-conflicts"):
        read_labels(path, column="kind")
    assert read_labels(path, column="kind", conflicts="ignore") == {"1": "god"}


def test_a_first_row_that_may_be_a_misspelt_node_gets_a_warning(save):
    with pytest.warns(FileWarning, match="header, since 'anm' is no node"):
        assert read_labels(save("anm,red\nbo,blue\n"), ["ann", "bo"]) == {"bo": "blue"}


def test_the_nodes_may_be_an_array(save):
    assert read_labels(save("1,a\n3,b\n"), pd.RangeIndex(4)) == {1: "a", 3: "b"}


def test_parquet_s_lists_are_attributes_like_any_others(save):
    frame = pd.DataFrame({"node": ["a", "b"], "tags": [["x", "y"], None]})
    assert read_nodes(save(frame.to_parquet(), "a.parquet")) == {
        "a": {"tags": "['x', 'y']"},
        "b": {},
    }
