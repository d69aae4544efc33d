"""A file means the same on Dask as on one machine."""

import dask.dataframe as dd
import pandas as pd
import pytest

import graphssl
from graphssl._utils import memory
from graphssl.cli import main
from graphssl.distributed import classify, edges
from graphssl.files import Dialect

PATH = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3], "weights": [1, 1, 9]})
EXPECTED = {"0": "a", "1": "a", "2": "b", "3": "b"}


def labels_of(path, **options):
    found = classify(path, {0: "a", 3: "b"}, rule="harmonic", **options).compute()
    assert found.confidence.min() == pytest.approx(10 / 19, abs=1e-4)  # so the weights counted
    return dict(zip(map(str, found.node), found.label, strict=True))


def test_a_pattern_that_matches_compressed_files(tmp_path):
    PATH[:2].to_csv(tmp_path / "part-0.csv.gz", index=False)
    PATH[2:].to_csv(tmp_path / "part-1.csv", index=False, sep=";")
    assert labels_of(tmp_path / "part-*") == EXPECTED


def test_parquet_by_its_very_name_and_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(edges, "ROWS", 1)
    PATH[:1].to_parquet(tmp_path / "e1.parquet")
    PATH.set_index("source").to_parquet(tmp_path / "e[1].parquet", row_group_size=1)
    PATH.astype({"target": float}).to_parquet(tmp_path / "floats.parquet")
    assert (
        labels_of(tmp_path / "e[1].parquet") == labels_of(tmp_path / "floats.parquet") == EXPECTED
    )


def test_a_frame_s_columns():
    frame = dd.from_pandas(PATH.rename(columns={"source": "a", "target": "b"}), 2)
    assert labels_of(frame, source="a", target="b") == EXPECTED


def test_two_spellings_in_different_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(edges, "PART", 7)
    (path := tmp_path / "e.csv").write_text(
        "Title\n# source target weight\n0,1,1\n\n1,2,1\n2.0,3.0,9\n"
    )
    with pytest.raises(graphssl.InputError, match="--names merged"):
        labels_of(path)
    assert labels_of(path, dialect=Dialect(names="merged")) == EXPECTED


def test_a_compressed_file_that_would_not_fit(tmp_path, monkeypatch):
    PATH.to_csv(path := tmp_path / "e.csv.gz", index=False)
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "_free_host_bytes", lambda: 100)
    with pytest.raises(graphssl.InputError, match="uncompressed or in parts"):
        labels_of(path)


def test_the_command_s_summary(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    PATH.to_csv("e.csv", index=False)
    (tmp_path / "labels.csv").write_text("0,a\n3,b\n9,b\n")
    command = ["classify", "e.csv", "--labels", "labels.csv", "--scheduler", "local"]
    assert (main(command), main([*command, "--ignore-unknown"])) == (1, 0)
    err = capsys.readouterr().err
    assert "weight in column 'weights'; 4 nodes, from 3 rows" in err
    assert "left out: 1" in err
