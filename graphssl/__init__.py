"""Give it a graph, or points, and a few labels, and it labels the rest."""

from importlib import import_module

from graphssl import calculus, walks
from graphssl.arrays import Array, on_host, row_sums
from graphssl.classification import classify
from graphssl.clustering import Clustering, cluster
from graphssl.edges import Edges
from graphssl.errors import InputError, PluginError, PluginWarning, SolverError, UnreachedWarning
from graphssl.graph import AffinityGraph
from graphssl.hookspecs import Register, hookimpl
from graphssl.jit import kernel
from graphssl.matrices import from_matrix
from graphssl.multilevel.hierarchy import Hierarchy, coarsen
from graphssl.multilevel.settings import Multilevel
from graphssl.plugin import Plugin, check_between, claims, follows_edges
from graphssl.points.building import from_points
from graphssl.prediction import Prediction
from graphssl.registry import available, register
from graphssl.result import Report, Result
from graphssl.scores import Scores
from graphssl.seeds import Seeds
from graphssl.solvers.solve import Solve
from graphssl.split import Split
from graphssl.threads import in_parallel
from graphssl.weighting import from_networkx

__all__ = [
    "AffinityGraph",
    "Array",
    "Clustering",
    "Edges",
    "Hierarchy",
    "InputError",
    "Multilevel",
    "Plugin",
    "PluginError",
    "PluginWarning",
    "Prediction",
    "Register",
    "Report",
    "Result",
    "Scores",
    "Seeds",
    "Solve",
    "SolverError",
    "Split",
    "UnreachedWarning",
    "available",
    "calculus",
    "check_between",
    "claims",
    "classify",
    "cluster",
    "coarsen",
    "follows_edges",
    "from_matrix",
    "from_networkx",
    "from_points",
    "hookimpl",
    "in_parallel",
    "kernel",
    "on_host",
    "register",
    "row_sums",
    "walks",
]


def __getattr__(name: str) -> object:
    if name != "testing":  # which needs an extra, and so is imported on first use
        raise AttributeError(f"module 'graphssl' has no attribute {name!r}")
    return import_module("graphssl.testing")
