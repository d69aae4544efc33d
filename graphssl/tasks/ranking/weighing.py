"""Fit the signals' coefficients to positives alone, by maximum entropy (Phillips et al. 2006).

The model is that a node is a positive with a chance in proportion to the exponential of its score.
"""

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.labels.examples import Examples
from graphssl.tasks.ranking.signals import Signal

MOST_STEPS = 20
SETTLED = 0.02  # the change in a coefficient, after which Newton's next would be about its square


def coefficients(signals: list[Signal], positives: Examples) -> Array:
    """The likeliest, given the priors and each positive's signals with itself left out."""
    means, deviations = np.transpose([signal.prior for signal in signals])
    others = np.ones(len(signals[0].values), bool)
    others[positives.rows] = False
    if not others.any() or len(positives.rows) == 1:  # one positive has no other to be found by
        return np.asarray(means)

    background = np.stack([signal.values[others] for signal in signals], dtype=np.float32)
    observed = np.stack([signal.left_out for signal in signals]) @ positives.weights
    count = positives.weights.sum()
    found = means.copy()
    for _ in range(MOST_STEPS):
        expected, covariance = _moments(background, found)
        gradient = observed - count * expected - (found - means) / deviations**2
        step = np.linalg.solve(count * covariance + np.diag(deviations**-2), gradient)
        length = abs(step).max()
        found += step / max(length, 1)  # far from the answer, a whole step can overshoot
        if length < SETTLED:
            break
    return np.asarray(found)


def _moments(signals: Array, coefficients: Array) -> tuple[Array, Array]:
    """The signals' mean and covariance, for a node that is drawn as the model says."""
    chances = coefficients.astype(np.float32) @ signals
    chances -= chances.max()
    np.exp(np.maximum(chances, -60, out=chances), out=chances)
    weighted = signals * (chances / chances.sum())
    mean = weighted.sum(axis=1).astype(float)
    return mean, weighted @ signals.T - np.outer(mean, mean)
