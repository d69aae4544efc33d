"""The README's picture, and the figures that the examples draw."""

import os
import runpy
import sys
from pathlib import Path
from unittest.mock import patch

import networkx as nx
import numpy as np

import graphssl
from benchmarks import inputs
from benchmarks.measure import table

ROOT = Path(__file__).parent.parent
os.environ.setdefault("MPLBACKEND", "agg")


def _example(name, *arguments):
    with patch.object(
        sys, "argv", [name, *map(str, arguments), str(ROOT / "docs" / f"{name}.png")]
    ):
        return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def pictures():
    from matplotlib import pyplot

    G = nx.karate_club_graph()
    figure = pyplot.figure(figsize=(7, 2.8), layout="constrained")
    places = nx.kamada_kawai_layout(G, weight=None)
    along = np.subtract(places[33], places[0]) @ [1, 1j]
    turned = np.array(list(places.values())) @ [1, 1j] / along  # the two leaders side by side
    result = graphssl.classify(G, {0: "Mr. Hi", 33: "Officer"})
    graphssl.plot.result(
        result, pos=np.column_stack([1.4 * turned.real, turned.imag]), ax=figure.gca()
    )
    figure.savefig(ROOT / "docs" / "karate.png", dpi=100)
    _example("bandwidth")
    _example("toy_problem")
    return ""


def usps():
    if inputs.DATA is None:
        return None
    found = _example("usps", inputs.DATA / "points" / "usps.npz")
    counts, shown = list(found["draws"]), (10, 30, 50, 100)
    rows = [
        (name, *(f"{curve[counts.index(count)]:.1f}%" for count in shown))
        for name, curve in found["curves"].items()
    ]
    return table(("Error with so many labels", *map(str, shown)), rows)
