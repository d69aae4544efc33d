"""SciPy's sparse LU factorisation, with its failures named."""

from functools import partial
from typing import Any

from scipy.sparse.linalg import splu

from graphssl._utils.arrays import Array, Sparse
from graphssl._utils.errors import InputError
from graphssl._utils.threads import ThreadOwned
from graphssl.solvers.system import Stalled

ADVICE = "Use solver='iterative'."
SINGULAR = "the matrix is singular in floating point"


class TooLargeToFactorise(InputError):
    """The factors do not fit in memory, or in SuperLU's 32-bit sizes. Another method might do."""


class Factors:
    """Of a CSC matrix that is definite or diagonally dominant, and so needs no pivoting."""

    def __init__(self, A: Sparse) -> None:
        # SciPy frees SuperLU's memory only on the thread that took it, and otherwise leaks it.
        self._superlu = ThreadOwned(partial(_factorised, A))

    def solve(self, B: Array, trans: str = "N") -> Array:
        X: Array = self._superlu.value.solve(B, trans)
        return X


def _factorised(A: Sparse) -> Any:
    try:
        return splu(A, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except (RuntimeError, MemoryError, SystemError) as error:
        # SuperLU tells a zero pivot from a failed allocation only by its words.
        if "singular" in str(error):
            raise Stalled(SINGULAR) from None
        raise TooLargeToFactorise(
            f"SuperLU could not allocate the memory to factorise {A.shape[0]:,} nodes. {ADVICE}"
        ) from error
