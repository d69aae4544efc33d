"""The papers' experiments on complete graphs, which take a minute each."""

import runpy
import sys

import numpy as np

from benchmarks import inputs
from graphssl import classify, from_points
from tests.test_docs import ROOT


def test_the_random_walk_paper_s_usps_setting(data):
    X, y = inputs.real_points("usps")
    graph = from_points(2 * X - 1, None, weighting="gaussian", sigma=1.25)
    given = inputs.only(y, inputs.draw(y, 100))
    result = classify(graph, given, unlabeled=-1, rule="consistency", alpha=0.95)
    assert 0.035 < np.mean((result.columns != y)[given < 0]) < 0.11  # one draw; the mean is 6.8%


def test_the_bandwidth_example(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["bandwidth.py", str(tmp_path / "picture.png")])
    found = runpy.run_path(str(ROOT / "examples" / "bandwidth.py"))
    assert min(found["gaussian"]) < 50
    assert min(found["lnp"]) > 85
    assert (tmp_path / "picture.png").stat().st_size > 10_000
