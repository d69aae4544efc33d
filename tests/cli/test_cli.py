import json
import subprocess
import sys
from io import StringIO
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphssl

KARATE = "karate.csv --labels karate-labels.csv"
G = nx.karate_club_graph()
LABELS = {0: "Mr. Hi", 33: "Officer"}


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        (
            "--rule consistency --alpha=0.5 --weight none",
            {"rule": "consistency", "alpha": 0.5, "weight": None},
        ),
        ("--rule harmonic --coarsening heavy_edge --levels 2", {"rule": "harmonic"}),
        ("--min-confidence 0.9", {"min_confidence": 0.9}),
    ],
)
def test_classify_writes_what_the_library_gives(run, flags, options):
    out, err = run(f"classify {flags} {KARATE}")
    found = pd.read_csv(StringIO(out), index_col="node").sort_index()
    expected = graphssl.classify(G, LABELS, **options).to_frame()
    assert found.label.fillna("").tolist() == expected.label.fillna("").tolist()
    np.testing.assert_allclose(found.confidence, expected.confidence, atol=1e-4)
    assert "34 nodes and 78 edges" in err


def test_a_weighting_and_its_options(run):
    graph = graphssl.from_networkx(G, weighting="gaussian", sigma=0.3)
    out, _ = run(f"classify {KARATE} --weighting gaussian --sigma 0.3")
    found = pd.read_csv(StringIO(out), index_col="node").sort_index()
    np.testing.assert_allclose(found.confidence, graphssl.classify(graph, LABELS).confidence, 1e-4)


def test_every_output_holds_the_same(run):
    expected = pd.read_csv(StringIO(run(f"classify {KARATE}")[0])).label.tolist()
    for suffix, read in {
        "csv": lambda path: pd.read_csv(path).label,
        "jsonl": lambda path: [json.loads(s)["label"] for s in Path(path).read_text().splitlines()],
        "parquet": lambda path: pd.read_parquet(path).label,
        "graphml": lambda path: nx.get_node_attributes(nx.read_graphml(path), "predicted").values(),
        "gexf": lambda path: nx.get_node_attributes(nx.read_gexf(path), "predicted").values(),
    }.items():
        assert run(f"classify {KARATE} -o out.{suffix}")[0] == ""
        assert list(read(f"out.{suffix}")) == expected


@pytest.mark.filterwarnings("default::graphssl.UnreachedWarning")
def test_attributes_node_tables_and_features(run):
    H = nx.Graph([("a", "b"), ("c", "d")])
    H.add_nodes_from([("a", {"side": -1}), ("c", {"side": 1}), "e"])
    nx.write_gml(H, "g.gml")
    nx.write_edgelist(H, "e.txt")
    Path("n.csv").write_text("Id,side\na,-1\nb,\nc,1\nd,\ne,\n")
    Path("x.csv").write_text("id,x\ne,9\nd,9\nc,9\nb,1\na,1\n")
    for graph in "g.gml", "e.txt --nodes n.csv":
        out, err = run(f"classify {graph} --label-attr side")
        assert out == "node,label,confidence\na,-1,1\nb,-1,1\nc,1,1\nd,1,1\ne,,0\n"
        assert "warning: 1 of 5 nodes are not reached" in err
        assert "\ne,1," in run(f"classify {graph} --label-attr side --features x.csv")[0]


def test_points_priors_and_a_marker(run):
    rows = (f"{x},{ {0: 'a', 99: 'b'}.get(x, 'NA') }\n" for x in range(100))
    Path("p.csv").write_text("x,class\n" + "".join(rows))
    assert "--unlabeled=NA" in run("classify --points p.csv", 1)[1]
    out, _ = run("classify p.csv --points --k 4 --unlabeled NA --priors a=3 b=1")
    assert 72 <= out.count(",a,") <= 78


def test_the_other_commands_and_their_pictures(run):
    Path("all.csv").write_text("".join(f"{v},{club}\n" for v, club in G.nodes(data="club")))
    out, _ = run("evaluate karate.csv --labels all.csv --rule auto poisson --plot e.svg")
    assert [line.split()[0] for line in out.splitlines()[1:4]] == ["rule", "auto", "poisson"]
    assert pd.read_csv(StringIO(run("cluster karate.csv 3 --plot c.png")[0])).label.nunique() == 3
    run(f"classify {KARATE} --plot r.pdf")
    assert [Path(name).read_bytes()[1:4] for name in ("e.svg", "c.png", "r.pdf")] == [
        b"?xm",
        b"PNG",
        b"PDF",
    ]
    assert "commute(alpha=0.9)  from graphssl-nx" in run("plugins")[0]
    assert "has all its properties" in run("check binary --examples 3")[0]
    assert "scale_invariant" in run("check consistency --diagonal 1", 1)[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("classify none.csv --labels karate-labels.csv", "none.csv: No such file"),
        ("classify karate.csv", "Give --labels"),
        (
            f"classify {KARATE} --rule commute --alhpa 1",
            "no option 'alhpa': the propagation plugin 'commute' has 'alpha'",
        ),
        (f"classify {KARATE} --rule magic", "no propagation plugin 'magic'"),
        (f"classify {KARATE} --weight wieght", "no column 'wieght'"),
        (f"classify {KARATE} --k 3", "need --points"),
        (f"classify {KARATE} --priors half", "pairs such as"),
        (f"classify {KARATE} -o ./karate-labels.csv", "is an input"),
        (f"classify {KARATE} -o out.xlsx", "must end in"),
        (f"classify {KARATE} -o none/out.csv --plot out.png", "folder does not exist"),
        ("check magic", "no plugin 'magic'"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(run, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    out, err = run(line, 1)
    assert (out, err.count("\n"), message in err) == ("", 1, True), err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def in_new_process(line, hidden=()):
    code = f"""
import atexit, sys
sys.modules.update(dict.fromkeys({hidden}))
atexit.register(lambda: print({{"numpy", "pandas", "numba"}} & sys.modules.keys()))
from graphssl.cli import main
sys.exit(main({line.split()}))"""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_help_and_small_files_import_nothing_slow(run):
    assert in_new_process("classify --help").stdout.endswith("\nset()\n")
    assert in_new_process(f"classify {KARATE}").stdout.endswith("\n{'numpy'}\n")


@pytest.mark.parametrize(
    ("line", "package", "extra"),
    [
        (f"classify {KARATE} --plot a.png", "matplotlib", "plot"),
        ("check binary", "hypothesis", "testing"),
    ],
)
def test_a_missing_extra_is_named(run, line, package, extra):
    done = in_new_process(line, [package])
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"needs {package}, which comes with the extra '{extra}'" in done.stderr


PAPERS = """id,title,year,field
a,"Genes, and proteins",1990,biology
b,Protein folding,1991,
c,Orbits of stars,1992,astronomy
d,Binary stars,1993,
e,More genes,1994,
f,,1995,
"""


@pytest.fixture
def papers(run):
    Path("papers.csv").write_text(PAPERS)
    Path("cites.csv").write_text("citing,cited\na,b\nc,d\nf,d\n")


def fields(out):
    return pd.read_csv(StringIO(out), index_col="node").label.to_dict()


@pytest.mark.filterwarnings("default")
def test_a_table_whose_last_column_is_mostly_empty(run, papers):
    out, err = run("classify cites.csv --labels papers.csv --label-attr field")
    assert fields(out) == dict.fromkeys("ab", "biology") | dict.fromkeys("cdf", "astronomy")
    assert "lacks the unlabelled nodes 'e'" in err


@pytest.mark.parametrize("features", ["title", "texts.csv", "pairs.csv"])
@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
def test_words_from_a_column_or_a_file(run, papers, features):
    titles = pd.read_csv("papers.csv").set_index("id").title
    titles.to_csv("texts.csv")
    titles.dropna().str.split().explode().to_csv("pairs.csv")
    out, _ = run(f"classify cites.csv --nodes papers.csv --label-attr field --features {features}")
    assert fields(out)["e"] == "biology"
    line = "classify cites.csv --nodes papers.csv --label-attr field --weighting gaussian"
    assert fields(run(f"{line} --features {features}")[0])["b"] == "biology"


def test_a_column_of_numbers_as_features(run, papers):
    line = "classify cites.csv --nodes papers.csv --label-attr field --rule logistic --features"
    assert fields(run(f"{line} year")[0])["e"] == "astronomy"
    assert "no column 'yaer'" in run(f"{line} yaer", 1)[1]
    Path("years.csv").write_text("id,year\na,1990\nb,soon\nc,1992\n")
    assert "'soon' in place of a number" in run(f"{line} years.csv", 1)[1]


def test_suggest_lists_what_the_library_does(run):
    given = {"0": "a", "33": "b"}
    tables = (f"--{flag} karate-labels.csv" for flag in ("labels", "nodes"))
    for flags, labels in ("", None), *((table, given) for table in tables):
        graph = graphssl.files.read_graph("karate.csv", nodes=given if "nodes" in flags else ())
        out, _ = run(f"suggest karate.csv 3 {flags}")
        assert out.split() == ["node,label", *(f"{v}," for v in graphssl.suggest(graph, labels, 3))]


def test_an_option_is_read_as_its_default_is(run, request):
    seen = []

    def shows(edges, *, flag=False, text="a", alpha=1.0):
        seen.append((flag, text, alpha))
        return edges.weight

    class Provider:
        @graphssl.hookimpl
        def register_weightings(self, register):
            register(shows)

    request.addfinalizer(graphssl.plugin.registry.installed.cache_clear)
    graphssl.register(Provider())
    line = f"classify {KARATE} --weighting shows"
    run(f"{line} --flag no --text 007 --alpha 2")
    run(f"{line} --text true --flag")
    assert seen == [(False, "007", 2), (True, "true", 1.0)]
    assert "yes or no" in run(f"{line} --flag maybe", 1)[1]
    assert "both 'shows' and 'commute'" in run(f"{line} --rule commute --alpha 0.5", 1)[1]
    assert "'shows' has 'alpha', 'flag', 'text'" in run(f"{line} --flga yes", 1)[1]
