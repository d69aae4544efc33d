"""Which solvers there are, and estimates of which method is the quickest on a system.

The times are rough, and were measured on one machine. Only their ratios matter, and a wrong guess
costs time, never accuracy.
"""

from math import inf, log, sqrt
from typing import Literal, NamedTuple

import numpy as np

from graphssl._utils.errors import InputError, listing
from graphssl.graph.affinity import AffinityGraph
from graphssl.multilevel.settings import Multilevel
from graphssl.solvers.direct import direct_seconds
from graphssl.solvers.system import System

SolverChoice = str | Multilevel
SOLVERS = "auto", "direct", "iterative", "gpu"
SMALL = 100_000  # entries times columns that SciPy gets through before numba could be imported
TINY = 10_000  # entries times columns that no method takes long over
INSTANT = 0.03  # seconds for a direct solve, under which nothing else is worth trying
BEARABLE = 100.0  # seconds for a direct solve, over which it is never tried
MULTILEVEL_STEPS = 150  # of plain conjugate gradients, that a multilevel solve costs once set up
ELIMINATION = 250  # steps of one column, that finding the core costs
LEAST_FRINGE = 0.2  # of the nodes. The rows of low degree are also the cheapest


class Attempt(NamedTuple):
    """A method to try, and the most steps to give it."""

    method: Literal["direct", "multilevel", "krylov", "jacobi"]
    most_steps: float = inf


def check_solver(choice: object) -> None:
    if not isinstance(choice, Multilevel) and choice not in SOLVERS:
        raise InputError(
            f"There is no solver {choice!r}. The choices are: {listing(SOLVERS)}, "
            "and graphssl.Multilevel()."
        )


def is_small(graph: AffinityGraph, columns: int) -> bool:
    return bool(graph.weights.nnz * columns < SMALL)


def may_block(choice: SolverChoice, graph: AffinityGraph, columns: int) -> bool:
    """Whether Ctrl-C might not end a solve: SuperLU does not look, and a compile can lose it."""
    if choice == "gpu" or graph.weights.nnz * columns < TINY:
        return False
    if choice in ("auto", "direct"):
        seconds = direct_seconds(graph, columns)
        if seconds < INSTANT:  # it will be factorised at once, and nothing is compiled
            return False
        if seconds > 1:
            return True
    return not is_small(graph, columns)


def attempts(choice: SolverChoice, system: System, columns: int, solves: int) -> list[Attempt]:
    """What to try, in order, for so many `solves` of so many `columns` each."""
    if isinstance(choice, Multilevel):
        return [multilevel_attempt(system), *_iterations(system)]
    if choice == "auto":
        return _quickest_first(system, columns, solves)
    if choice == "direct":
        return [Attempt("direct")]
    return _iterations(system)


def has_costly_fringe(system: System, columns: int, solves: int) -> bool:
    """Whether eliminating the nodes of low degree would save an iteration more than it takes."""
    graph = system.graph
    if graph.directed or is_small(graph, columns * solves):
        return False
    fringe = float(np.mean(system.free & (np.diff(graph.weights.indptr) <= 3)))
    saved = min(2 * fringe, 1) * _expected_steps(system, columns)  # it saves rows, and steps too
    return fringe > LEAST_FRINGE and saved * (columns + 2) * solves > ELIMINATION


def multilevel_attempt(system: System) -> Attempt:
    return Attempt("multilevel", min(_walk_steps(system) / 3 + 50, 3000))


def _walk_steps(system: System) -> float:
    """The number of steps after which a walk has died out."""
    return -log(1e-15) / system.decay if system.decay else inf


def _iterations(system: System) -> list[Attempt]:
    walk_steps = _walk_steps(system)
    most_steps = 10 * len(system.graph) + 10_000
    krylov = Attempt("krylov", min(walk_steps / 3 + 50, most_steps))
    # Inner products overlook nodes whose weights are vanishingly small. Jacobi takes none, but it
    # needs as many steps as a walk does.
    if system.graph.directed or walk_steps < 10 * most_steps:
        return [krylov, Attempt("jacobi", min(walk_steps + 50, 10 * most_steps))]
    return [krylov]


def _quickest_first(system: System, columns: int, solves: int) -> list[Attempt]:
    graph = system.graph
    iterations = _iterations(system)
    direct = direct_seconds(graph, columns * solves) / solves
    if direct * solves < INSTANT:
        return [Attempt("direct"), *iterations]

    # The times are for one solve, with its share of the setting up.
    small = is_small(graph, columns * solves)
    work = graph.weights.nnz + 4 * len(graph)
    step = 2e-5 + work * (columns + 2) * (1e-9 if small else 1.5e-10)
    seconds: dict[Attempt, float] = {}
    if direct * solves < BEARABLE:
        seconds[Attempt("direct")] = direct
    if not graph.directed and not small:
        coarsening = 0.01 + 1.2e-7 * work
        seconds[multilevel_attempt(system)] = coarsening / solves + MULTILEVEL_STEPS * step
    if not seconds:
        return iterations

    with_set_up = sorted(seconds, key=seconds.__getitem__)
    affordable_steps = seconds[with_set_up[0]] / step
    if _expected_steps(system, columns) > affordable_steps:
        return [*with_set_up, *iterations]
    # Iterate for little longer than the other method would take, which limits the loss either way.
    hopeful = Attempt("krylov", min(1.5 * affordable_steps, iterations[0].most_steps))
    return [hopeful, *with_set_up, *iterations]


def _expected_steps(system: System, columns: int) -> float:
    """Conjugate gradients need about the square root of the condition number in steps.

    The damping bounds that number, and so does the graph's depth. A label may also have to cross
    that depth, one step at a time.
    """
    depth = len(system.graph) / (system.graph.traversal.bandwidth + 1)
    damping = max(system.decay, float(system.damping.mean()) / 10, 1e-300)
    digits = 8 if columns <= 20 else 12  # a few of many classes say little of a row's size
    by_damping = digits * sqrt(2 / damping)
    by_depth = 10 * depth + 30
    return max(depth / 8, min(by_damping, by_depth))
