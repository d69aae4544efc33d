"""What the hidden labels say of the unlabelled nodes, which may well be harder or easier."""

import numpy as np
from scipy.special import expit, logit
lazy from scipy.optimize import minimize

from graphssl._utils.arrays import Array
from graphssl.graph.affinity import AffinityGraph
from graphssl.tasks.evaluation.score import Hidden

# How far the slope and the offset of the confidence's log-odds are likely to be from 1 and 0.
CALIBRATED, UNCALIBRATED = (0.1, 0.2), (1.0, 1.0)
UNLIKE = 0.4  # a factor on the first pair where the labels are unlike the rest, and so prove less
SUREST = 0.999
SURPRISING = 3.3  # standard errors, which a random sample passes about once in a thousand times


def expected_accuracy(hidden: Hidden, unlabelled: Array, calibrated: bool, random: bool) -> float:
    """The mean of the unlabelled nodes' confidence, as the hidden labels correct it (Platt 1999).

    A label counts as evidence of how often its confidence comes true, and not of how common that
    confidence is. So labels that were chosen for being hard do not drag the estimate down.
    """
    if not len(unlabelled):
        return float("nan")
    reached = hidden.guesses >= 0
    inputs, right = _inputs(hidden.confidence[reached]), hidden.right[reached]
    unchanged = np.array([1.0, 0.0])
    deviations = np.array(UNCALIBRATED)
    if calibrated:
        deviations = np.array(CALIBRATED) * (1 if random else UNLIKE)

    def loss(line: Array) -> tuple[float, Array]:
        odds, surprise = line @ inputs, (line - unchanged) / deviations
        value = np.logaddexp(0, odds).sum() - odds @ right + surprise @ surprise / 2
        return value, inputs @ (expit(odds) - right) + surprise / deviations

    line = minimize(loss, unchanged, jac=True).x
    return float(np.mean(expit(line @ _inputs(unlabelled)) * (unlabelled > 0)))


def _inputs(confidence: Array) -> Array:
    return np.stack([logit(np.clip(confidence, 1 - SUREST, SUREST)), np.ones(len(confidence))])


def is_random_sample(graph: AffinityGraph, labelled: Array) -> bool:
    """False if the labelled nodes differ from the rest in degree, or in how near one another."""
    degrees = np.log(np.maximum(np.diff(graph.weights.indptr), 1))
    among_neighbours = graph.average(labelled[:, None] * 1.0)[:, 0]
    # Two labelled neighbours count each other, which doubles the variance.
    gaps = _gap(degrees, labelled), _gap(among_neighbours, labelled) / 2**0.5
    return bool(max(gaps) < SURPRISING)


def _gap(values: Array, sample: Array) -> float:
    """Between the sample's mean and everyone's, in standard errors."""
    error = values.std() * np.sqrt(1 / sample.sum() - 1 / len(sample))
    return float(abs(values[sample].mean() - values.mean()) / (error + 1e-9))
