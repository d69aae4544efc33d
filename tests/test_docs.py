"""The code in the README, the docs, the docstrings and the examples runs."""

import doctest
import re
import runpy
import sys
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import graphssl
from graphssl import registry

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def code(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize("page", list(filter(code, PAGES)), ids=lambda page: page.name)
def test_a_page_s_code_runs(page, request):
    if page.name == "gpu.md":
        request.getfixturevalue("cupy")
    request.addfinalizer(registry.installed.cache_clear)
    exec(compile(code(page), str(page), "exec"), {"__name__": "page"})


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
        "from_matrix",
        "from_networkx",
        "from_points",
        "walks.hitting_times",
        "walks.commute_times",
        "calculus.cost",
    ],
)
def test_a_docstring_s_example(name):
    function = attrgetter(name)(graphssl)
    (example,) = doctest.DocTestFinder().find(function, globs={function.__name__: function})
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted
    assert not outcome.failed


def test_the_karate_club(capsys):
    runpy.run_path(str(ROOT / "examples" / "karate_club.py"))
    assert "33 of 34 members" in capsys.readouterr().out


def test_the_bandwidth_example(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["bandwidth.py", str(tmp_path / "picture.png")])
    found = runpy.run_path(str(ROOT / "examples" / "bandwidth.py"))
    assert min(found["gaussian"]) < 50
    assert min(found["lnp"]) > 85
    assert (tmp_path / "picture.png").stat().st_size > 10_000


def test_the_paper_s_whole_framework():
    found = runpy.run_path(str(ROOT / "examples" / "lnp_multilevel.py"))
    assert len(found["hierarchy"].graphs) > 2
    assert np.mean(found["exact"].columns == found["y"]) > 0.95
    assert np.mean(found["exact"].columns == found["single"].columns) > 0.98
    assert (
        found["exact"].labels
        == graphssl.classify(found["graph"], found["labels"], rule="consistency", alpha=0.99).labels
    )
