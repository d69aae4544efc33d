"""Solve `(L + diag(shift)) U = B`, and prove that the answer is accurate in every row.

solve         what a rule calls: fixed rows, signed right sides, parts with no shift
rounds        rows that are too small to resolve beside the others are solved again
refinement    passes of any method, each checked against the true residual
choice        which methods to try
direct        a sparse factorisation
iterative     Krylov methods (krylov), over an operator (operator, compiled)
"""

from graphssl.solvers.choice import check_solver
from graphssl.solvers.solve import Solve

__all__ = ["Solve", "check_solver"]
