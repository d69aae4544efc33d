"""Which methods to try on a system, in order."""

from collections.abc import Callable
from functools import cache
from math import inf, log, sqrt

from graphssl.errors import InputError, listing
from graphssl.progress import Progress
from graphssl.solvers.direct import Direct
from graphssl.solvers.iterative import Iteration, Iterative
from graphssl.solvers.krylov import bicgstab, conjugate_gradients, jacobi
from graphssl.solvers.operator import Operator
from graphssl.solvers.system import Method, System

SOLVERS = "auto", "direct", "iterative"
SMALL = 100_000  # entries times columns that SciPy gets through before numba could be imported
INSTANT = 0.02  # seconds
BEARABLE = 600.0


def check_solver(solver: object) -> None:
    if solver not in SOLVERS:
        raise InputError(f"There is no solver {solver!r}. The choices are: {listing(SOLVERS)}.")


def factorisation_seconds(system: System) -> float:
    """A rough estimate. The graph's width stands for the dense part that elimination ends with."""
    graph = system.graph
    n, entries, width = len(graph), graph.weights.nnz, graph.survey.width
    as_dense = 2e-11 * n**3 + 1e-8 * entries if entries > n * n / 20 else inf
    return min(as_dense, 5e-7 * n + 2e-7 * entries + 1e-10 * width**3)


def methods(
    solver: str, system: System, columns: int, progress: Progress
) -> list[Callable[[], Method]]:
    """Makers of the methods. Each is used only if those before it stall."""
    n, entries = len(system.graph), system.graph.weights.nnz
    small = entries * columns < SMALL

    @cache
    def fast_operator() -> Operator:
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
    if system.graph.directed:
        iterations = [(bicgstab, min(plain_steps / 3 + 50, most_steps))]
        iterations.append((jacobi, min(plain_steps + 50, 100 * most_steps)))
    else:
        iterations = [(conjugate_gradients, most_steps)]
    unlimited = [iterative(*pair) for pair in iterations]
    if solver != "auto":
        return [direct] if solver == "direct" else unlimited

    seconds = factorisation_seconds(system)
    step_seconds = 2e-5 + (entries + 4 * n) * (columns + 2) * (1e-9 if small else 1.5e-10)
    affordable = seconds / step_seconds
    # Conjugate gradients need about the root of the condition number in steps. With no shift that
    # is a multiple of the graph's depth; with one, far nodes may need as many in later rounds.
    depth = n / (system.graph.survey.width + 1)
    expected = max(depth, min(15 * sqrt(2 / damping) if damping else inf, 20 * depth + 30))
    if seconds < INSTANT or expected > affordable:
        return [direct, *unlimited]
    if seconds > BEARABLE:
        return unlimited
    # Iterate for as long as factorising would take: that costs at most twice the better choice.
    iteration, steps = iterations[0]
    return [iterative(iteration, min(steps, 2 * affordable)), direct, *unlimited]
