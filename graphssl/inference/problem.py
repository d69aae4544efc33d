"""A checked graph, its labels and a rule: all that it takes to solve, and to solve again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from graphssl._utils.arrays import Array, on_gpu
from graphssl._utils.errors import InputError
from graphssl._utils.memory import require_memory
from graphssl._utils.names import FrozenList
from graphssl._utils.progress import Progress
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.decision import check_decisive, decide
from graphssl.labels.priors import balanced, read_priors
from graphssl.labels.reading import Labels
from graphssl.labels.scores import Scores
from graphssl.labels.seeds import Seeds
from graphssl.multilevel.settings import Multilevel
from graphssl.plugin.contracts import checked_scores, unchanged
from graphssl.plugin.declarations import Direction
from graphssl.plugin.registry import resolve
from graphssl.plugin.wrapper import Plugin
from graphssl.solvers.choice import Solver, check_solver
from graphssl.solvers.solve import Solve

Rule = str | Callable[..., Any]
BLOCKS = 6  # n x c arrays that are alive at once, beside an iteration's own


@dataclass(frozen=True)
class Method:
    """A rule, its options and its solver, checked before any input is read."""

    plugin: Plugin
    options: dict[str, Any]
    solver: Solver

    @classmethod
    def of(cls, G: Any, rule: Rule, solver: Solver, options: dict[str, Any]) -> "Method":
        plugin = resolve("propagation", rule)
        if options.get("features") is None:
            options = {name: value for name, value in options.items() if name != "features"}
        elif not plugin.takes("features"):
            raise InputError(
                f"The rule {plugin.name!r} has no use for features. Classify with 'auto', or "
                "weight the edges by them with graphssl.from_networkx."
            )
        options = plugin.options(options)
        check_solver(solver)
        if plugin.direction is not Direction.BOTH and isinstance(solver, Multilevel):
            raise InputError(
                f"Multilevel needs a symmetric rule, and {plugin.name!r} follows edges one way. "
                "Use rule='consistency' on the same graph, as examples/lnp_multilevel.py does: it "
                "keeps the LNP weights, as W + Wᵀ."
            )
        if not on_gpu(getattr(G, "weights", G)):
            return cls(plugin, options, solver)
        if solver not in ("auto", "gpu"):
            raise InputError(f"The graph is on a GPU, and solver={solver!r} runs on the CPU.")
        return cls(plugin, options, "gpu")

    def pose(self, G: Any, given: AffinityGraph, labels: Labels, priors: Any = None) -> "Problem":
        """The problem on `given`, which was read from the user's G."""
        n, c, gpu = len(given), len(labels.classes), self.solver == "gpu"
        require_memory(
            8 * n * (BLOCKS * c + 4 * min(c, 16) + 16),
            f"Scores for {n:,} nodes and {c:,} classes",
            "Check that the labels are classes and not names, or merge rare classes.",
            gpu=gpu,
        )
        graph = given.uploaded if gpu and not on_gpu(given.weights) else given
        graph = graph.undirected if self.plugin.direction is Direction.BOTH else graph
        classes, part = FrozenList(labels.classes), graph.components
        seeds = Seeds(classes, *labels[1:3], part, labels.soft, read_priors(priors, classes))
        options = dict(self.options)
        if options.get("features") is not None:
            options["features"] = NodeFeatures.of(options["features"], given.nodes, G)
        return Problem(graph, seeds.moved(part), replace(self, options=options))


@dataclass(frozen=True)
class Answer:
    seeds: Seeds
    scores: Scores
    columns: Array
    solve: Solve  # which knows how it went


@dataclass(frozen=True)
class Problem:
    graph: AffinityGraph
    seeds: Seeds
    method: Method

    def answer(self) -> Answer:
        graph, seeds, plugin = self.graph, self.seeds, self.method.plugin
        with Progress("solving") as progress, unchanged(plugin, graph):
            solve = Solve(graph, self.method.solver, progress)
            output = plugin(graph, seeds, solve, **self.method.options)
        scores = checked_scores(plugin, output, graph.nodes, len(seeds.classes), like=seeds.rows)
        if solve.converged:
            check_decisive(scores, graph.nodes)
        if seeds.priors is not None:
            scores = balanced(scores, seeds, graph)
        return Answer(seeds, scores, decide(scores, seeds, graph), solve)

    def held_out(self, folds: int) -> Iterator[tuple[Seeds, Answer]]:
        """For each fold, its hidden labels and the answer without them."""
        for kept, hidden in self.seeds.folds(self.graph, folds):
            yield hidden, replace(self, seeds=kept).answer()

    def settled(self, choices: dict[str, Any]) -> "Problem":
        """This problem, with the options that its rule chose for itself given to it outright."""
        method = self.method
        chosen = {name: value for name, value in choices.items() if name in method.options}
        return replace(self, method=replace(method, options=method.options | chosen))
