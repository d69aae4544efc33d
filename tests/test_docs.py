"""The code in the README, the docs, the docstrings and the examples runs."""

import doctest
import re
import runpy
import shlex
import shutil
import sys
from operator import attrgetter
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from sklearn.datasets import load_digits

import graphssl
from graphssl.cli import main
from graphssl.plugin import registry

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A folder to work in, with the examples' files."""
    shutil.copytree(ROOT / "examples" / "data", tmp_path / "examples" / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


def code(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize("page", list(filter(code, PAGES)), ids=lambda page: page.name)
def test_a_page_s_code_runs(page, request, scratch):
    if page.name == "gpu.md":
        request.getfixturevalue("cupy")
    request.addfinalizer(registry.installed.cache_clear)
    Path("page.py").write_text(code(page), "utf-8")  # Hypothesis reads its tests' source
    runpy.run_path("page.py", run_name="page")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize(
    "name",
    [
        "available",
        "classify",
        "cluster",
        "coarsen",
        "from_edges",
        "from_matrix",
        "from_networkx",
        "from_points",
        "evaluate",
        "regress",
        "suggest",
        "tag",
        "Result.absorb",
        "Result.explain",
        "sklearn.GraphClassifier",
        "walks.hitting_times",
        "walks.commute_times",
        "calculus.cost",
    ],
)
def test_a_docstring_s_example(name):
    function = attrgetter(name)(graphssl)
    example, *_ = doctest.DocTestFinder().find(function, globs={function.__name__: function})
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md", "docs/large.md"])
def test_a_page_s_commands_run(page, scratch):
    commands = re.findall(
        r"(?m)(?:^|/)graphssl (\w+ examples/.*|plugins|check .*)$", (ROOT / page).read_text("utf-8")
    )
    assert commands
    assert [main(shlex.split(command)) for command in commands] == [0] * len(commands)


def test_the_digits_example(scratch):
    assert runpy.run_path(str(ROOT / "examples" / "digits.py"))["right"] > 0.93 * 1797


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
@pytest.mark.parametrize("name", ["citations", "social_network"])
def test_the_examples_on_published_files(data, scratch, monkeypatch, capsys, name):
    if name == "citations":  # the file has no fields, so communities stand in for them
        edges = data / "files" / "cora.cites"
        G = nx.read_edgelist(edges)
        groups = sorted(nx.community.louvain_communities(G, seed=0), key=len)[-7:]
        lines = [f"{v}\tfield {k}" for k, group in enumerate(groups) for v in sorted(group)[::15]]
    else:
        edges = data / "files" / "email-Eu-core.txt"
        lines = (
            (data / "files" / "email-Eu-core-department-labels.txt").read_text().split("\n")[::5]
        )
    Path("known.txt").write_text("\n".join(lines))
    monkeypatch.setattr(sys, "argv", ["", str(edges), "known.txt"])
    result = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["result"]
    assert (result.columns >= 0).mean() > 0.6
    assert re.search("Read these next: \\d|nearest are \\d", capsys.readouterr().out)


def test_the_karate_club(capsys):
    runpy.run_path(str(ROOT / "examples" / "karate_club.py"))
    assert "33 of 34 members" in capsys.readouterr().out


def test_the_paper_s_whole_framework():
    found = runpy.run_path(str(ROOT / "examples" / "lnp_multilevel.py"))
    assert len(found["hierarchy"].graphs) > 2
    assert np.mean(found["exact"].columns == found["y"]) > 0.95
    assert np.mean(found["exact"].columns == found["single"].columns) > 0.98
    assert (
        found["exact"].labels
        == graphssl.classify(found["graph"], found["labels"], rule="consistency", alpha=0.99).labels
    )


def test_the_toy_problem_s_figure(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["toy_problem.py", str(tmp_path / "picture.png")])
    right = runpy.run_path(str(ROOT / "examples" / "toy_problem.py"))["accuracies"]
    assert right.pop("(d) normalised") == 1 > 0.9 > max(right.values())


def test_the_usps_figure_on_smaller_digits(tmp_path, monkeypatch):
    X, y = load_digits(return_X_y=True)
    np.savez(tmp_path / "digits.npz", X=X[:500] / 16, y=y[:500])
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(
        sys, "argv", ["", str(tmp_path / "digits.npz"), str(tmp_path / "a.png"), "2"]
    )
    found = runpy.run_path(str(ROOT / "examples" / "usps.py"))
    rows = found["draws"][50][0]
    result = graphssl.classify(
        found["graph"], {i: y[i] for i in rows}, rule="consistency", alpha=0.95
    )
    error = 100 * np.delete(result.columns != y[:500], rows).mean()
    assert found["walk"][0.95][50][0] == pytest.approx(error, abs=0.5)


def test_the_papers_page_names_tests_that_exist():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/**/*.py"))
    names = re.findall(r"`(test_\w+)`", (ROOT / "docs" / "papers.md").read_text("utf-8"))
    assert len(names) > 30
    assert [name for name in names if f"def {name}" not in source] == []


def test_the_reference_has_every_public_name():
    listed = set(re.findall(r":: graphssl\.(\w+)", (ROOT / "docs" / "api.rst").read_text("utf-8")))
    assert set(graphssl.__all__) - listed == {"Array", "hookimpl"}  # which have no docstring


def test_every_benchmark_has_its_place_in_the_docs():
    places = re.findall(
        r"<!-- ([\w-]+) -->\n(?!<!--)", "".join(p.read_text("utf-8") for p in PAGES)
    )
    tables = re.findall(
        r'(?m)^    "([\w-]+)": ', (ROOT / "benchmarks/__main__.py").read_text("utf-8")
    )
    assert set(places) - {"end"} == set(tables) - {"pictures"}
