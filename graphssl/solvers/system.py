"""One linear system, and what a method for it must offer."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol, TypeAlias

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import SolverError
from graphssl.graph.affinity import AffinityGraph

# From each row's largest score, the error that the row may have.
Allowance: TypeAlias = Callable[[Array], Array]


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
    """

    def __init__(
        self, graph: AffinityGraph, shift: Array, free: Array, B: Array | None = None
    ) -> None:
        self.graph, self.shift, self.free = graph, shift, free
        self.B = B  # the rule's right side, whose nonzero rows are the labelled nodes
        self.boundary: Array | None = None  # the fixed rows' values, for the single pass
        diagonal = np.where(free, graph.strengths + shift, 1.0)
        if diagonal.min() < 1e-305:
            raise Stalled(f"a node's weights add up to only {diagonal.min():.0e}")
        self.inverse = free / diagonal

    @property
    def damping(self) -> Array:
        """A lower bound on A·1: the chance that a walk dies at each step."""
        return np.where(self.free, self.shift * self.inverse, 1.0)

    @cached_property
    def least_damping(self) -> float:
        return float(self.damping.min())


class Method(Protocol):
    name: str

    def improve(self, U: Array, R: Array, allowance: Allowance) -> Array:
        """Add an approximate solution X of `A X = R` to U, and take `A X` from R.

        Returns a bound on the summed error of each row of U. U and R stay consistent if it raises.
        """
        ...


def error_bound(residual: Array, v: Array, Av: Array, free: Array) -> Array:
    """Bound `A⁻¹ residual` by a multiple of any v with `A v > 0`, since `A⁻¹ >= 0`."""
    Av = np.where(free, Av, 1.0)
    if not Av.min() > 0:
        raise Stalled("part of the graph is attached too weakly to the labels")
    return np.asarray((residual / Av).max() * v * free, like=v)
