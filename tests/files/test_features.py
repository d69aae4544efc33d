"""Points, and the features of a graph's nodes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from graphssl import FileWarning, InputError
from graphssl.files import read_features, read_points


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


def test_rows_keep_their_numbers(save):
    assert read_points(save("x,y\n1,2\n,\n\n# a note\n3,4\n,\n")).nodes == ["0", "2"]
    assert read_points(save(",\n1,2\n3,4\n")).nodes == ["1", "2"]


def test_an_index_that_parquet_stores_as_a_range(save):
    frame = pd.DataFrame({"id": range(1, 5), "x": [0.5, 1, 2, 3]}).set_index("id")
    assert read_points(save(frame.to_parquet(), "a.parquet")).nodes == ["1", "2", "3", "4"]


def test_the_labels_of_points_are_checked_as_any_others(save):
    with pytest.warns(FileWarning, match="different classes"):
        read_points(save("x,label\n1,red\n2,RED\n3,\n"))
    path = save("x,label\n" + "".join(f"{k % 7},p{k}\n" for k in range(30)))
    for label in None, "label":
        with pytest.raises(InputError, match="probably holds names"):
            read_points(path, label)


def test_columns_keep_their_kinds(save):
    text = "kind,shop_id,x,open,day\na,1,0.5,true,2024-01-31\na,1,NA,FALSE,\nb,2,,true,2024-02-01\n"
    X, nodes, _ = read_points(save(text))
    assert nodes == ["0", "1", "2"]
    assert X.schema.types == [pa.string(), pa.float64(), pa.bool_(), pa.timestamp("us")]
    assert X["x"].to_pylist() == [0.5, None, None]


@pytest.mark.parametrize("cell", ["mm", "inf", "#DIV/0!"])
def test_a_stray_word_does_not_turn_numbers_into_text(save, cell):
    path = save(f"x,y\n1,2\n3,{cell}\n5,6\n")
    with pytest.raises(InputError, match=f"line 3: column 'y' has '{cell}'.*--text-column"):
        read_points(path)
    assert read_points(path, text_columns=["y"]).X["y"].to_pylist() == ["2", cell, "6"]


def test_features_follow_the_graph_s_order_and_may_lack_a_node(save):
    path = save("id,x,y\nb,1,2\na,3,4\n")
    assert read_features(path, ["a", "b"]).tolist() == [[3, 4], [1, 2]]
    assert read_features(path, ["a", "c", "b"]).to_pydict() == {
        "x": [3, None, 1],
        "y": [4, None, 2],
    }
    with pytest.raises(InputError, match="the graph lacks the nodes 'b'"):
        read_features(path, ["a"])


@pytest.mark.parametrize(
    ("last", "cause"), [("Total,4,6", "totals"), ("From a survey", "one cell")]
)
def test_a_footer_is_no_point(save, last, cause):
    with pytest.raises(InputError, match=f"line 4: .*{cause}"):
        read_points(save(f"id,x,y\na,1,2\nb,3,4\n{last}\n"))


def test_a_first_column_of_the_graph_s_ids_names_the_rows(save):
    assert read_features(save("paper,x\n2,0.5\n0,1.5\n1,2.5\n"), range(3)).tolist() == [
        [1.5],
        [2.5],
        [0.5],
    ]


def test_the_only_column_of_features_names_no_nodes(save):
    X, nodes, _ = read_points(save("text,label\ngood film,a\nbad film,\n"))
    assert (X.to_pydict(), nodes) == ({"text": ["good film", "bad film"]}, ["0", "1"])


def test_percentages_and_money_are_numbers(save):
    for text in 'x,y\n50%,"$1,200.50"\n2.5%,-$3\n', "x;y\n50 %;1.200,50 €\n2,5 %;-3 €\n":
        assert read_points(save(text)).X.tolist() == [[0.5, 1200.5], [0.025, -3]]


def test_a_header_of_years_is_no_point(save):
    with pytest.raises(InputError, match="a header or a point"):
        read_points(save("2019,2020,2021\n1.5,2,3\n4,7,5\n"))
    assert len(read_points(save("10,20,30\n40,50,60\n")).X) == 2


def test_an_id_is_no_feature_in_a_file_as_in_a_frame(save):
    X, nodes, _ = read_points(save("UserID,x\n10,0.5\n11,1.5\n"))
    assert (X.tolist(), nodes) == ([[0.5], [1.5]], ["10", "11"])
