"""The commands rank, explain, suggest and evaluate."""

from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import graphssl

KARATE = "karate.csv --labels karate-labels.csv"


def frame(text):
    return pd.read_csv(StringIO(text), dtype={"node": str, "source": str})


def karate():
    return graphssl.files.read_graph("karate.csv")


@pytest.mark.parametrize(
    "text",
    [
        "33\n32\n23\n",
        "gene\r\n33\r\n\r\n32\r\n23\r\n23\r\n",
        "Officers of the club\n\nID;Name\n33;Ann\n32;Bo\n23;Cy\n",
        "33\n# found later\n32\n23\n",
        "33,1\n32,1\n23,1\n",
        "33,Ann\n32,Bo\n23,Cy\n",
        "node,label\n33,officer\n32,officer\n23,officer\n",
    ],
)
def test_rank_writes_what_the_library_gives(run, text):
    Path("known.txt").write_text(text, newline="")
    found = frame(run("rank karate.csv --positives known.txt")[0])
    expected = graphssl.rank(karate(), ["33", "32", "23"])
    assert found.node.tolist() == expected.top(99)
    assert found["rank"].tolist() == list(range(1, 32))
    np.testing.assert_allclose(found.score, expected.scores[expected.order], rtol=1e-5)


@pytest.mark.parametrize("text", ["33,32,23\n", "33 32\n"])
def test_nodes_side_by_side_are_not_cut_down_to_the_first(run, text):
    Path("known.txt").write_text(text)
    assert "a row has several nodes" in run("rank karate.csv --positives known.txt", 1)[1]


def test_a_list_of_names_that_hold_spaces(run):
    Path("friends.csv").write_text("from,to\nAnn Lee,Ann\nAnn,Cy\nCy,Cy Wu\n")
    Path("known.txt").write_text("Ann Lee\nCy Wu\n")
    assert set(frame(run("rank friends.csv --positives known.txt")[0]).node) == {"Ann", "Cy"}


def test_rank_with_all_its_options(run):
    Path("known.csv").write_text("node,weight\n33,0.5\n32,\n23,2\nnobody,1\n")
    Path("not.txt").write_text("0\n")
    Path("among.txt").write_text("8\n2\n30\n14\n33\n")
    line = "rank karate.csv --positives known.csv --negatives not.txt --candidates among.txt"
    assert "line 5: the node 'nobody' is not in the graph" in run(line, 1)[1]
    _, err = run(f"{line} --ignore-unknown --top 3 --p-values 49 --alpha 0.5 -o out.parquet")
    assert "1 left out" in err

    weights, among = {"33": 0.5, "32": 1, "23": 2}, ["8", "2", "30", "14"]
    expected = graphssl.rank(karate(), weights, ["0"], candidates=among, alpha=0.5)
    found = pd.read_parquet("out.parquet")
    assert (found.node.tolist(), found.reached.tolist()) == (expected.top(3), [True] * 3)
    np.testing.assert_allclose(found.p_value, expected.p_values(49)[expected.order[:3]])


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("node,label\n0,a\n33,b\n", "", "differ in column 'label'"),
        ("0,a\n33,b\n32,b\n", "", "differ in column '2'"),
        ("0,1\n33,0\n32,1\n", "", "differ in column '2'"),
        ("node,weight\n0,0\n", "", "above 0"),
        ("98\n99\n", "--ignore-unknown", "nor is any other"),
        ("0\n", "--negatives known.txt", "Node '0' is among both"),
        ("0\n", "-o known.txt", "it is an input"),
        ("0\n", "-o out.graphml", "rank writes .csv"),
        ("0\n", "--rule poisson", "cannot rank"),
        ("0\n", "--top -1", "--top"),
    ],
)
def test_bad_rankings(run, text, flags, message):
    Path("known.txt").write_text(text)
    assert message in run(f"rank karate.csv --positives known.txt {flags}", 1)[1]


def test_disease_genes_as_published(run, data):
    folder = data.parent / "suite" / "files"
    if not folder.exists():
        pytest.skip("the wide suite is not beside the data")
    line = f"rank {folder / 'PPI.txt'} --positives {folder / 'seed_genes.txt'} --top 100"
    assert "8 in all, give --ignore-unknown" in run(line, 1)[1]
    out, err = run(f"{line} --ignore-unknown")
    assert (len(frame(out)), "from 17 positives" in err) == (100, True)


def test_suggestions_can_be_filled_in_and_given_back(run):
    Path("people.csv").write_text("id,title\n" + "".join(f"{k},=no {k}\n" for k in range(34)))
    Path("among.txt").write_text("\n".join(map(str, range(1, 30))))
    flags = "--nodes people.csv --carry title --candidates among.txt --keep-labels -o next.csv"
    run(f"suggest {KARATE} 4 {flags}")
    sheet = pd.read_csv("next.csv")
    assert sheet.label.fillna("").tolist() == [""] * 4 + ["Mr. Hi", "Officer"]
    assert sheet.node[:4].between(1, 29).all()
    assert sheet.title.tolist() == [f"'=no {node}" for node in sheet.node]

    sheet.loc[:2, "label"] = "new"  # and one is left blank
    sheet.to_csv("next.csv", index=False, sep=";")
    out, err = run("classify karate.csv --labels next.csv")
    assert "5 labels: 3 of 'new'" in err
    assert (frame(out).set_index("node").label[sheet.node[:3].astype(str)] == "new").all()


@pytest.mark.filterwarnings("always::graphssl.UnreachedWarning")
def test_explain_writes_what_the_library_gives(run):
    Path("all.txt").write_text("node\nalone\n")
    found = frame(run(f"explain {KARATE} 8 alone --nodes all.txt")[0])
    graph = graphssl.files.read_graph("karate.csv", nodes=["alone"])
    with pytest.warns(graphssl.UnreachedWarning):
        expected = graphssl.classify(graph, {"0": "Mr. Hi", "33": "Officer"}).explain("8")
    assert found.node.tolist() == ["8", "8", "alone"]
    assert found.source[:2].tolist() == [part.node for part in expected]
    assert found.path[0] == f"8 > {expected[0].node}"
    np.testing.assert_allclose(found.share[:2], [part.share for part in expected], rtol=1e-4)
    assert found.iloc[2].drop(["node", "confidence", "features"]).isna().all()
    assert "'x' is not in the graph" in run(f"explain {KARATE} x", 1)[1]


def test_label_weights_come_from_a_column(run):
    Path("doubts.csv").write_text("node;label;sure\n0;a;0,1\n33;b;\n")
    found = frame(
        run("classify karate.csv --labels doubts.csv --label-weights sure --rule commute")[0]
    )
    expected = graphssl.classify(
        karate(), {"0": "a", "33": "b"}, label_weights={"0": 0.1}, rule="commute"
    )
    np.testing.assert_allclose(found.confidence, expected.confidence, atol=1e-5)


def test_evaluate_shows_classes_or_a_ranking(run):
    Path("six.csv").write_text("node,label\n0,a\n1,a\n3,a\n33,b\n32,b\n23,b\n")
    out, _ = run("evaluate karate.csv --labels six.csv --plot out.png --plot-of confusion")
    assert all(word in out for word in ("expected", "precision", "recall"))
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    Path("three.csv").write_text("node,label\n33,b\n32,b\n23,b\n")
    assert "median rank" in run("evaluate karate.csv --labels three.csv")[0]
