"""Give it a graph, or points, and a few labels, and it labels the rest."""

from importlib import import_module

from graphssl import calculus, walks
from graphssl.arrays import Array, on_host, row_sums
from graphssl.classification import classify
from graphssl.clustering import Clustering, cluster
from graphssl.edges import Edges
from graphssl.errors import InputError, PluginError, PluginWarning, SolverError, UnreachedWarning
from graphssl.evaluation import Evaluation, evaluate
from graphssl.graph import AffinityGraph
from graphssl.hookspecs import Register, hookimpl
from graphssl.jit import kernel
from graphssl.matrices import from_matrix
from graphssl.multilevel.hierarchy import Hierarchy, coarsen
from graphssl.multilevel.settings import Multilevel
from graphssl.node_features import NodeFeatures
from graphssl.plugin import Plugin, check_between, check_count, claims, follows_edges
from graphssl.points.building import from_points
from graphssl.points.subspace import leading_directions
from graphssl.prediction import Prediction
from graphssl.priors import balanced
from graphssl.registry import available, register
from graphssl.regression import Regression, regress
from graphssl.report import Report
from graphssl.result import Result
from graphssl.scores import Logits, Scores, softmax
from graphssl.seeds import Seeds
from graphssl.solvers.solve import Solve
from graphssl.split import Split
from graphssl.suggestion import suggest
from graphssl.tagging import Tagging, tag
from graphssl.threads import in_parallel, serial_blas
from graphssl.weighting import from_networkx

__all__ = [
    "AffinityGraph",
    "Array",
    "Clustering",
    "Edges",
    "Evaluation",
    "Hierarchy",
    "InputError",
    "Logits",
    "Multilevel",
    "NodeFeatures",
    "Plugin",
    "PluginError",
    "PluginWarning",
    "Prediction",
    "Register",
    "Regression",
    "Report",
    "Result",
    "Scores",
    "Seeds",
    "Solve",
    "SolverError",
    "Split",
    "Tagging",
    "UnreachedWarning",
    "available",
    "balanced",
    "calculus",
    "check_between",
    "check_count",
    "claims",
    "classify",
    "cluster",
    "coarsen",
    "evaluate",
    "follows_edges",
    "from_matrix",
    "from_networkx",
    "from_points",
    "hookimpl",
    "in_parallel",
    "kernel",
    "leading_directions",
    "on_host",
    "register",
    "regress",
    "row_sums",
    "serial_blas",
    "softmax",
    "suggest",
    "tag",
    "walks",
]


def __getattr__(name: str) -> object:
    if name != "testing":  # which needs an extra, and so is imported on first use
        raise AttributeError(f"module 'graphssl' has no attribute {name!r}")
    return import_module("graphssl.testing")
