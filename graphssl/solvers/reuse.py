"""Solve under new weights with the factors or the hierarchy that were made for the old ones.

They are then no longer exact, but they make a good preconditioner for conjugate gradients, for as
long as the weights have changed little. It is given about as many steps as setting up anew would
cost. If it stalls, or the weights have changed much, they get a set-up of their own.
"""

from dataclasses import dataclass

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.solvers.direct import Direct
from graphssl.solvers.iterative import Iterative, OnCore
from graphssl.solvers.krylov import Precondition, conjugate_gradients
from graphssl.solvers.operator import Operator
from graphssl.solvers.refinement import Method
from graphssl.solvers.system import System

MOST_CHANGE = 0.25  # the standard deviation of the log of each row's new diagonal over its old
OLD_FACTORS_STEPS = 12
OLD_CYCLE_STEPS = 40
QUICK_TO_FACTORISE = 2000  # nodes, on which those steps would take longer in Python


@dataclass(frozen=True)
class OldPreconditioner:
    """One that was made for other weights, and so expects residuals over another diagonal."""

    precondition: Precondition
    ratio: Array  # of the new diagonal to that one; 0 on the rows that are not free

    def __call__(self, R: Array, Z: Array) -> None:
        self.precondition(R * self.ratio[:, None], Z)

    @property
    def still_fits(self) -> bool:
        """A factor that is common to all the weights does no harm. Uneven ones do."""
        logs = np.log(self.ratio[self.ratio > 0])
        return bool(len(logs) and logs.max() < np.inf and logs.std() < MOST_CHANGE)


def reusing(earlier: Method, system: System) -> Iterative | None:
    """A method for `system` that is made from one for the same rows under other weights."""
    if isinstance(earlier, OnCore):  # a few steps under each of many weights would not repay a core
        name, A = "conjugate gradients", earlier.A.for_system(system)
        return Iterative(
            A, conjugate_gradients, name, earlier.most_steps, None, earlier.hitting_times
        )
    if isinstance(earlier, Iterative):
        return _from_iteration(earlier, system)
    if (
        isinstance(earlier, Direct)
        and not system.graph.directed
        and len(system.graph) > QUICK_TO_FACTORISE
    ):
        return _from_factors(earlier, system)
    return None


def _from_iteration(earlier: Iterative, system: System) -> Iterative | None:
    """With or without a preconditioner, it starts from the earlier hitting times."""
    most_steps = earlier.most_steps
    old = None
    if precondition := earlier.precondition:
        ratio = earlier.A.in_block_order(_diagonal_ratio(system, earlier.A.system))
        if isinstance(precondition, OldPreconditioner):
            old = OldPreconditioner(precondition.precondition, ratio * precondition.ratio)
        else:
            old = OldPreconditioner(precondition, ratio)
        if not old.still_fits:
            return None
        most_steps = min(most_steps, OLD_CYCLE_STEPS)
    A = earlier.A.for_system(system)
    return Iterative(A, earlier.iteration, earlier.name, most_steps, old, earlier.hitting_times)


def _from_factors(earlier: Direct, system: System) -> Iterative | None:
    def substitute(R: Array, Z: Array) -> None:
        Z[:] = earlier.solve(R)

    old = OldPreconditioner(substitute, _diagonal_ratio(system, earlier.A.system))
    if not old.still_fits:
        return None
    name = "conjugate gradients on earlier factors"
    return Iterative(Operator(system), conjugate_gradients, name, OLD_FACTORS_STEPS, old)


def _diagonal_ratio(new: System, old: System) -> Array:
    with np.errstate(over="ignore"):  # the old set-up then no longer fits
        ratio: Array = new.diagonal * old.inverse_diagonal
    return ratio
