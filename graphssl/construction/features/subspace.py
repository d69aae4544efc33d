"""The few directions that hold most of a large matrix."""

from typing import Any

import numpy as np

from graphssl._utils.arrays import Array

SPARE = 8  # directions more than are wanted, which makes those converge sooner


def leading_directions(A: Any, count: int, passes: int = 3) -> Array:
    """Up to `count` right singular vectors of anything with `@` and `.T`, as columns.

    This is subspace iteration (Halko, Martinsson and Tropp 2011). It starts from one fixed random
    block, so the answer does not depend on the order of the rows.
    """
    V = np.random.default_rng(0).normal(size=(A.shape[1], min(count + SPARE, A.shape[1])))
    for _ in range(passes):
        V = A.T @ (A @ V)
        V /= abs(V).max() or 1
        # Through the Gram matrix, which is many times quicker than QR or an SVD.
        squares, turn = np.linalg.eigh(V.T @ V)
        kept = squares > 1e-12 * squares[-1]
        V = V @ (turn[:, kept] / np.sqrt(squares[kept]))
        if not kept.any():
            break
    return np.ascontiguousarray(V[:, -count:])
