"""Solve for several labellings of the same nodes at once, before a rule asks for each in turn.

An iteration spends its time reading the matrix, so ten columns cost about twice what two do. A
rule is run once for each tag, however, and so states two columns at a time. But those are nearly
always its labels, scaled row by row, or centred. So at its first solve the same is done to all the
labellings, and they are solved as one block.

What comes of that serves only as a start. Each solve is still checked, and iterates if it must.
"""

import numpy as np

from graphssl._utils.arrays import Array, moved, on_host, row_sums, zeros
from graphssl._utils.threads import serial_blas
from graphssl.solvers.log import Log
from graphssl.solvers.transposed import AnyEquation


class LookAhead:
    """Starts for the solves of a rule that is run once for each of several labellings.

    Args:
        rows: The labelled nodes.
        labellings: A host array with a column of zeros and ones for each labelling of those rows.
    """

    def __init__(self, rows: Array, labellings: Array) -> None:
        self._rows = rows
        self._labellings = labellings
        self._block: tuple[AnyEquation, Array, Array] | None = None

    def start(self, equation: AnyEquation, B: Array, log: Log) -> Array | None:
        """A guess at the solution for B: that of the nearest mix of the block's right sides."""
        sizes = row_sums(B)
        if not sizes[self._rows].all() or np.count_nonzero(sizes) > len(self._rows):
            return None  # it is not on just the labelled nodes
        given = on_host(B[self._rows])
        if self._block is None:
            right_sides = self._right_sides(equation, given)
            block = zeros(B, len(B), right_sides.shape[1])
            block[self._rows] = moved(right_sides, B)
            self._block = equation, right_sides, equation.solve(block, log).values
        solved, right_sides, solutions = self._block
        if solved is not equation:
            return None
        mix, *_ = np.linalg.lstsq(right_sides, given)
        with serial_blas():  # whose threads would get in the way of the solver's own
            return np.asarray((moved(mix, B).T @ solutions.T).T, like=B)

    def _right_sides(self, equation: AnyEquation, given: Array) -> Array:
        """The labellings, treated as the rule seems to have treated the first."""
        if given.min() >= 0:
            everyone = np.ones(len(given))  # a labelling's second column is this less its first
            return np.asarray(given.sum(axis=1)[:, None] * np.c_[self._labellings, everyone])
        _, component = np.unique(
            on_host(equation.solver.graph.components[self._rows]), return_inverse=True
        )
        means = [np.bincount(component, y) / np.bincount(component) for y in self._labellings.T]
        return np.asarray(self._labellings - np.transpose(means)[component])
