"""Properties of coarsenings and interpolations."""

import numpy as np

from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.properties.assertions import require
from graphssl.testing.running import run


def aggregates(plugin: Plugin, case: Case) -> None:
    """A coarsening says which coarse node each fine node joins."""
    require(run(plugin, case) >= 0, "it returns no aggregates")


def local(plugin: Plugin, case: Case) -> None:
    """A node is interpolated only from itself and its neighbours."""
    P = run(plugin, case)
    near = case.adjacency | np.eye(len(case.G), dtype=bool)
    require(P[:, ~near] == 0, f"it reaches beyond the neighbours in\n{P}")


def piecewise_constant(plugin: Plugin, case: Case) -> None:
    """Each node is interpolated from one coarse node."""
    P = run(plugin, case)
    entries = (P > 0).sum(axis=-1)
    require(entries == 1, f"a row has several entries in\n{P}")
