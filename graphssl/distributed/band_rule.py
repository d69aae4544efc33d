"""A rule that works `in_bands`, as it runs on one of them."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.progress import Progress
from graphssl.distributed.blocks import Block
from graphssl.distributed.lockstep import Ask
from graphssl.distributed.results import Decided
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.band import Band
from graphssl.inference import calibration
from graphssl.inference.problem import Answer
from graphssl.inference.report import Report, report_of
from graphssl.inference.rowwise import StatedSystem
from graphssl.inference.settings import RuleSettings
from graphssl.labels.decision import decide, reached_nodes
from graphssl.labels.scores import Logits, Scores
from graphssl.labels.seeds import Seeds
from graphssl.plugin.contracts import checked_scores
from graphssl.solvers.log import Log
from graphssl.solvers.solve import Solve, checked_block, checked_fixed, checked_shift
from graphssl.solvers.workspace import Workspace

EXCHANGE, SOLVE = "exchange", "solve"  # the kinds of request


def run_rule(
    settings: RuleSettings, block: Block, number: int, seeds: Seeds, ask: Ask
) -> tuple[Decided, Report]:
    """`number` counts only the bands that have nodes, and `seeds` are the whole graph's."""

    def exchange(value: Any) -> list[Any]:
        # The rule may write to its array again before another worker has fetched it.
        return [request.value for request in ask(EXCHANGE, copy(value))]

    rows, size = block.rows, block.weights.shape[1]
    graph = AffinityGraph(range(size)[rows], copy(block.weights), directed=False)
    graph.band = Band(rows, size, number, exchange)
    graph.components = seeds.components[rows]

    plugin = settings.plugin
    with Progress("solving") as progress:
        log = Log(progress)
        output = plugin(graph, seeds, BandSolve(graph, log, ask), **settings.options)
    scores = checked_scores(plugin, output, graph.nodes, len(seeds.classes), like=seeds.rows)
    if not (isinstance(scores, Logits) and scores.calibrated):
        raise plugin.broke("a rule that works in bands must return calibrated Logits")

    own, report = seeds.in_rows(rows), report_of(settings, graph, scores, log, exact=True)
    columns = decide(scores, own, reached_nodes(scores, own, graph))
    confidence = calibration.confidence(Answer(own, scores, columns, report, None, {}), 1.0)
    return Decided(columns, confidence, own.labelled), report


class BandSystem(NamedTuple):
    """One band's rows of a system, which is solved once every band has asked."""

    ask: Ask
    shift: Array
    fixed: Array
    weights: Array | None

    def solve(self, B: Array) -> Scores:
        stated = StatedSystem(checked_block("right side", B, self.shift), self.shift, self.fixed)
        solution: Scores = self.ask(SOLVE, (stated, self.weights))
        return solution


class BandSolve(Solve):
    """Its arguments and answers have one band's rows, and it solves on the whole graph."""

    def __init__(self, graph: AffinityGraph, log: Log, ask: Ask) -> None:
        super().__init__(Workspace(graph), log)
        self._like, self._ask = graph.strengths, ask

    def prepare(
        self,
        *,
        shift: Array | float = 0.0,
        fixed: Array | None = None,
        weights: Array | None = None,
        solves: int = 1,
    ) -> Any:
        shift, fixed = checked_shift(shift, self._like), checked_fixed(fixed, self._like)
        return BandSystem(self._ask, shift, fixed, weights)

    def within(self, rows: Array) -> Solve:
        """Every band names the same rows of the whole graph, and solves on all of them."""
        return Solve(self._workspace.within(np.asarray(rows)), self._log)
