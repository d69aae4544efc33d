"""A checked graph, its labels and a rule: all that it takes to solve, and to solve again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from graphssl._utils.arrays import Array, on_gpu, on_host
from graphssl._utils.memory import require_memory
from graphssl._utils.names import FrozenList
from graphssl._utils.progress import Progress
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.reweighting import with_weights
from graphssl.inference.report import Report, report_of
from graphssl.inference.settings import RuleSettings, is_on_gpu
from graphssl.labels.decision import check_decisive, decide, reached_nodes
from graphssl.labels.priors import match_priors, read_priors
from graphssl.labels.reading import Labels
from graphssl.labels.scores import Scores
from graphssl.labels.seeds import Seeds
from graphssl.plugin.contracts import checked_scores, unchanged
from graphssl.plugin.declarations import Direction
from graphssl.solvers.log import Log, SolvedSystem
from graphssl.solvers.solve import Solve
from graphssl.solvers.workspace import Workspace

SCORE_BLOCKS = 6  # n x c arrays that are alive at once
ITERATION_BLOCKS = 4  # and those of an iteration, which takes at most so many columns at a time:
ITERATION_COLUMNS = 16
VECTORS = 16  # arrays of n
RESULT_BLOCKS = 2  # n x c arrays that a result needs, however little its rule does


@dataclass(frozen=True)
class Answer:
    """What one run of a rule gave.

    Attributes:
        columns: Each node's class, or -1 if it is not reached.
        system: The linear system that explains the scores, if there is one.
        kept_options: Those that the rule wants again when some labels are hidden.
    """

    seeds: Seeds
    scores: Scores
    columns: Array
    report: Report
    system: SolvedSystem | None
    kept_options: dict[str, Any]

    def on_host(self) -> Answer:
        columns = on_host(self.columns)
        seeds = self.seeds.moved(columns)
        return replace(self, seeds=seeds, scores=self.scores.on_host(), columns=columns)


@dataclass(frozen=True)
class Problem:
    """A rule, and what it is to run on.

    Attributes:
        graph: As the rule sees it: on its device, and undirected unless it follows edges.
        given_on_gpu: Whether the user's graph is there. The result lives where the input does.
        borrowed: Whether `graph` may share the memory of a matrix that the user can still change.
    """

    graph: AffinityGraph
    seeds: Seeds
    settings: RuleSettings
    given_on_gpu: bool = False
    borrowed: bool = False

    @classmethod
    def posed(
        cls,
        settings: RuleSettings,
        G: Any,
        given: AffinityGraph,
        labels: Labels,
        priors: Any = None,
    ) -> Problem:
        """The problem on `given`, which was read from the user's G."""
        _require_room(given, len(labels.classes), settings)
        graph = given
        if settings.on_gpu and not on_gpu(graph.weights):
            graph = graph.uploaded
        if settings.plugin.direction is Direction.BOTH:
            graph = graph.undirected

        classes = FrozenList(labels.classes)
        priors = read_priors(priors, classes)
        rows, columns, weights = labels.rows, labels.columns, labels.weights
        seeds = Seeds(classes, rows, columns, graph.components, labels.soft, priors, weights)
        if (features := settings.options.get("features")) is not None:
            features = NodeFeatures.of(features, given.nodes, G)
            settings = replace(settings, options=settings.options | {"features": features})
        borrowed = hasattr(G, "nnz") and graph is given
        return cls(graph, seeds.moved(graph.components), settings, is_on_gpu(G), borrowed)

    def workspace(self) -> Workspace:
        """For several answers that are to share what the solver sets up."""
        return Workspace(self.graph, self.settings.solver, self.settings.pushes)

    def scores(self) -> tuple[Scores, Report]:
        """The rule's own, with no class decided."""
        scores, report, _ = self._run(None)
        return scores, report

    def _run(self, workspace: Workspace | None) -> tuple[Scores, Report, Log]:
        graph, seeds, settings = self.graph, self.seeds, self.settings
        plugin = settings.plugin
        workspace = workspace or self.workspace()
        exact = workspace.solver.exact
        with Progress("solving") as progress, unchanged(plugin, graph):
            log = Log(progress)
            output = plugin(graph, seeds, Solve(workspace, log), **settings.options)
        del workspace  # unless the caller shares it, its memory is free for the rest
        scores = checked_scores(plugin, output, graph.nodes, len(seeds.classes), like=seeds.rows)
        return scores, report_of(settings, graph, scores, log, exact), log

    def answer(self, workspace: Workspace | None = None) -> Answer:
        graph, seeds, settings = self.graph, self.seeds, self.settings
        scores, report, log = self._run(workspace)
        if report.converged is not False:
            check_decisive(scores, graph.nodes)

        reached = reached_nodes(scores, seeds, _edges_in_use(graph, log), settings.pushes)
        if seeds.priors is not None:
            scores = match_priors(scores, seeds, reached)
            report.error_bound = None  # it was of the scores before they were tilted
        columns = decide(scores, seeds, reached)
        system = log.last_system if log.solves == 1 else None  # one of several explains nothing
        kept = {name: value for name, value in log.kept_options.items() if name in settings.options}
        return Answer(seeds, scores, columns, report, system, kept)

    def held_out(
        self, folds: int, workspace: Workspace | None = None
    ) -> Iterator[tuple[Seeds, Answer]]:
        """For each fold, its hidden labels and the answer without them."""
        workspace = workspace or self.workspace()
        features = self.settings.options.get("features")
        for kept, hidden in self.seeds.folds(self.graph, folds, features):
            yield hidden, replace(self, seeds=kept).answer(workspace)

    def with_options(self, options: dict[str, Any]) -> Problem:
        settings = replace(self.settings, options=self.settings.options | options)
        return replace(self, settings=settings)

    def owned(self) -> Problem:
        """This problem, safe from any later change to the user's matrix."""
        return replace(self, graph=self.graph.copy(), borrowed=False) if self.borrowed else self


def _edges_in_use(graph: AffinityGraph, log: Log) -> AffinityGraph:
    """A rule that gives an edge the weight 0 removes it, and no label gets across."""
    weights = log.last_system.weights if log.last_system else None
    return graph if weights is None or weights.all() else with_weights(graph, weights)


def _usual_need(n: int, c: int, described: bool) -> float:
    """The bytes that a rule takes if it solves for n x c scores."""
    return 8 * n * (SCORE_BLOCKS * c + ITERATION_BLOCKS * min(c, ITERATION_COLUMNS) + VECTORS)


def _require_room(graph: AffinityGraph, c: int, settings: RuleSettings) -> None:
    n = len(graph)
    described = graph.fitted is not None or settings.options.get("features") is not None
    rule_need = settings.plugin.declared("memory_need", _usual_need)(n, c, described)
    result_need = 8 * n * (RESULT_BLOCKS * c + VECTORS)
    require_memory(
        max(rule_need, result_need),
        f"Scores for {n:,} nodes and {c:,} classes",
        "Check that the labels are classes and not names, or merge rare classes.",
        gpu=settings.on_gpu,
    )
