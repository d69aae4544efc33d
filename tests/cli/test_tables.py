"""The command on tables as users hold them, and what it says of them."""

import os
import subprocess
import sys
from io import StringIO
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from tests.cli.test_cli import KARATE
from tests.default.helpers import missed


def table(out):
    return pd.read_csv(StringIO(out), index_col="node", dtype={"node": str})


def test_the_summary_says_how_each_file_was_read(run):
    Path("e.csv").write_text("My friends\n\nFrom,To,Weight\na,b,1\nb,c,2\n# soon\nc,d,1\n")
    Path("l.csv").write_text("name,class\na,red\nb,red\nd,blue\nz,blue\n")
    assert "--ignore-unknown" in run("classify e.csv --labels l.csv", 1)[1]
    assert run("classify e.csv --labels l.csv --ignore-unknown")[1].splitlines()[:3] == [
        "e.csv: 4 nodes and 3 edges; 3 rows, 1 title line, 1 empty line, 1 header line, 1 comment "
        "line; source in column 'From', target in column 'To', weight in column 'Weight'",
        "l.csv: 4 rows, 1 header line; node in column 'name'; label in column 'class'; 1 left out, "
        "as their nodes are not in the graph",
        "3 labels: 2 of 'red', 1 of 'blue'",
    ]


def test_files_in_two_encodings(run):
    Path("e.csv").write_bytes("from,to\nZoë,bo\n".encode("cp1252"))
    Path("l.csv").write_bytes("Zoë,café\n".encode())
    line = "cluster e.csv 1 --nodes l.csv --carry --encoding cp1252"
    assert "l.csv: it is UTF-8" in run(line, 1)[1]
    assert ",café\n" in run(f"{line} --other-encoding utf-8")[0]


def test_a_node_table_s_own_column_is_carried_to_the_output(run):
    Path("e.csv").write_text("a,kind,b\n0,cites,1\n1,cites,2\n2,mentions,3\n3,cites,4\n")
    Path("n.csv").write_text(
        "id,new_id,label,title\n50,0,x,=A\n60,1,,B\n70,2,,\n80,3,,D\n90,4,y,E\n"
    )
    line = "classify e.csv --source a --target b --nodes n.csv --rule harmonic --runner-up"
    assert "--node-column" in run(line, 1)[1]
    line += " --node-column new_id --edge-type kind --type-weights cites=1 mentions=0.5"
    assert run(f"{line} --carry title label")[0].splitlines()[:3] == [
        "node,label,confidence,second_label,second_probability,title,given_label",
        "0,x,1,,0,'=A,x",
        "1,x,0.8,y,0.2,B,",
    ]
    run(f"{line} -o out.parquet --carry")
    assert pd.read_parquet("out.parquet")["id"].tolist() == ["50", "60", "70", "80", "90"]
    assert "'title'" in run(f"{line} --carry tilte", 1)[1]


def test_a_graph_s_attributes_name_nodes_and_weigh_edges(run):
    G = nx.Graph([("n0", "n1", {"kind": "a"}), ("n1", "n2", {"kind": "b"})])
    nx.set_node_attributes(G, dict(zip(G, ["ann", "bo", "cy"], strict=True)), "name")
    nx.write_graphml(G, "g.graphml")
    Path("l.csv").write_text("ann,x\ncy,y\n")
    line = "classify g.graphml --labels l.csv --rule harmonic"
    assert "--node-column name" in run(line, 1)[1]
    out, _ = run(f"{line} --node-column name --edge-type kind --type-weights a=1 b=3")
    assert "\nbo,y,0.75\n" in out


def test_two_sides(run):
    Path("e.csv").write_text("user,film\n1,2\n2,1\n3,2\n")
    Path("l.csv").write_text("film,genre\n1,noir\n2,farce\n")
    assert "--bipartite" in run("classify e.csv --labels l.csv", 1)[1]
    for flag in "--labels", "--nodes":
        labels = table(run(f"classify e.csv {flag} l.csv --bipartite")[0]).label
        assert labels[["user:1", "user:2", "film:1"]].tolist() == ["farce", "noir", "noir"]


def program(line, limit="None", env=(), **options):
    code = f"""
import resource, sys
from graphssl.cli import run
{limit} and resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
sys.exit(run())"""
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | dict(env)
    command = [sys.executable, "-c", code, *line.split()]
    return subprocess.run(command, stderr=subprocess.PIPE, env=env, **options)


posix = pytest.mark.skipif(os.name != "posix", reason="needs limits on files, and /dev/stdin")


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_standard_output_that_is_cut_short_is_a_failure(run, unbuffered):
    with open("out.csv", "wb") as file:
        env = {"PYTHONUNBUFFERED": unbuffered}
        done = program(f"classify {KARATE} --rule harmonic", 100, env, stdout=file)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1), done.stderr


@posix
def test_a_failed_write_leaves_the_old_file(run):
    Path("out.parquet").write_text("old")
    before = set(Path().iterdir())
    assert program(f"classify {KARATE} --rule harmonic -o out.parquet", 100).returncode == 1
    assert (set(Path().iterdir()), Path("out.parquet").read_text()) == (before, "old")


@posix
def test_a_pipe_is_read_once_and_any_terminal_is_served(run):
    nodes = Path("karate-labels.csv").read_bytes()
    line = "classify karate.csv --nodes /dev/stdin --rule harmonic -o out.graphml"
    assert program(line, input=nodes).returncode == 0
    done = program("plugins", env={"PYTHONIOENCODING": "ascii"}, stdout=subprocess.PIPE)
    assert (done.returncode, b"harmonic" in done.stdout) == (0, True)


def write_towns():
    ages = [k if k % 7 else "NA" for k in range(20)]
    groups = ["xy"[k // 10] * (k % 5 == 0) for k in range(20)]
    rows = [f"n{k},{'ab'[k // 10]},{ages[k]},{groups[k]}" for k in range(20)]
    Path("n.csv").write_text("\n".join(["id,town,age,group", *rows]))
    Path("e.csv").write_text("from,to\n" + "".join(f"n{k},n{k + 1}\n" for k in range(19)))


@missed("it takes its labelled neighbour's class, at 0.99")
def test_a_column_that_fits_every_label_outweighs_one_labelled_neighbour(run):
    write_towns()
    out, _ = run("classify e.csv --nodes n.csv --features town,age")
    assert table(out).label.tolist()[9] == "x"


def test_mixed_columns_as_points_and_as_features(run):
    write_towns()
    for line in (
        "n.csv --points --label-attr group --k 3",
        "e.csv --nodes n.csv --features n.csv",
        "e.csv --nodes n.csv --features town,age",
    ):
        out, err = run(f"classify {line}")
        labels = table(out).label.tolist()
        assert (labels[:9], labels[10:]) == (["x"] * 9, ["y"] * 10)  # the test above has node 9
        assert "'town' (category of 2 values)" in err
        assert "group" not in err.splitlines()[-1]
