"""The `solve` that a rule is given."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from graphssl._utils.arrays import Array, moved, on_gpu, row_sums, zeros
from graphssl._utils.errors import InputError
from graphssl._utils.progress import Progress
from graphssl._utils.threads import interruptibly
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import Scores
from graphssl.solvers.choice import Solver, may_block
from graphssl.solvers.refinement import Refiner
from graphssl.solvers.rounds import Rounds
from graphssl.solvers.singular import solve_singular
from graphssl.solvers.system import System

T = TypeVar("T")


class Posed(NamedTuple):
    """A system that was solved, with only the size of each row of its right side."""

    sizes: Array
    shift: Array
    fixed: Array


class Solve:
    """Solves systems on one graph, with the solver that the user chose."""

    def __init__(self, graph: AffinityGraph, solver: Solver, progress: Progress) -> None:
        self._graph, self._refiner = graph, Refiner(solver, progress)
        self.used = self._refiner.used
        self.notes: dict[str, Any] = {}
        self.converged = self._refiner.exact
        self.progress = progress
        self.last: Posed | None = None  # the last system, and the bound on its error
        self.bound: float | None = None

    def note(self, **choices: Any) -> None:
        """Add what the rule chose for itself to the report's options."""
        self.notes |= choices

    def forget(self) -> None:
        """Leave what was solved so far out of the report, as after trying several rules."""
        self.notes.clear()
        self.used.clear()
        self.last = self.bound = None

    def approximate(self, steps: Iterable[T], name: str) -> Iterator[T]:
        """Count the steps of a rule's own iteration, and report that it did not converge."""
        self.used[name], self.converged = None, False
        for step in steps:
            self.progress.advance()
            yield step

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
        B, shift, fixed = checked_system(self._graph.strengths, B, shift, fixed)
        self.last = Posed(row_sums(B), shift, fixed)
        work = partial(self._solve, B, *self.last)
        blocks = may_block(self._refiner.solver, self._graph, B.shape[1])
        U = interruptibly(work, partial(self.progress.advance, 0)) if blocks else work()
        self.bound = U.bound
        return U

    def _solve(self, B: Array, sizes: Array, shift: Array, fixed: Array) -> Scores:
        graph = self._graph
        live = graph.reach(sizes > 0)  # the solution is 0 everywhere else
        held = live if shift.min() > 0 else live & graph.reach(fixed | (shift > 0))
        if (held == live).all():
            return self._held(B, shift, fixed, held)
        floating = solve_singular(graph, B, live & ~held, self._refiner)
        if not held.any():
            return floating
        parts = vars(self._held(B, shift, fixed, held)).values(), vars(floating).values()
        return Scores(*(np.where(held, a.T, b.T).T for a, b in zip(*parts, strict=True)))

    def _held(self, B: Array, shift: Array, fixed: Array, rows: Array) -> Scores:
        system = System(self._graph, shift, rows & ~fixed, B)
        if B.min() >= 0:
            return Rounds(system, B, fixed, self._refiner).solve()
        # The two signs are solved apart, since the size of a difference says nothing of its error.
        signs = np.concatenate([np.maximum(B, 0), np.maximum(-B, 0)], axis=1)
        c = B.shape[1]
        return (
            Rounds(system, signs, fixed, self._refiner).solve().map(lambda U: U[:, :c] - U[:, c:])
        )


def checked_system(like: Array, B: Any, shift: Any, fixed: Any) -> tuple[Array, Array, Array]:
    n = len(like)
    B = np.asarray(B, float, order="C" if on_gpu(like) else "F", like=like)
    shift = moved(shift, like, float)
    fixed = zeros(like, n, dtype=bool) if fixed is None else moved(fixed, like)
    if B.ndim != 2 or len(B) != n or not B.size or not np.isfinite(B).all():
        raise InputError(f"solve needs a finite right side with {n:,} rows and 2 dimensions.")
    if shift.shape not in ((), (n,)) or not (shift.min() >= 0 and shift.max() < np.inf):
        raise InputError(f"solve needs a finite shift of 0 or more: one number, or {n:,}.")
    if fixed.shape != (n,) or fixed.dtype != bool:
        raise InputError(f"solve needs fixed to be a mask of {n:,} booleans.")
    return B, shift if shift.ndim else shift + zeros(like, n), fixed
