"""The command takes its defaults and its options from the library's signatures."""

import re
import sys
from pathlib import Path

import pytest

import graphssl
from graphssl.cli import defaults, main
from graphssl.cli.arguments import parse
from graphssl.cli.options import typed

DATA = Path(__file__).parents[2] / "examples/data"
KARATE = [str(DATA / "karate.csv"), "--labels", str(DATA / "karate-labels.csv")]


@pytest.fixture
def points(tmp_path):
    rows = [f"{i},{i % 7},{i * i % 11},{'ab'[i % 2] if i < 8 else ''}" for i in range(40)]
    (tmp_path / "points.csv").write_text("\n".join(["id,x,y,label", *rows]))
    return [str(tmp_path / "points.csv"), "--points", "--label-attr", "label"]


@pytest.mark.parametrize(
    ("function", "name", "default", "command"),
    [
        (graphssl.classify, "rule", "harmonic", "classify"),
        (graphssl.classify, "min_confidence", 0.99, "classify"),
        (graphssl.classify, "solver", "iterative", "classify"),
        (graphssl.from_points, "weighting", "binary", "classify"),
        (graphssl.from_points, "metric", "cosine", "classify"),
        (graphssl.evaluate, "folds", 2, "evaluate"),
    ],
)
def test_a_new_default_is_used_and_shown(
    function, name, default, command, points, monkeypatch, capsys
):
    rule = ["--rule", "harmonic"] if name == "solver" else []  # the default solves nothing here

    def output(*flags):
        assert main([command, *points, *rule, *flags]) == 0
        out, err = capsys.readouterr()
        # Leave out the time in the report, and the last column of an evaluation.
        return re.sub(r"[\d.]+ m?s\b| +\d+\.\d{3}$", "", out + err, flags=re.MULTILINE)

    before, expected = output(), output(f"--{name.replace('_', '-')}", str(default))
    monkeypatch.setitem(function.__kwdefaults__, name, default)
    assert output() == expected != before
    with pytest.raises(SystemExit):
        main([command, "--help"])
    help = " ".join(capsys.readouterr().out.split())
    assert re.search(rf"by default, (for points, )?{default} ", help)


@pytest.mark.parametrize(
    ("function", "line"),
    [
        (graphssl.Multilevel.__init__, ["classify", *KARATE, "--solver", "multilevel"]),
        (graphssl.cluster, ["cluster", KARATE[0], "2"]),
    ],
)
def test_options_go_to_the_default_coarsening(function, line, monkeypatch):
    arguments = parse([*line, "--delta", "0.2"])
    assert typed(arguments) == {"delta": 0.2}
    monkeypatch.setitem(function.__kwdefaults__, "coarsening", "heavy_edge")
    with pytest.raises(graphssl.InputError, match="no option 'delta'"):
        typed(arguments)


def test_a_new_parameter_becomes_an_option(monkeypatch):
    def from_points(X, *, metric="euclidean", weighting="auto", mutual=False, tree="kd"): ...

    monkeypatch.setattr(f"{defaults.FROM_POINTS.module}.from_points", from_points)
    arguments = parse(["classify", "points.csv", "--points", "--mutual", "1", "--tree", "2"])
    assert typed(arguments) == {"mutual": True, "tree": "2"}


@pytest.mark.parametrize(("text", "expected"), [("1", True), ("no", False), ("none", None)])
def test_a_switch_that_may_be_left_open(text, expected):
    arguments = parse(["classify", "points.csv", "--points", "--rescale", text])
    assert typed(arguments)["rescale"] is expected


@pytest.mark.parametrize(
    "name", [name for name, it in vars(defaults).items() if isinstance(it, defaults.Signature)]
)
def test_the_source_gives_the_defaults_that_importing_gives(name, monkeypatch):
    signature = getattr(defaults, name)
    expected = {name: p.default for name, p in signature.parameters().items()}
    module = sys.modules[signature.module]
    monkeypatch.delitem(sys.modules, signature.module)
    monkeypatch.setattr(defaults, "import_module", lambda _: module)
    assert {name: signature.default(name) for name in expected} == expected
