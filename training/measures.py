"""Measures that the training and the benchmarks share."""

import numpy as np

from graphssl import Array


def calibration_error(confidence: Array, right: Array) -> float:
    """The gap between confidence and accuracy in ten bins, weighted by their sizes."""
    bins = np.minimum(10 * confidence, 9).astype(int)
    return float(abs(np.bincount(bins, confidence - right)).sum() / len(right))
