"""Properties of weightings."""

from dataclasses import replace

import networkx as nx
import numpy as np

from graphssl._utils.errors import InputError, PluginError
from graphssl.construction.points.building import from_points
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.properties.assertions import TOLERANCE, require, require_close
from graphssl.testing.running import run


def new_points(plugin: Plugin, case: Case) -> None:
    """It gives a new point the same weights alone as among others, or refuses it."""
    assert case.X is not None
    fitted = from_points(case.X, k=2, weighting=plugin).fitted
    points = 2 * case.X[:3] + case.X[-1]
    try:
        source, _, together, _ = fitted.join(*fitted.read(points))
    except PluginError:
        raise
    except InputError:
        return
    _, _, alone, _ = fitted.join(*fitted.read(points[:1]))
    change = f"for the first of the new points {points.tolist()}"
    require_close(together[source == 0], alone, change)


def translation_invariant(plugin: Plugin, case: Case) -> None:
    """Moving the features changes nothing."""
    assert case.X is not None
    moved = replace(case, X=case.X + 3 * abs(case.X).max())
    require_close(run(plugin, moved), run(plugin, case), "once moved")


def rotation_invariant(plugin: Plugin, case: Case) -> None:
    """Turning the features changes nothing."""
    assert case.X is not None
    dimensions = case.X.shape[1]
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(dimensions, dimensions)))
    # A BLAS product may round two equal rows differently, and copies must stay exact copies.
    rotated = replace(case, X=(case.X[:, :, None] * rotation).sum(axis=1))
    # A right angle is no longer exact, so a cosine of 0 becomes rounding error. The offset gives a
    # row of such weights a size to be measured against.
    offset = 1e-8
    require_close(run(plugin, rotated) + offset, run(plugin, case) + offset, "once turned")


def row_stochastic(plugin: Plugin, case: Case) -> None:
    """The weights of each node that has an edge sum to 1."""
    sums = run(plugin, case).sum(axis=1)
    has_edge = case.adjacency.any(axis=1)
    require(abs(sums - has_edge) < TOLERANCE, f"its rows sum to {sums}")


def symmetric(plugin: Plugin, case: Case) -> None:
    """An undirected graph stays undirected."""
    W = run(plugin, replace(case, G=nx.Graph(case.G)))
    require_close(W.T, W, "transposed")


def keeps_edges(plugin: Plugin, case: Case) -> None:
    """No edge gets the weight 0."""
    lost = np.argwhere(case.adjacency & (run(plugin, case) == 0)).tolist()
    require(not lost, f"it gives no weight to the edges {lost}")
