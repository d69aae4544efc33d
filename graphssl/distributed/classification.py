"""`classify` on Dask."""

import re
import time
from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import Any

import dask
import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_flag, check_share
from graphssl._utils.progress import Progress
from graphssl._utils.scalars import python_values
from graphssl.distributed.blocks import NOBODY, Band, Blocks
from graphssl.distributed.cluster import Cluster, Held
from graphssl.distributed.edges import read_parts
from graphssl.distributed.graph import BandedGraph
from graphssl.distributed.results import result_frame, summarise
from graphssl.distributed.solver import solve_bands
from graphssl.files.edge_columns import Asked
from graphssl.files.names import checked_names, find_nodes, identity, other_spellings
from graphssl.files.source import Dialect, Source
from graphssl.inference.labelling import warn_unreached
from graphssl.inference.report import Report
from graphssl.inference.rowwise import RowView, finished_scores, stated_system
from graphssl.inference.settings import Rule
from graphssl.labels.reading import Labels, check_minus_one, read_labels
from graphssl.labels.values import Unset, warn_if_all_labelled
from graphssl.plugin.declarations import Direction
from graphssl.plugin.registry import resolve
from graphssl.plugin.wrapper import Plugin
from graphssl.solvers.log import Log

ONE_MACHINE = "features", "priors", "solver"


def classify(
    edges: Any,
    labels: Any,
    *,
    rule: Rule = "centred",
    min_confidence: float = 0.0,
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    source: str | None = None,
    target: str | None = None,
    bipartite: bool | None = None,
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
    dialect: Dialect | None = None,
    **options: Any,
) -> Any:
    """As `graphssl.classify`, on the current Client or else on Dask's local scheduler.

    Args:
        edges: A Dask DataFrame with source, target and perhaps weight, or a Parquet or CSV path.
        labels: A mapping or a pandas Series from node to class.
        rule: One that is declared `row_by_row`.
        source: With `target`, the columns of the ends.
        bipartite: False says that a file's two columns hold one kind of node. True is refused.
        dialect: Of a CSV file.

    Returns:
        A Dask DataFrame of node, label and confidence, held by the workers, with a `report`.
    """
    started = time.perf_counter()
    plugin, options = _checked_rule(rule, options)
    rule_call: dict[str, Any] = {"plugin": plugin, "options": options}
    check_flag("self_loops", self_loops)
    check_share("min_confidence", min_confidence)
    if not hasattr(labels, "items") or dask.is_dask_collection(labels):
        raise InputError("labels must be a mapping or a pandas Series from node to class.")
    keys = list(dict.fromkeys(python_values(labels.keys())))
    marker = None if unlabeled is Unset.UNSET else unlabeled  # the keys are not all the nodes
    known = read_labels(labels, keys, None, marker, unknown)
    targets = _targets(known)
    # A rule that cannot run here says so on two made-up rows, before any edge is read.
    two_rows = np.ones(2), np.array([0, -1]), np.zeros(2, int)
    stated_system(RowView(known.classes, *two_rows, targets, targets), **rule_call)

    cluster = Cluster()
    asked = Asked(source, target, None if weight is None else str(weight), None, bipartite)
    parts = read_parts(edges, asked, dialect)
    blocks = Blocks(cluster, parts, self_loops)
    labelled = [keys[k] for k in known.rows]
    row_of = _rows_in_file(blocks, labelled, parts.file) if parts.file else _rows(blocks, labelled)
    known = read_labels(labels, list(row_of), None, marker, unknown)  # of the nodes that are there
    check_minus_one(known, blocks.starts[-1], unlabeled)
    warn_if_all_labelled(len(known.rows), blocks.starts[-1], unlabeled)
    rows = np.array(list(row_of.values()))[known.rows]
    graph, views = _graph_and_views(blocks, rows, known.classes, _targets(known))
    solving = time.perf_counter()
    with Progress("solving") as progress:
        log = Log(progress)
        stated = cluster.map(stated_system, views, **rule_call)
        solution = solve_bands(graph, stated, len(known.classes), log)
        scores = cluster.map(finished_scores, views, solution, **rule_call)
        summaries = cluster.collect(summarise, views, scores)
    frame = result_frame(blocks, views, scores, summaries, min_confidence)

    ended = time.perf_counter()
    solver = " + ".join(log.methods) or "conjugate gradients on Dask"
    solver += f" ({blocks.count} blocks, {ended - solving:.3f} s)"
    bounds = [summary.bound for summary in summaries]
    bound = None if None in bounds else max(bounds)
    converged = None if bound is None else True
    frame.report = Report(
        plugin.name, options, solver, progress.steps, bound, converged, ended - started
    )
    frame.report.ignored = known.ignored
    warn_unreached(graph.reached, "are not reached by any label")
    return frame


def _checked_rule(rule: Rule, options: dict[str, Any]) -> tuple[Plugin, dict[str, Any]]:
    plugin = resolve("propagation", rule)
    for name in ONE_MACHINE:
        if str(options.pop(name, None)) not in ("None", "auto"):
            raise InputError(f"{name}= works only on one machine, in graphssl.classify.")
    if plugin.direction is not Direction.BOTH:
        raise InputError(f"Dask serves symmetric rules, and {plugin.name!r} follows edges one way.")
    if not plugin.declared("row_by_row", False):
        raise InputError(
            f"Dask does not offer the rule {plugin.name!r}, which has not declared that it works "
            "row by row. Of the built-in rules, centred, commute, consistency, harmonic, laplacian "
            "and poisson run here. If a rule of your own solves once, and takes no sum, mean or "
            "maximum over the nodes, decorate it with @graphssl.row_by_row, and check it with "
            "graphssl.testing.check_rule."
        )
    return plugin, plugin.options(options)


def _targets(known: Labels) -> Array:
    return np.eye(len(known.classes))[known.columns] if known.soft is None else known.soft


def _rows_in_file(blocks: Blocks, keys: list[Any], file: Source) -> dict[Any, int]:
    """The row of each key that is a node, by the rule for names in files."""
    file.note(f"{blocks.starts[-1]:,} nodes, from {blocks.edges:,} rows")
    names: list[Any] = list(map(identity, keys))
    if blocks.kind is object:
        # Two spellings of a name may have come in different parts.
        bands = blocks.cluster.collect(other_spellings, blocks.names)
        spellings = [name for band in bands for pair in band.items() for name in pair]
        wanted = list(dict.fromkeys([*spellings, *map(str, keys), *names]))
        present = list(compress(wanted, blocks.rows_of(wanted) >= 0))
        names = find_nodes(map(str, keys), checked_names(file, present))
    else:
        names = [int(name) if re.fullmatch(r"0|-?[1-9][0-9]*", name) else None for name in names]
    found = [name for name in names if name is not None]
    if len(set(found)) < len(found):
        raise InputError("A node is listed twice in the labels, in two spellings.")
    rows = _rows(blocks, found) if found else {}
    return {key: rows[name] for key, name in zip(keys, names, strict=True) if name in rows}


def _rows(blocks: Blocks, keys: list[Any]) -> dict[Any, int]:
    """The row of each key that is a node."""
    kind, name_of = str if blocks.kind is object else int, {}
    for key in keys:
        with suppress(ValueError, TypeError, OverflowError):
            if kind(key) == key:
                name_of[key] = np.array([kind(key)], blocks.kind).tolist()[0]
    if not name_of:
        raise InputError(
            f"The labelled node {keys[0]!r} is not in the graph, whose nodes are of type "
            f"{kind.__name__}."
        )
    rows = blocks.rows_of(list(name_of.values())).tolist()
    return {key: row for key, row in zip(name_of, rows, strict=True) if row >= 0}


def _graph_and_views(
    blocks: Blocks, rows: Array, classes: list[Any], targets: Array
) -> tuple[BandedGraph, Held]:
    """The graph for the solver, and each band's `RowView` for the rule. `rows` are labelled."""
    cluster = blocks.cluster
    label_number = blocks.marked(rows)
    first_label = blocks.components(rows)  # the first label in a component stands for it

    def of_labels(number: Array, first: Array) -> tuple[Array, Array]:
        return number[number != NOBODY], first[number != NOBODY]

    first_of_label = np.empty(len(rows), int)
    for numbers, firsts in cluster.collect(of_labels, label_number, first_label):
        first_of_label[numbers] = firsts
    firsts, component_of_label = np.unique(first_of_label, return_inverse=True)
    components = cluster.map(partial(np.searchsorted, firsts), first_label)

    shares = np.zeros((len(firsts) + 1, len(classes)))  # the last row is for the unreached nodes
    np.add.at(shares, component_of_label, targets)
    shares[:-1] /= shares[:-1].sum(axis=1, keepdims=True)

    def view(band: Band, number: Array, component: Array) -> RowView:
        number = np.where(number == NOBODY, -1, number)
        return RowView(classes, band.strengths, number, component, targets, shares)

    views = cluster.map(view, blocks.bands, label_number, components)
    return BandedGraph(blocks, components, len(shares)), views
