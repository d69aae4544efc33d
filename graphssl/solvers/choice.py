"""Which methods to try on a system, in order."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from math import inf, log, sqrt

from graphssl._utils.arrays import largest, zeros
from graphssl._utils.errors import InputError, listing
from graphssl._utils.progress import Progress
from graphssl.graph.affinity import AffinityGraph
from graphssl.multilevel.settings import Multilevel
from graphssl.solvers.cycle import Cycle
from graphssl.solvers.direct import Direct, factorisation_seconds
from graphssl.solvers.iterative import Iterative
from graphssl.solvers.krylov import bicgstab, conjugate_gradients, jacobi
from graphssl.solvers.levels import Levels
from graphssl.solvers.operator import Operator
from graphssl.solvers.single_pass import SinglePass
from graphssl.solvers.system import Method, System

Solver = str | Multilevel
Maker = Callable[[], Method]
SOLVERS = "auto", "direct", "iterative", "gpu"
SMALL = 100_000  # entries times columns that SciPy gets through before numba could be imported
INSTANT, BEARABLE = 0.03, 100.0  # seconds
TOP_OF_ONE_PASS = 3000  # nodes; every level further costs agreement


def check_solver(solver: object) -> None:
    if not isinstance(solver, Multilevel) and solver not in SOLVERS:
        raise InputError(
            f"There is no solver {solver!r}. The choices are: {listing(SOLVERS)}, "
            "and graphssl.Multilevel()."
        )


def may_block(solver: Solver, graph: AffinityGraph, columns: int) -> bool:
    """Whether Ctrl-C might not end a solve: SuperLU does not look, and a compile can lose it."""
    if solver == "gpu":
        return False
    large = graph.weights.nnz * columns >= SMALL
    return large or (solver in ("auto", "direct") and factorisation_seconds(graph, columns) > 1)


def methods(solver: Solver, system: System, columns: int, progress: Progress) -> list[Maker]:
    """Makers of the methods. Each is used only if those before it stall."""
    choice = Choice(system, columns, progress, gpu=solver == "gpu")
    if isinstance(solver, Multilevel):
        if not solver.exact:
            return [partial(choice.single_pass, solver)]
        return [partial(choice.multilevel, solver), *choice.iterations()]
    if solver == "auto":
        return choice.quickest_first()
    return [choice.direct] if solver == "direct" else choice.iterations()


class Choice:
    def __init__(self, system: System, columns: int, progress: Progress, gpu: bool) -> None:
        self.system, self.columns, self.progress, self.gpu = system, columns, progress, gpu
        self.n, self.entries = len(system.graph), system.graph.weights.nnz
        self.small = self.entries * columns < SMALL
        damping = system.least_damping
        self.walk_steps = -log(1e-15) / damping if damping else inf  # until a walk has died out
        self.most_steps = 10 * self.n + 10_000

    @cached_property
    def operator(self) -> Operator:
        if self.gpu:
            from graphssl.solvers.gpu import GpuOperator

            return GpuOperator(self.system)
        if self.small:
            return Operator(self.system)
        from graphssl.solvers.compiled import CompiledOperator

        return CompiledOperator(self.system)

    def direct(self) -> Method:
        return Direct(
            Operator(self.system) if self.entries < 2**23 else self.operator, self.progress
        )

    def krylov(self, steps: float = inf) -> Method:
        steps = min(steps, self.walk_steps / 3 + 50, self.most_steps)
        if self.system.graph.directed:
            return Iterative(self.operator, bicgstab, "BiCGSTAB", steps, self.progress)
        name = "conjugate gradients"
        return Iterative(self.operator, conjugate_gradients, name, steps, self.progress)

    def jacobi(self) -> Method:
        steps = min(self.walk_steps + 50, 10 * self.most_steps)
        return Iterative(self.operator, jacobi, "Jacobi", steps, self.progress)

    def iterations(self) -> list[Maker]:
        # Inner products overlook nodes whose weights are vanishingly small. Jacobi has none.
        hopeful = self.system.graph.directed or self.walk_steps < 10 * self.most_steps
        return [self.krylov, self.jacobi] if hopeful else [self.krylov]

    def multilevel(self, settings: Multilevel | None = None) -> Method:
        nobody = zeros(self.system.free, self.n, dtype=bool)
        return self._preconditioned(
            Levels(self.operator, (settings or Multilevel()).scheme, nobody)
        )

    def single_pass(self, settings: Multilevel) -> Method:
        assert self.system.B is not None  # a single pass has no later rounds
        keep = largest(self.system.B) > 0
        levels = Levels(self.operator, settings.scheme, keep, TOP_OF_ONE_PASS)
        return SinglePass(self._preconditioned(levels), levels, settings.sweeps)

    def _preconditioned(self, levels: Levels) -> Iterative:
        cycle = cache(partial(Cycle, self.operator, levels))  # a single pass may never need it
        iteration = partial(conjugate_gradients, precondition=lambda R, Z: cycle()(R, Z))
        steps = min(self.walk_steps / 3 + 50, 3000)
        name = "multilevel conjugate gradients"
        return Iterative(self.operator, iteration, name, steps, self.progress)

    def quickest_first(self) -> list[Maker]:
        system, graph = self.system, self.system.graph
        work = self.entries + 4 * self.n
        step = 2e-5 + work * (self.columns + 2) * (1e-9 if self.small else 1.5e-10)
        rivals: list[tuple[float, Maker]] = []
        if (seconds := factorisation_seconds(graph, self.columns)) < INSTANT:
            return [self.direct, *self.iterations()]
        if seconds < BEARABLE:
            rivals.append((seconds, self.direct))
        if not graph.directed and not self.small:
            rivals.append((0.01 + 1.2e-7 * work + 150 * step, self.multilevel))
        rivals.sort(key=lambda rival: rival[0])
        others = [maker for _, maker in rivals] + self.iterations()
        if not rivals:
            return others

        # Conjugate gradients need about the root of the condition number in steps. A shift or fixed
        # rows bound it, and so does the depth, which a label may also have to cross step by step.
        depth = self.n / (graph.traversal.bandwidth + 1)
        damping = max(system.least_damping, float(system.damping.mean()) / 10, 1e-300)
        digits = 8 if self.columns <= 20 else 12  # a few of many classes say little of a row's size
        expected = max(depth / 8, min(digits * sqrt(2 / damping), 10 * depth + 30))
        affordable = rivals[0][0] / step
        # Iterate for no longer than the rival would take: that costs at most twice the better one.
        return (
            others if expected > affordable else [partial(self.krylov, 1.5 * affordable), *others]
        )
