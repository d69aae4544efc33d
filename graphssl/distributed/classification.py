"""`classify` on Dask."""

import os
import time
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_share
from graphssl._utils.progress import Progress
from graphssl.distributed.blocks import NOBODY, Band, Blocks
from graphssl.distributed.cluster import Cluster, Held
from graphssl.distributed.edges import read_parts
from graphssl.distributed.solving import Solver
from graphssl.files.source import Dialect
from graphssl.inference.labelling import warn_of
from graphssl.inference.problem import Rule
from graphssl.inference.report import Report
from graphssl.inference.rowwise import RowView, finished_scores, stated_system
from graphssl.labels import decision
from graphssl.labels.reading import read_labels
from graphssl.labels.scores import Scores
from graphssl.plugin.declarations import Direction
from graphssl.plugin.registry import resolve

ONE_MACHINE = "features", "priors", "solver"


def classify(
    edges: Any,
    labels: Any,
    *,
    rule: Rule = "centred",
    min_confidence: float = 0.0,
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unlabeled: object = None,
    dialect: Dialect | None = None,
    **options: Any,
) -> Any:
    """As `graphssl.classify`, on the current Client or else on Dask's local scheduler.

    Args:
        edges: A Dask DataFrame with source, target and perhaps weight, or a Parquet or CSV path.
        labels: A mapping or a pandas Series from node to class.
        rule: One that states a single symmetric system, row by row.
        dialect: Of a CSV file.

    Returns:
        A Dask DataFrame of node, label and confidence, held by the workers, with a `report`.
    """
    started, plugin = time.perf_counter(), resolve("propagation", rule)
    check_share("min_confidence", min_confidence)
    given = {name: options.pop(name, None) for name in ONE_MACHINE}
    if unknown := [name for name, value in given.items() if str(value) not in ("None", "auto")]:
        raise InputError(f"{unknown[0]}= works only on one machine, in graphssl.classify.")
    if plugin.direction is not Direction.BOTH:
        raise InputError(f"Dask serves symmetric rules, and {plugin.name!r} follows edges one way.")
    if not plugin.declared("row_by_row", False):
        raise InputError(
            f"Dask does not offer the rule {plugin.name!r}, which has not declared that it works "
            "row by row. If it solves once, and takes no sum, mean or maximum over the nodes, "
            "decorate it with @graphssl.row_by_row, and check it with graphssl.testing.check_rule. "
            "The rules centred, commute, consistency, harmonic, laplacian and poisson run here."
        )
    method: dict[str, Any] = {"plugin": plugin, "options": plugin.options(options)}
    if not hasattr(labels, "items") or dask.is_dask_collection(labels):
        raise InputError("labels must be a mapping or a pandas Series from node to class.")
    keys = list(labels.keys())
    known = read_labels(labels, keys, unlabeled=unlabeled)
    targets = np.eye(len(known.classes))[known.columns] if known.soft is None else known.soft
    # A rule that cannot run here says so on two made-up rows, before any edge is read.
    stated_system(
        RowView(known.classes, np.ones(2), np.array([0, -1]), np.zeros(2, int), targets, targets),
        **method,
    )

    cluster = Cluster()
    blocks = Blocks(cluster, read_parts(edges, weight, dialect), self_loops)
    by_spelling = isinstance(edges, str | os.PathLike)
    rows = _rows(blocks, [keys[k] for k in known.rows], by_spelling)
    views, parts, count = _views(blocks, rows, known.classes, targets)
    with Progress("solving") as progress:
        solving = time.perf_counter()
        solved = Solver(blocks, parts, count, progress).solve(
            cluster.map(stated_system, views, **method)
        )
        scores = cluster.map(finished_scores, views, solved, **method)
        signed, bounds, spreads, sizes = zip(*cluster.collect(_summary, views, scores), strict=True)
    typical = np.exp(sum(spreads) / np.maximum(sum(sizes), 1)) if any(signed) else None
    frames = cluster.map(_frame, blocks.names, views, scores, typical=typical, least=min_confidence)
    meta = cluster.collect(lambda frame: frame.iloc[:0], frames)[0]
    with dask.config.set({"dataframe.convert-string": False}):  # which would spoil other classes
        frame = dd.from_delayed([dask.delayed(f) for f in frames], meta, verify_meta=False)
    ended, bound = time.perf_counter(), None if None in bounds else max(bounds)
    name = f"conjugate gradients on Dask ({blocks.count} blocks, {ended - solving:.3f} s)"
    frame.report = Report(
        plugin.name, method["options"], name, progress.steps, bound, True, ended - started
    )
    warn_of(int(np.sum(sizes, axis=0)[-1]), int(blocks.starts[-1]), "are not reached by any label")
    return frame


def _rows(blocks: Blocks, keys: list[Any], by_spelling: bool) -> Array:
    """Names in a file have no type of their own, so there 7 and "7" are one."""
    kind, names = str if blocks.kind is object else int, []
    for key in keys:
        name = None
        with suppress(ValueError, TypeError, OverflowError):
            if kind(key) == key or (by_spelling and str(kind(key)) == str(key)):
                name = np.array([kind(key)], blocks.kind).tolist()[0]
        if name is None:
            raise InputError(
                f"The labelled node {key!r} is not in the graph, whose nodes are of type "
                f"{kind.__name__}."
            )
        names.append(name)
    if (rows := blocks.rows_of(names)).min() < 0:
        raise InputError(f"The labelled node {keys[rows.argmin()]!r} is not in the graph.")
    if len(set(names)) < len(names):
        raise InputError("A node is listed twice in the labels, as a number and as text.")
    return rows


def _views(
    blocks: Blocks, rows: Array, classes: list[Any], targets: Array
) -> tuple[Held, Held, int]:
    """Each band's view and components, and how many components there are, with one for the rest."""
    cluster, first = blocks.cluster, blocks.components(rows)
    label = blocks.marked(rows)
    home = np.empty(len(rows), int)
    for which, its_first in cluster.collect(
        lambda a, b: (a[a != NOBODY], b[a != NOBODY]), label, first
    ):
        home[which] = its_first
    firsts, home = np.unique(home, return_inverse=True)
    shares = np.zeros((len(firsts) + 1, len(classes)))
    np.add.at(shares, home, targets)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 0.5)
    parts = cluster.map(lambda first: np.searchsorted(firsts, first), first)

    def view(band: Band, label: Array, part: Array) -> RowView:
        number = np.where(label == NOBODY, -1, label)
        return RowView(classes, band.strengths, number, part, targets, shares)

    return cluster.map(view, blocks.bands, label, parts), parts, len(shares)


def _summary(view: RowView, scores: Scores) -> tuple[bool, float | None, Array, Array]:
    count = len(view.component_shares)
    spreads = np.bincount(view.component, decision.log_spreads(scores), count)
    bound = scores.bound if len(view) else 0.0
    return (
        bool((scores.rows < 0).any()),
        bound,
        spreads,
        np.bincount(view.component, minlength=count),
    )


def _frame(names: Array, view: RowView, scores: Scores, typical: Array | None, least: float) -> Any:
    decision.check_decisive(scores, names.tolist())
    present, labelled = view.shares > 0, view.labelled
    columns = np.where(present.any(axis=1), decision.winners(scores, present), -1)
    columns[labelled] = view.all_targets[view.label_number[labelled]].argmax(axis=1)
    P = decision.normalised(scores, present, None if typical is None else typical[view.component])
    confidence = np.take_along_axis(P, columns[:, None], 1)[:, 0] * (columns >= 0)
    columns[(confidence < least) & ~labelled] = -1
    values = [c.item() if isinstance(c, np.generic) else c for c in view.classes]
    plain = set(map(type, values)) in ({bool}, {int}, {float}, {str})
    classes = pd.array(np.fromiter(values, object), None if plain else object)
    nodes = pd.array(names, "string" if names.dtype == object else names.dtype)
    return pd.DataFrame(
        {"node": nodes, "label": classes.take(columns, allow_fill=True), "confidence": confidence}
    )
