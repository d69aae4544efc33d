"""From the command's arguments to the keywords of the functions that run a rule."""

from argparse import Namespace
from typing import Any

import graphssl
from graphssl._utils.errors import InputError
from graphssl.cli.defaults import CLASSIFY
from graphssl.cli.loading import Job
from graphssl.cli.options import has_levels, rules_of
from graphssl.files import node_lists
from graphssl.plugin.registry import resolve
from graphssl.plugin.wrapper import Plugin


def scheme(arguments: Namespace) -> dict[str, Any]:
    names = "coarsening", "interpolation"
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name)}


def rule_options(job: Job) -> dict[str, Any]:
    """The rules' own options and the solver. Misspelt options fail here, before any work."""
    a, options, plugins = job.arguments, job.options, _plugins(job)
    solver = a.solver
    if has_levels(a):
        if solver not in (CLASSIFY.default("solver"), "multilevel"):
            raise InputError("--coarsening and --interpolation are for --solver multilevel.")
        rest = [name for name in options if not plugins[0].takes(name)]
        solver = graphssl.Multilevel(**scheme(a), **{name: options.pop(name) for name in rest})
    for plugin in plugins:
        plugin.options(
            options | ({"features": None} if a.features and plugin.takes("features") else {})
        )
    return options | {"solver": solver}


def class_options(job: Job) -> dict[str, Any]:
    """What `classify` and `evaluate` have in common."""
    a, options = job.arguments, rule_options(job)
    only_for_weighting = job.weighting and not a.points and not _plugins(job)[0].takes("features")
    if a.features and not only_for_weighting:
        options["features"] = job.features
    return options | {"priors": job.priors, "label_weights": _weights(job), "unlabeled": None}


def listed(job: Job, path: str | None) -> dict[Any, float] | None:
    """The nodes in the file of --positives, --negatives or --candidates."""
    if path is None:
        return None
    nodes = job.graph.nodes
    return node_lists.listed(job.table(path, nodes), nodes, job.arguments.ignore_unknown)


def _plugins(job: Job) -> list[Plugin]:
    return [resolve("propagation", rule) for rule in rules_of(job.arguments)]


def _weights(job: Job) -> dict[Any, float] | None:
    a = job.arguments
    if a.label_weights is None:
        return None
    if not (path := a.labels or a.nodes):
        raise InputError("--label-weights names a column of --labels or --nodes.")
    rows = job.table(path, job.graph.nodes)
    return node_lists.weights(rows, job.graph.nodes, rows.table.named(a.label_weights))
