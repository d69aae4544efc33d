"""Results, written and read back."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import sparse

from graphssl import InputError, classify, from_matrix
from graphssl.files import read_labels, read_nodes, write_result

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


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_result_of_the_first_release_opens_whole(suffix):
    path = Path(__file__).with_name("released") / f"result.{suffix}"
    labels = {"007": "-1", "NA": "-1", "7": "=a", "7.0": "=a", 'Zoë, "Z"': "NA", "# 1": "NA"}
    assert read_labels(path) == labels
    assert list(read_nodes(path)) == [*labels, "=alone"]
    assert float(read_nodes(path)["7"]["confidence"]) == 1


def test_the_runner_up(tmp_path):
    result = classify(nx.path_graph(5), {0: "a", 4: "b"}, rule="harmonic")
    for suffix, read in ("csv", pd.read_csv), ("parquet", pd.read_parquet):
        write_result(result, path := tmp_path / f"out.{suffix}", runner_up=True)
        assert read(path).second_label.fillna("").tolist() == ["", "b", "b", "a", ""]
        assert read(path).second_probability.tolist() == pytest.approx([0, 0.25, 0.5, 0.25, 0])


def test_nodes_that_would_be_written_alike_are_refused(tmp_path):
    with pytest.raises(InputError, match="written alike"):
        write_result(classify(nx.path_graph([1, "1"]), {1: "a"}), tmp_path / "out.csv")
