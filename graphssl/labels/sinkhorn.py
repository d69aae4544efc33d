"""Sinkhorn's iteration: factors on the columns of probabilities that give them wanted sums."""

from collections.abc import Callable

import numpy as np

from graphssl._utils.arrays import Array, Sparse
from graphssl._utils.threads import serial_blas

ColumnSums = Callable[[Array], Array]  # from a factor for each column to the sum of each

MOST_STEPS = 300
STEADY = 0.05  # a step that differs from the last by less than this share of it is the same again
STANDSTILL = 1e-6  # a step so short means that the sums which are still wrong are out of reach


def column_sums(P: Array | Sparse, counted: Array | float, factors: Array) -> Array:
    """Over the `counted` rows, once P's columns are scaled by `factors` and its rows sum to 1."""
    row_totals = P @ factors
    sums: Array = factors * ((counted / row_totals) @ P)
    return sums


def fit_tilt(sums: ColumnSums, wanted: Array, slack: Array | float, limit: float) -> Array:
    """Logs of factors, at most `limit` in size, that give sums within `slack` of `wanted`."""
    tilt = np.zeros_like(wanted)
    last_step = np.zeros_like(wanted)
    stride = 1.0
    with serial_blas():  # each product is quicker than waking a thread on a busy machine
        for _ in range(MOST_STEPS):
            found = sums(np.exp(tilt))
            better = _improved(tilt, found, wanted, limit)
            step = better - tilt
            length = abs(step).max()
            if (abs(found - wanted) < slack).all() or length < STANDSTILL:
                break
            # Where few rows are in doubt, the sums barely move and the same step comes many times.
            stride = 2 * stride if abs(step - last_step).max() < STEADY * length else 1.0
            tilt = np.clip(tilt + stride * step, -limit, limit)
            last_step = step
    return better


def _improved(tilt: Array, found: Array, wanted: Array, limit: float) -> Array:
    tilt = tilt + np.log(wanted / np.maximum(found, 1e-300))
    # If one column cannot get its sum, all the others have too much. Unless the tilt is centred,
    # they sink together to the limit and lose their proportions there.
    tilt -= (tilt * found).sum() / found.sum()
    return np.clip(tilt, -limit, limit)
