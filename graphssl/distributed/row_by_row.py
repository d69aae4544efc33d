"""Run a rule that works row by row: it states a system on each band, and finishes its solution."""

from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.distributed.blocks import NOBODY, Block
from graphssl.distributed.cluster import Held
from graphssl.distributed.graph import BandedGraph
from graphssl.distributed.results import Decided
from graphssl.distributed.solver import solve_bands
from graphssl.inference.report import NO_SOLVER, Report
from graphssl.inference.rowwise import RowView, finished_scores, stated_system
from graphssl.inference.settings import RuleSettings
from graphssl.labels import decision
from graphssl.labels.reading import Labels
from graphssl.labels.scores import Scores
from graphssl.solvers.log import Log


def try_on_two_rows(settings: RuleSettings, labels: Labels) -> None:
    """So that a rule which cannot run here says so before any edge is read."""
    two_rows, targets = (np.ones(2), np.array([0, -1]), np.zeros(2, int)), _targets(labels)
    view = RowView(labels.classes, *two_rows, targets, targets)
    stated_system(view, settings.plugin, settings.options)


def run_row_by_row(
    settings: RuleSettings, graph: BandedGraph, labels: Labels, log: Log
) -> tuple[Held, Report]:
    """Each band's `Decided`, and a report that has yet to name the solver."""
    cluster, views = graph.blocks.cluster, _views(graph, labels)
    rule: dict[str, Any] = {"plugin": settings.plugin, "options": settings.options}
    stated = cluster.map(stated_system, views, **rule)
    solution = solve_bands(graph, stated, len(labels.classes), log)
    scores = cluster.map(finished_scores, views, solution, **rule)

    summaries = cluster.collect(_summarise, views, scores)
    usual_spread = None
    if any(summary.signed for summary in summaries):
        log_spreads = sum(summary.log_spreads for summary in summaries)
        sizes = sum(summary.sizes for summary in summaries)
        usual_spread = np.exp(log_spreads / np.maximum(sizes, 1))
    decided = cluster.map(_decide, graph.blocks.names, views, scores, usual_spread=usual_spread)

    bounds = [summary.bound for summary in summaries]
    bound, converged = (None, None) if None in bounds else (max(bounds), True)
    return decided, Report(settings.plugin.name, settings.options, NO_SOLVER, 0, bound, converged)


def _targets(labels: Labels) -> Array:
    return np.eye(len(labels.classes))[labels.columns] if labels.soft is None else labels.soft


def _views(graph: BandedGraph, labels: Labels) -> Held:
    """Each band's `RowView`."""
    blocks, classes, targets = graph.blocks, labels.classes, _targets(labels)
    shares = np.zeros((graph.count, len(classes)))  # the last row is for the unreached nodes
    np.add.at(shares, graph.label_components, targets)
    shares[:-1] /= shares[:-1].sum(axis=1, keepdims=True)

    def view(band: Block, number: Array, component: Array) -> RowView:
        number = np.where(number == NOBODY, -1, number)
        return RowView(classes, band.strengths, number, component, targets, shares)

    numbers = blocks.marked(labels.rows)
    return blocks.cluster.map(view, blocks.bands, numbers, graph.components.pieces)


class _Summary(NamedTuple):
    """The little that the client needs to know of one band's scores."""

    signed: bool
    bound: float | None
    log_spreads: Array  # their sum in each component
    sizes: Array  # of each component


def _summarise(view: RowView, scores: Scores) -> _Summary:
    count = len(view.component_shares)
    return _Summary(
        signed=bool((scores.rows < 0).any()),
        bound=scores.bound if len(view) else 0.0,
        log_spreads=np.bincount(view.component, decision.log_spreads(scores), count),
        sizes=np.bincount(view.component, minlength=count),
    )


def _decide(names: Array, view: RowView, scores: Scores, usual_spread: Array | None) -> Decided:
    decision.check_decisive(scores, names.tolist())
    possible, labelled = view.shares > 0, view.labelled
    columns = np.where(possible.any(axis=1), decision.winners(scores, possible), -1)
    columns[labelled] = view.all_targets[view.label_number[labelled]].argmax(axis=1)
    if usual_spread is None:
        probabilities = decision.proportions(scores, possible)
    else:
        probabilities = decision.softened(scores, possible, usual_spread[view.component])
    return Decided(columns, decision.confidence(probabilities, columns), labelled)
