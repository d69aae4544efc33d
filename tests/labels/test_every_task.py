"""Each function that takes labels or values reads them by the same rules."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import graphssl
from graphssl import InputError, LabelWarning

PATH = nx.path_graph(6)
KNOWN = {0: 1, 1: 1, 4: 2, 5: 2}
TASKS = {
    "classify": lambda *given, **options: graphssl.classify(*given, **options).labels,
    "regress": lambda *given, **options: graphssl.regress(*given, **options).values,
    "tag": lambda *given, **options: graphssl.tag(*given, **options).labels,
    "suggest": graphssl.suggest,
    "evaluate": lambda *given, **options: graphssl.evaluate(*given, "harmonic", **options).tested,
}


@pytest.fixture(params=TASKS)
def task(request):
    return TASKS[request.param]


def test_labels_of_unknown_nodes_are_counted_and_refused_or_ignored(task):
    labels = KNOWN | {"x": 3, "y": 3, "z": None}
    with pytest.raises(InputError, match=r"'x' is not in the graph.*2 in all.*unknown=\"ignore\""):
        task(PATH, labels)
    assert task(PATH, labels, unknown="ignore") == task(PATH, KNOWN)
    with pytest.raises(InputError, match=r"of type str. No labelled node is in it"):
        task(PATH, {"0": 1, "5": 2}, unknown="ignore")
    with pytest.raises(InputError, match="'error' or 'ignore', not 'skip'"):
        task(PATH, KNOWN, unknown="skip")


def test_the_report_counts_the_ignored_labels():
    labels = KNOWN | {"x": 3, "y": 3, "z": None}
    result = graphssl.classify(PATH, labels, unknown="ignore")
    assert (result.report.ignored, result.classes) == (2, [1, 2])
    assert "left out: 2" in str(result.report)
    assert graphssl.regress(PATH, labels, unknown="ignore").report.ignored == 2
    assert graphssl.tag(PATH, labels, unknown="ignore").ignored == 2


def test_a_node_may_be_listed_twice_only_with_one_label(task):
    repeated = pd.Series([1, 1, 1, None, 2, 2], index=[0, 1, 1, 4, 4, 5])
    assert task(PATH, repeated) == task(PATH, KNOWN)
    with pytest.raises(InputError, match="Node 4 is listed twice, with different labels: 1 and 2"):
        task(PATH, pd.Series([1, 1, 2], index=[0, 4, 4]))


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("form", [list, np.array])
def test_a_sequence_is_refused_where_the_ids_give_another_order(task, form, first):
    G = nx.path_graph([first + node for node in (2, 0, 1, 3, 5, 4)])
    for graph in G, graphssl.from_networkx(G):
        with pytest.raises(InputError, match=r"enumerate\(labels.*zip\(G.nodes, labels"):
            task(graph, form([1, 1, np.nan, np.nan, 2, 2]))


def test_so_are_features_and_masks_but_not_an_order_that_the_user_chose():
    order = [2, 0, 1, 3, 5, 4]
    G = nx.path_graph(order)
    with pytest.raises(InputError, match=r"enumerate\(features\)"):
        graphssl.classify(G, KNOWN, features=np.eye(6))
    with pytest.raises(InputError, match="in place of a mask"):
        graphssl.coarsen(G, keep=np.arange(6) < 2)
    chosen = graphssl.from_matrix(nx.to_scipy_sparse_array(G), order)
    assert graphssl.classify(chosen, ["a", *[None] * 4, "b"]).labels[2] == "a"


@pytest.mark.parametrize("name", ["classify", "regress", "tag", "suggest"])
def test_one_warning_when_every_node_has_a_label(name):
    task, labels = TASKS[name], np.array([1, 1, 0, 0, 2, 2])
    with pytest.warns(LabelWarning, match="Every node has a .*unlabeled=") as caught:
        as_given = task(PATH, labels)
    assert [warning.filename for warning in caught] == [__file__]
    assert task(PATH, labels, unlabeled=None) == as_given
    assert task(PATH, labels, unlabeled=0) == task(PATH, KNOWN)


@pytest.mark.parametrize("form", [pl.Series, pa.array, lambda values: pa.chunked_array([values])])
def test_columns_of_other_libraries(task, form):
    assert task(PATH, form([1, 1, None, None, 2, 2])) == task(PATH, KNOWN)


def test_a_series_may_have_a_node_named_columns(task):
    G = nx.relabel_nodes(PATH, {0: "columns"})
    labels = {"columns": 1, 1: 1, 4: 2, 5: 2}
    assert task(G, pd.Series(labels)) == task(G, labels)


def test_so_may_features_and_functions():
    G = nx.path_graph(["columns", "rows"])
    numbers = pd.Series({"rows": 1.0, "columns": 3.0})
    assert graphssl.classify(G, {"rows": "a"}, features=numbers).labels["columns"] == "a"
    assert graphssl.calculus.smoothness(G, numbers) == pytest.approx(4)


@pytest.mark.parametrize("form", [list, tuple, np.array, lambda row: list(map(bool, row))])
def test_indicator_rows_are_not_taken_for_the_tags_0_and_1(form):
    with pytest.raises(InputError, match="indicator rows"):
        graphssl.tag(PATH, {0: form([1, 0, 1]), 5: form([0, 1, 0])})
    assert graphssl.tag(PATH, {0: [0], 5: [0, 1]}).classes == [0, 1]


def test_nan_is_no_node(task):
    edges = pd.DataFrame({"source": ["a", "b", "c"], "target": ["b", np.nan, np.nan]})
    with pytest.raises(InputError, match=r"One node is nan.*keep_default_na=False"):
        task(nx.from_pandas_edgelist(edges), {"a": 1})


def test_nor_does_nan_name_a_row():
    names = ["a", np.nan, "c"]
    with pytest.raises(InputError, match="One node is nan"):
        graphssl.from_matrix(nx.to_scipy_sparse_array(nx.path_graph(3)), names)
    with pytest.raises(InputError, match="One node is nan"):
        graphssl.from_points(np.eye(3), nodes=names)
    with pytest.raises(InputError, match="One node is nan"):
        graphssl.from_points(pd.DataFrame(np.eye(3), names))
