"""The `solve` that a rule is given, and the systems that it prepares."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, moved, on_gpu, on_host, row_sums, zeros
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_count
from graphssl._utils.progress import Progress
from graphssl._utils.threads import interruptibly
from graphssl.labels.scores import Scores
from graphssl.solvers.choice import may_block
from graphssl.solvers.log import Log, SolvedSystem
from graphssl.solvers.transposed import AnyEquation
from graphssl.solvers.workspace import Workspace


class Solve:
    """Solves systems on one graph, with the solver that the user chose."""

    def __init__(self, workspace: Workspace, log: Log) -> None:
        self._workspace = workspace
        self._log = log

    def __call__(
        self, B: Array, *, shift: Array | float = 0.0, fixed: Array | None = None
    ) -> Scores:
        """Solve `(L + diag(shift)) U = B`, where `L = diag(graph.strengths) - graph.weights`.

        Args:
            B: The right side, n x c.
            shift: One number, or one a node; 0 or more.
            fixed: A mask of rows that are not solved for, but held at `U = B`.

        In a component with no shift and no fixed row, B must sum to 0, and U is the solution whose
        degree-weighted mean is 0.
        """
        return self.prepare(shift=shift, fixed=fixed).solve(B)

    def prepare(
        self,
        *,
        shift: Array | float = 0.0,
        fixed: Array | None = None,
        weights: Array | None = None,
        solves: int = 1,
    ) -> PreparedSystem:
        """A system that is set up once, to be solved for many right sides.

        Args:
            shift: As for `solve`.
            fixed: As for `solve`.
            weights: In place of the graph's own, one for each entry of `graph.weights.data`.
            solves: About how many right sides there will be. With many, `solver="auto"` is
                readier to factorise.
        """
        check_count("solves", solves, 1)
        return PreparedSystem(self._workspace, self._log, shift, fixed, weights, solves)

    def within(self, rows: Array) -> Solve:
        """A `Solve` for the graph of these rows alone, at a cost that is set by their number.

        Edges to other nodes are dropped. So hold fixed the rows that had any.

        Args:
            rows: A mask, or distinct row numbers in the order that arguments and answers have.
        """
        workspace = self._workspace
        rows = _checked_rows(rows, workspace.solver.graph.strengths)
        return Solve(workspace.within(rows), self._log)

    def approximate[T](self, steps: Iterable[T], name: str) -> Iterator[T]:
        """Count the steps of a rule's own iteration. It has not converged until `finish` says."""
        self._log.used(name)
        self._log.iterated = True
        self._log.converged = False
        for step in steps:
            self._log.progress.advance()
            yield step

    def finish(self, *, converged: bool) -> None:
        """Say whether the scores are what the rule defines, where the core cannot know."""
        self._log.converged = bool(converged)

    def note(self, **choices: Any) -> None:
        """Add what the rule chose for itself to the report. It changes no option."""
        self._log.notes |= choices

    def keep(self, **options: Any) -> None:
        """Hold these choices when the rule is run again with some of the labels hidden.

        Each that has the name of one of the rule's options is then given to it as that option.
        """
        self._log.kept_options |= options

    def forget(self) -> None:
        """Leave what was solved so far out of the report, as after trying several rules.

        The report then takes the next solve's error bound for that of the scores. So the rule must
        not build its answer from the numbers that it had before.
        """
        self._log.clear()


class PreparedSystem:
    """`L + diag(shift)` with some rows fixed, as `solve.prepare` returns it.

    Its factors, hierarchy and certificate are made at the first solve, and serve the later ones.
    """

    def __init__(
        self,
        workspace: Workspace,
        log: Log,
        shift: Array | float,
        fixed: Array | None,
        weights: Array | None,
        solves: int,
        earlier: AnyEquation | None = None,
    ) -> None:
        self._workspace = workspace
        self._log = log
        self._like = like = workspace.solver.graph.strengths
        # These are copies, so the rule is free to change its own arrays.
        shift, fixed = checked_shift(shift, like), checked_fixed(fixed, like)
        self._weights = None if weights is None else _real("weights", weights, like).copy()
        self._equation = workspace.equation(shift, fixed, self._weights, solves, earlier)

    def solve(self, B: Array, *, start: Scores | Array | None = None) -> Scores:
        """The solution for the right side B, which is n x c, to the same accuracy as `solve`'s.

        `start` is a guess at it, such as an earlier answer. It can save an iteration many steps,
        most of all where B is nonnegative, and a poor one does no harm.
        """
        equation, log = self._equation, self._log
        B = checked_block("right side", B, self._like)
        guess = None if start is None else self._checked_start(start, B)
        look_ahead = self._workspace.look_ahead
        if self._workspace.is_part:
            log.iterated = True  # this system neither bounds nor explains the whole graph's scores
        else:
            sizes = row_sums(B)
            log.last_system = SolvedSystem(sizes, equation.shift, equation.fixed, self._weights)

        def work() -> Scores:
            if guess is None and look_ahead:
                return equation.solve(B, log, look_ahead.start(equation, B, log))
            return equation.solve(B, log, guess)

        return self._run(work, B)

    def improve(self, B: Array, start: Scores | Array) -> Array:
        """Plain numbers that are nearer to the solution than `start` is, with nothing proved.

        This is far quicker than `solve`, and is enough for the early steps of an outer iteration.
        """
        B = checked_block("right side", B, self._like)
        return self._run(
            partial(self._equation.improve, B, self._log, self._checked_start(start, B)), B
        )

    def reweighted(self, weights: Array, *, shift: Array | float | None = None) -> PreparedSystem:
        """This system with other weights on the same edges, and if given, another shift.

        There is one weight for each entry of `graph.weights.data`. The new system keeps the order
        of the nodes, and the factors or the hierarchy for as long as they still help.
        """
        weights = _real("weights", weights, self._like)
        old = self._equation
        shift = old.shift if shift is None else shift
        return PreparedSystem(self._workspace, self._log, shift, old.fixed, weights, 1, old)

    def _checked_start(self, start: Scores | Array, B: Array) -> Array:
        values = start.values if isinstance(start, Scores) else start
        values = checked_block("start", values, self._like)
        if values.shape != B.shape:
            raise InputError(f"start needs the shape of B, {B.shape}, not {values.shape}.")
        return values

    def _run[T](self, work: Callable[[], T], B: Array) -> T:
        self._log.solves += 1
        solver = self._equation.solver
        if may_block(solver.choice, solver.graph, B.shape[1]):
            return interruptibly(work, partial(self._log.progress.advance, 0))
        return work()


@contextmanager
def solving(workspace: Workspace, task: str) -> Iterator[Solve]:
    """A `Solve` for work that is not a rule's, with a progress line."""
    with Progress(task) as progress:
        yield Solve(workspace, Log(progress))


# Each check is given an array `like` with one entry a node, on the device that the graph is on.


def checked_block(name: str, block: Any, like: Array) -> Array:
    block = _real(name, block, like)
    n = len(like)
    if block.ndim != 2 or len(block) != n or not block.size:
        raise InputError(
            f"solve needs a {name} with {n:,} rows and 2 dimensions, not the shape {block.shape}."
        )
    if not np.isfinite(block).all():
        raise InputError(f"solve needs a finite {name}.")
    return np.asarray(block, order="C" if on_gpu(like) else "F", like=like)


def checked_shift(shift: Any, like: Array) -> Array:
    shift = _real("shift", shift, like)
    n = len(like)
    if shift.shape not in ((), (n,)) or not (shift.min() >= 0 and shift.max() < np.inf):
        raise InputError(f"solve needs a finite shift of 0 or more: one number, or {n:,}.")
    return np.asarray(zeros(like, n) + shift, like=like)


def checked_fixed(fixed: Any, like: Array) -> Array:
    n = len(like)
    if fixed is None:
        return zeros(like, n, dtype=bool)
    mask = moved(fixed, like)
    if mask.shape != (n,) or mask.dtype != bool:
        raise InputError(f"solve needs fixed to be a mask of {n:,} booleans.")
    return mask.copy()


def _checked_rows(rows: Any, like: Array) -> Array:
    n = len(like)
    try:
        numbers = np.asarray(on_host(rows))
    except ValueError:  # a ragged list
        numbers = np.empty(0)
    if numbers.dtype == bool and numbers.shape == (n,):
        numbers = np.flatnonzero(numbers)
    if numbers.ndim != 1 or not len(numbers) or numbers.dtype.kind not in "iu":
        raise InputError(
            f"solve.within needs one or more rows, as their numbers or as a mask of {n:,} booleans."
        )
    if numbers.min() < 0 or numbers.max() >= n:
        raise InputError(f"solve.within needs row numbers from 0 to {n - 1:,}.")
    if len(np.unique(numbers)) < len(numbers):
        raise InputError("solve.within needs each row only once.")
    return moved(numbers, like, int)


def _real(name: str, values: Any, like: Array) -> Array:
    try:
        return moved(values, like, float)
    except TypeError, ValueError:
        raise InputError(
            f"solve needs its {name} as an array of numbers, not as {type(values).__name__}."
        ) from None
