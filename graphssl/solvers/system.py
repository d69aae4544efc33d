"""The matrix of one linear system, and the bound on the error of a solution."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import SolverError
from graphssl.graph.affinity import AffinityGraph

# A function from each row's largest score to the error that the row may have.
type Tolerance = Callable[[Array], Array]


class Stalled(SolverError):
    """A method cannot get any closer. Another might."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The solve cannot prove its answer: {cause}. This happens when the weights span more "
            "than float64 can hold, so that a walk would need some 1e15 steps to reach a label. "
            "Compress their range, as with a larger sigma, or use the default rule."
        )


class System:
    """`L + diag(shift)` on the `free` rows, with the other rows held at 0.

    Every row is divided by its diagonal entry, and A means that scaled matrix. Residuals then have
    the units of the solution, however large or small the weights are.

    The shift is 0 or more, except in a transposed system. Either way A⁻¹ has no negative entry.
    """

    def __init__(self, graph: AffinityGraph, shift: Array, free: Array) -> None:
        self.graph = graph
        self.shift = shift
        self.free = free
        diagonal = np.where(free, graph.strengths + shift, 1.0)
        if diagonal.min() < 1e-305:
            raise Stalled(f"a node's weights add up to only {diagonal.min():.0e}")
        self.inverse_diagonal = free / diagonal  # 0 on the rows that are held

    @property
    def diagonal(self) -> Array:
        """What each free row was divided by, and 0 for the others."""
        return np.where(self.free, self.graph.strengths + self.shift, 0.0)

    @property
    def damping(self) -> Array:
        """A lower bound on A·1: the chance that a walk dies at each step."""
        return np.where(self.free, self.shift * self.inverse_diagonal, 1.0)

    @cached_property
    def least_damping(self) -> float:
        return float(self.damping.min())

    @cached_property
    def decay(self) -> float:
        """The least share by which each step of plain propagation lowers the error."""
        if self.least_damping >= 0:
            return self.least_damping
        # In a transposed system it is the columns of the walk's matrix that sum to less than 1.
        column_sums = self.graph.weights.T @ self.inverse_diagonal
        return max(1 - float(column_sums.max()), 0.0)


class Certificate:
    """A vector v with `A v > 0` on the free rows, which turns a residual into an error bound.

    If the residual is at most `t A v`, then the error is at most `t v`, because `A⁻¹ >= 0`.
    """

    def __init__(self, v: Array, Av: Array, free: Array) -> None:
        self.v = v * free
        self.Av = np.where(free, Av, 1.0)
        if not self.Av.min() > 0:
            raise Stalled("part of the graph is attached too weakly to the labels")

    def error_bound(self, residual: Array) -> Array:
        """For each row, a bound on `A⁻¹ residual`."""
        bound: Array = (residual / self.Av).max() * self.v
        return bound
