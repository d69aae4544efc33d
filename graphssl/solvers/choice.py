"""Which methods to try on a system, in order."""

from collections.abc import Callable
from functools import cache
from math import inf, log, sqrt

import numpy as np

from graphssl.errors import InputError, listing
from graphssl.graph import AffinityGraph
from graphssl.progress import Progress
from graphssl.solvers.direct import Direct
from graphssl.solvers.iterative import Iteration, Iterative
from graphssl.solvers.krylov import bicgstab, conjugate_gradients, jacobi
from graphssl.solvers.operator import Operator
from graphssl.solvers.system import Method, System

SOLVERS = "auto", "direct", "iterative", "gpu"
SMALL = 100_000  # entries times columns that SciPy gets through before numba could be imported
INSTANT = 0.02  # seconds
BEARABLE = 100.0


def check_solver(solver: object) -> None:
    if solver not in SOLVERS:
        raise InputError(f"There is no solver {solver!r}. The choices are: {listing(SOLVERS)}.")


def factorisation_seconds(graph: AffinityGraph, columns: int) -> float:
    """A rough estimate. The graph's width stands for the dense part that elimination ends with."""
    n, entries, width = len(graph), graph.weights.nnz, graph.survey.width
    excess = max(entries - 2 * n, 0)  # a tree does not fill in
    fill = n + entries + excess * min(width, n) ** 0.5 / 5
    hub = int(np.diff(graph.weights.indptr).max())  # SuperLU's ordering is quadratic in it
    seconds = (1e-7 + 4e-9 * columns) * fill + 3e-11 * min(width, excess) ** 3 + 6e-10 * hub**2
    as_dense = 2e-11 * n**3 + 1e-8 * entries if entries > n * n / 20 else inf
    return float(min(seconds, as_dense))


def may_block(solver: str, graph: AffinityGraph, columns: int) -> bool:
    """Whether a solve might spend long inside one call, which Ctrl-C cannot end."""
    most = {"direct": inf, "auto": BEARABLE}.get(solver, 0)
    return most > 0 and 1 < factorisation_seconds(graph, columns) < most


def methods(
    solver: str, system: System, columns: int, progress: Progress
) -> list[Callable[[], Method]]:
    """Makers of the methods. Each is used only if those before it stall."""
    n, entries = len(system.graph), system.graph.weights.nnz
    small = entries * columns < SMALL

    @cache
    def fast_operator() -> Operator:
        if solver == "gpu":
            from graphssl.gpu.operator import GpuOperator

            return GpuOperator(system)
        if small:
            return Operator(system)
        from graphssl.solvers.compiled import CompiledOperator

        return CompiledOperator(system)

    def direct() -> Method:
        return Direct(Operator(system) if entries < 2**23 else fast_operator(), progress)

    def iterative(iteration: Iteration, steps: float) -> Callable[[], Method]:
        return lambda: Iterative(fast_operator(), iteration, int(steps), progress)

    damping = system.least_damping
    plain_steps = -log(1e-15) / damping if damping else inf  # as a walk takes to die out
    most_steps = 10 * n + 10_000
    krylov = bicgstab if system.graph.directed else conjugate_gradients
    iterations: list[tuple[Iteration, float]] = [(krylov, min(plain_steps / 3 + 50, most_steps))]
    # Inner products overlook nodes whose weights are vanishingly small. Jacobi has none.
    if system.graph.directed or plain_steps < 10 * most_steps:
        iterations.append((jacobi, min(plain_steps + 50, 10 * most_steps)))
    unlimited = [iterative(*pair) for pair in iterations]
    if solver != "auto":
        return [direct] if solver == "direct" else unlimited

    seconds = factorisation_seconds(system.graph, columns)
    step_seconds = 2e-5 + (entries + 4 * n) * (columns + 2) * (1e-9 if small else 1.5e-10)
    affordable = seconds / step_seconds
    # Conjugate gradients need about the root of the condition number in steps. A shift bounds it,
    # and so does the graph's depth, which a label may also have to cross one step at a time.
    depth = n / (system.graph.survey.width + 1)
    expected = max(depth / 8, min(8 * sqrt(2 / damping) if damping else inf, 3 * depth + 30))
    if seconds < INSTANT or expected > affordable:
        return [direct, *unlimited]
    if seconds > BEARABLE:
        return unlimited
    # Iterate for as long as factorising would take: that costs at most twice the better choice.
    iteration, steps = iterations[0]
    return [iterative(iteration, min(steps, 2 * affordable)), direct, *unlimited]
