"""Solve the system that a rule states, with the error bound and the rounds of one machine.

Rows have no scale of their own here, so scores that fall below 1e-290 are an error.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, largest, row_sums
from graphssl._utils.errors import InputError, SolverError
from graphssl._utils.progress import Progress
from graphssl.distributed.blocks import Band, Blocks
from graphssl.distributed.cluster import Held
from graphssl.distributed.operator import Block, DaskOperator, Rows, added, packed, unpacked
from graphssl.labels.scores import TIE, TOLERANCE, Scores
from graphssl.solvers.iterative import LOOK_EVERY, converge
from graphssl.solvers.krylov import conjugate_gradients
from graphssl.solvers.singular import FINER
from graphssl.solvers.system import Stalled

SHARE = TOLERANCE / 10  # of a row's best score, that its error may be when it is frozen
PASSES = 4


@dataclass(frozen=True)
class State:
    """One band's rows of the problem, and of its solution so far."""

    B: Array
    shift: Array
    diagonal: Array
    part: Array  # the component; the last number stands for all that have no label
    free: Array  # not yet frozen
    U: Array
    error: Array
    v: Array  # the certificate of `error_bound`
    Av: Array

    def __sizeof__(self) -> int:
        return int(self.B.nbytes + self.U.nbytes + 45 * len(self.free))


class Solver:
    def __init__(self, blocks: Blocks, parts: Held, count: int, progress: Progress) -> None:
        """`parts` numbers the components from 0, and the last of the `count` is unreached."""
        self.blocks, self.parts, self.count, self.progress = blocks, parts, count, progress
        self.map, self.collect = blocks.cluster.map, blocks.cluster.collect

    def solve(self, posed: Held) -> Held:
        """From each band's (B, shift, fixed) to its `Scores`."""
        self.states = self.map(_start, self.blocks.bands, posed, self.parts, last=self.count - 1)
        held = self.most(lambda s: (s.shift > 0) | ~s.free)[:-1] > 0
        signed = self.most(lambda s: s.B.min(axis=1) < 0).any()
        if not held.any() or (
            signed and not (held & (self.total(lambda s: s.free)[:-1] > 0)).any()
        ):
            return self._floating()
        if signed or (self.total(lambda s: s.free)[:-1] > 0)[~held].any():
            raise InputError(
                "On Dask, a rule with a shift or fixed rows needs a right side of 0 or more."
            )
        self._certify()
        carried = 0.0
        while self.most(lambda s: s.free).any() and (found := self._round(_by_row)):
            self.states = self.map(_frozen, self.states, *found, carried=carried)
            carried += SHARE
        return self.map(_scores, self.states)

    def most(self, of: Callable[..., Array], *held: Held) -> Array:
        """The largest in each component, of a nonnegative value at each node."""
        found = self.collect(_by_part, self.states, *held, of=of, how=np.maximum, count=self.count)
        return np.asarray(np.max(found, axis=0))

    def total(self, of: Callable[..., Array], *held: Held) -> Array:
        found = self.collect(_by_part, self.states, *held, of=of, how=np.add, count=self.count)
        return np.asarray(np.sum(found, axis=0))

    def _operator(self) -> DaskOperator:
        unit = self.most(lambda s: s.diagonal * s.free).max()
        return DaskOperator(self.blocks, self.map(_rows, self.states, unit=unit or 1))

    def _certify(self) -> None:
        """With too little shift, the certificate is the hitting times."""
        if not self.most(lambda s: s.free & (s.Av < 1e-7)).any():
            return
        self.states = self.map(lambda s: replace(s, Av=s.v), self.states)
        A, ones = (
            self._operator(),
            Block(self.map(lambda s: packed(s.free[:, None] * 1.0), self.states)),
        )
        v, Av = self._iterate(A, ones, lambda X: 0.3, look=0.3), Block([])
        A.product(v, Av, v)
        self.states = self.map(_certified, self.states, v.held, Av.held)
        if self.most(lambda s: ~(s.Av > 0)).any():
            raise Stalled("part of the graph is attached too weakly to the labels")

    def _round(self, allowance: Callable[..., Held]) -> tuple[Held, Held, Held] | None:
        """Solve for the free rows. Returns the solution, its error, and the error allowed."""
        A, AU = self._operator(), Block([])
        U = Block(self.map(lambda s: packed(s.U), self.states))
        A.product(U, AU, U)
        R = self.map(_right_side, self.states, AU.held)
        del U, AU
        if not (scale := self.most(lambda s, R: row_sums(unpacked(R)), R).max()):
            return None
        if scale < 1e-290:
            raise SolverError(
                "Some nodes are so far from every label that their scores underflow on Dask. "
                "Use an alpha nearer 1, the rule 'harmonic', or graphssl.classify."
            )
        R = self.map(lambda R, scale: (R[0] / scale, None), R, scale=scale)
        X = self.map(lambda R: (0 * R[0], None), R)
        ones = np.ones(self.collect(lambda R: R[0].shape[0] * R[0].shape[2], R)[0])
        for _ in range(PASSES):

            def goal(more: Block, X: Held = X) -> float:
                allowed = allowance(self, self.map(added, X, more.held, a=ones))
                return float(0.9 / self.most(_need, allowed).max())

            more, image = self._iterate(A, Block(R), goal), Block([])
            A.product(more, image, more)
            X, R = self.map(added, X, more.held, a=ones), self.map(added, R, image.held, a=-ones)
            worst = self.most(lambda s, R: row_sums(unpacked(R)) / s.Av, R)
            error = self.map(
                lambda s, worst: worst[s.part] * s.v * s.free, self.states, worst=worst
            )
            allowed = allowance(self, X)
            good = self.total(lambda s, e, a: s.free & (e <= a), error, allowed).sum()
            if good and (allowance is _by_row or good == self.total(lambda s: s.free).sum()):
                X = self.map(lambda X, scale: unpacked(X) * scale, X, scale=scale)
                return X, *(self.map(np.multiply, a, [scale] * len(a)) for a in (error, allowed))  # type: ignore[return-value]
        raise Stalled("conjugate gradients stopped short of the accuracy needed")

    def _iterate(
        self, A: DaskOperator, R: Block, goal: Callable[[Block], float], look: float = LOOK_EVERY
    ) -> Block:
        X = Block(self.map(lambda R: (0 * R[0], None), R.held))
        first = self.most(lambda s, R: row_sums(unpacked(R)) / s.Av, R.held).max()
        if first:
            steps = conjugate_gradients(A, X, R)  # type: ignore[arg-type]
            most, name = 10 * int(self.blocks.starts[-1]) + 1000, "conjugate gradients"
            converge(steps, most, first, lambda: goal(X), look, self.progress, name)
        return X

    def _floating(self) -> Held:
        """As `solve_singular`: hold a hub of each component at 0, and then move the mean to 0."""
        sums = self.total(lambda s: s.B), self.total(lambda s: abs(s.B))
        if (abs(sums[0]) > 1e-9 * sums[1]).any():
            raise InputError("With no shift, the right side must sum to 0 in each component.")
        heaviest, bands = self.most(lambda s: s.diagonal), self.blocks.bands
        numbers = self.map(_hub_numbers, bands, self.states, heaviest=heaviest)
        self.states = self.map(
            _grounded, self.states, numbers, hubs=self.most(lambda s, k: k, numbers)
        )
        self._certify()
        if found := self._round(_by_component):
            self.states = self.map(_frozen, self.states, *found, carried=0.0)
        volume = self.total(lambda s: s.diagonal / heaviest[s.part])
        mean = self.total(lambda s: s.U * (s.diagonal / heaviest[s.part] / volume[s.part])[:, None])
        self.states = self.map(lambda s: replace(s, U=s.U - mean[s.part]), self.states)
        top, error = self.most(lambda s: largest(s.U)), 2 * self.most(lambda s: s.error)
        return self.map(
            lambda s: Scores(s.U, 0 * s.error, FINER * TIE * top[s.part], error[s.part]),
            self.states,
        )


def _by_part(state: State, *others: Any, of: Callable[..., Array], how: Any, count: int) -> Array:
    values = np.asarray(of(state, *others), float)
    found = np.zeros((count, *values.shape[1:]))
    how.at(found, state.part, values)
    return found


def _by_row(solver: Solver, X: Held) -> Held:
    def allowed(X: Any) -> Array:
        best = np.asfortranarray(unpacked(X)).max(axis=1)
        return np.where(best > 0, SHARE * best, -1)  # a row that is still 0 is never settled

    return solver.map(allowed, X)


def _by_component(solver: Solver, X: Held) -> Held:
    top = solver.most(lambda s, X: largest(np.asfortranarray(unpacked(X))), X)
    return solver.map(lambda s: FINER * TIE / 20 * top[s.part], solver.states)


def _need(state: State, allowed: Array) -> Array:
    need = np.where(state.free & (allowed < 0), 1e300, 1e-300)
    np.divide(state.v, allowed, out=need, where=state.free & (allowed > 1e-290))
    return need


def _start(band: Band, posed: tuple[Array, Array, Array], part: Array, last: int) -> State:
    (B, shift, fixed), zeros = posed, 0 * band.strengths
    diagonal = band.strengths + shift
    diagonal[diagonal == 0] = 1
    if diagonal.min(initial=1) < 1e-305:
        raise Stalled(f"a node's weights add up to only {diagonal.min():.0e}")
    free = ~fixed & (part != last)
    Av = np.where(free, shift / diagonal, 1)
    return State(B, shift, diagonal, part, free, B * fixed[:, None], zeros, zeros + 1, Av)


def _rows(state: State, unit: float) -> Rows:
    free = state.free
    return Rows(state.shift, free / state.diagonal, free * state.diagonal / unit, free / state.Av)


def _certified(state: State, v: Any, Av: Any) -> State:
    return replace(
        state, v=unpacked(v)[:, 0].copy(), Av=np.where(state.free, unpacked(Av)[:, 0], 1)
    )


def _right_side(state: State, AU: Any) -> tuple[Array, None]:
    return packed(state.B * (state.free / state.diagonal)[:, None])[0] - AU[0], None


def _frozen(state: State, X: Array, error: Array, allowed: Array, carried: float) -> State:
    done, X = state.free & (error <= allowed), X[:, : state.U.shape[1]]
    error = np.where(done, error + carried * row_sums(X), state.error)
    return replace(state, free=state.free & ~done, U=state.U + X * done[:, None], error=error)


def _hub_numbers(band: Band, state: State, heaviest: Array) -> Array:
    return np.asarray(
        (state.diagonal == heaviest[state.part]) * (1 + band.first + np.arange(len(state.free)))
    )


def _grounded(state: State, numbers: Array, hubs: Array) -> State:
    free = state.free & (numbers != hubs[state.part])
    return replace(state, free=free, Av=np.where(free, 0.0, 1.0))


def _scores(state: State) -> Scores:
    U = np.maximum(np.asfortranarray(state.U), 0)
    return Scores(U, 0 * state.error, TIE * U.max(axis=1), state.error)
