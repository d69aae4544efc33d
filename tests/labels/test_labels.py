import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphssl import InputError, classify

PATH = nx.path_graph(4)


def answer(labels, G=PATH, **options):
    return list(classify(G, labels, **options).labels.values())


@pytest.mark.parametrize(
    ("first", "second"),
    [(-1, 1), ("x", "y"), (2, 1), (1, "B"), (0, 1), (False, True), ((1, 2), (0,)), ("1", 1)],
)
def test_the_same_objects_come_back(rule, first, second):
    for labels in {0: first, 3: second}, [first, None, None, second]:
        found = answer(labels, rule=rule)
        assert all(a is b for a, b in zip(found, [first, first, second, second], strict=True))


def test_classes_are_sorted_and_never_depend_on_node_order():
    assert classify(PATH, [10, 9, None, 2.5]).classes == [2.5, 9, 10]
    assert (
        classify(PATH, ["B", None, 1, (0,)]).classes == classify(PATH, [(0,), 1, "B", None]).classes
    )


@pytest.mark.parametrize(
    "labels",
    [
        [5, None, np.nan, 7],
        [5, pd.NA, pd.NaT, 7],
        [5, "", " ", 7],
        [5, np.ma.masked, np.float32("nan"), 7],
        (5, None, None, 7),
        {0: 5, 1: None, 2: float("nan"), 3: 7},
        np.array([5, np.nan, np.nan, 7]),
        np.array([5, None, None, 7]),
        np.ma.array([5, 9, 9, 7], mask=[0, 1, 1, 0]),
        np.ma.array([5, "x", "y", 7], mask=[0, 1, 1, 0], dtype=object),
        pd.Series([7, 5], index=[3, 0]),
        pd.Series([5, None, None, 7], dtype="Int64"),
        pd.Series([5, None, None, 7], dtype="category"),
        pd.Categorical([5, None, None, 7]),
    ],
)
def test_every_way_to_say_unlabelled(labels):
    assert answer(labels) == [5, 5, 7, 7]


def test_an_attribute_is_read_by_name_and_label_is_the_default():
    G = nx.path_graph(4)
    nx.set_node_attributes(G, {0: "x", 1: None, 3: "y"}, "label")
    nx.set_node_attributes(G, {0: 0, 3: 1}, "side")
    assert "".join(classify(G).labels.values()) == "xxyy"
    assert answer("side", G) == [0, 0, 1, 1]
    with pytest.raises(InputError, match=r"'Side'.*'label', 'side'"):
        classify(G, "Side")


@pytest.mark.parametrize(
    "form", [np.array, list, pd.Series, lambda y: np.array(y, float), lambda y: dict(enumerate(y))]
)
def test_minus_one_is_ambiguous_when_nothing_is_missing(form):
    labels = form([0, -1, -1, 1])
    with pytest.raises(InputError, match=r"unlabeled=-1.*unlabeled=None"):
        classify(PATH, labels)
    assert answer(labels, unlabeled=-1) == [0, 0, 1, 1]
    assert answer(labels, unlabeled=None) == [0, -1, -1, 1]


def test_any_marker_can_mean_unlabelled():
    assert answer(np.array(["a", "?", "?", "b"]), unlabeled="?") == list("aabb")


def test_names_in_the_label_attribute_are_not_classes():
    G = nx.karate_club_graph()
    nx.set_node_attributes(G, {node: f"member {node}" for node in G}, "label")
    with pytest.raises(InputError, match=r"every node has a class of its own.*'club'"):
        classify(G)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "2 labels for 4 nodes"),
        (np.eye(4), r"shape \(4, 4\)"),
        ({0, 1}, "not set"),
        (None, "not NoneType"),
        ({2: ["a", "b"]}, "Node 2 .* hashable"),
        (pd.Series(["a", "b"], index=[1, 1]), "Node 1 is listed twice"),
        (pd.DataFrame({"label": [0, 1, 0, 1]}), "one of its columns"),
    ],
)
def test_labels_that_cannot_be_read(labels, message):
    with pytest.raises(InputError, match=message):
        classify(PATH, labels)


def test_arrays_do_not_distort_classes_or_markers():
    big = 2**60
    assert answer(pd.array([big + 1, None, None, big + 2])) == [big + 1, big + 1, big + 2, big + 2]
    assert answer(np.array(["a", np.nan, -1, "b"]), unlabeled=-1) == list("aabb")
    assert answer({0: (1, 2), 3: np.int64(3)})[1] == (1, 2)


def test_names_are_noticed_even_if_two_nodes_share_one():
    G = nx.karate_club_graph()
    nx.set_node_attributes(G, {node: max(node, 1) for node in G}, "label")
    with pytest.raises(InputError, match="class of its own"):
        classify(G)
    with pytest.raises(InputError, match=r"dict\(labels\)"):
        classify(G, list(G.nodes(data="club")))


def test_tables_as_pandas_reads_them():
    G = nx.Graph([("a", "b"), ("c", "d")])
    G.add_node("e")
    columns = {"field": ["x", None, "y", None, None, None], "title": [*"ppq", None, "q", "r"]}
    papers = pd.DataFrame(columns, list("abcdez"))  # z is on no edge
    for words in papers.title, papers[["title"]]:
        found = classify(G, papers.field, features=words).labels
        assert found == dict(zip("abcde", "xxyyy", strict=True))
    unindexed = papers.reset_index()
    for labels, words in (unindexed.field, None), (papers.field, unindexed.title):
        with pytest.raises(InputError, match="set_index"):
            classify(G, labels, features=words)


def test_a_node_outside_the_graph_may_be_marked_unlabelled():
    labels = pd.Series({"unreached": 0, "b": 1, "elsewhere": -1})
    found = classify(nx.path_graph(["unreached", "b"]), labels, unlabeled=-1).labels
    assert found == {"unreached": 0, "b": 1}
