"""Known class shares: read them, and tilt a rule's scores until its classes have them."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array, Sparse, moved, on_host, row_max
from graphssl._utils.errors import InputError, listing
from graphssl._utils.threads import serial_blas
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.decision import possible_classes, probabilities, reached_nodes
from graphssl.labels.scores import Logits, Scores, softmax
from graphssl.labels.seeds import Seeds

SPREAD = 12.0  # the typical range of a node's logits while the shares are matched
MOST_TILT = 30.0  # of a class's logits, so that shares which the graph rules out are not forced
MOST_STEPS = 300
CLOSE_ENOUGH = 1e-4  # of each share


def read_priors(priors: Any, classes: Sequence[Hashable]) -> Array | None:
    """Shares that sum to 1, from a mapping by class or a sequence in the classes' order."""
    if priors is None:
        return None
    if hasattr(priors, "items"):
        priors = dict(priors.items())
        if priors.keys() != set(classes):
            raise InputError(
                f"priors= has the classes {listing(priors)}, and the labels have "
                f"{listing(classes)}."
            )
        priors = [priors[name] for name in classes]
    values = priors.tolist() if hasattr(priors, "tolist") else priors
    if not isinstance(values, list | tuple) or len(values) != len(classes):
        raise InputError(f"priors= needs one share for each of the classes {listing(classes)}.")
    for name, value in zip(classes, values, strict=True):
        if not isinstance(value, Real) or not 0 < float(value) < np.inf:
            raise InputError(f"The prior of class {name!r} must be above 0, not {value!r}.")
    return np.asarray(np.array(values, float) / sum(values))


def balanced(scores: Scores, seeds: Seeds, graph: AffinityGraph) -> Logits:
    """Add a constant to each class's logits, until the classes have the shares `seeds.priors`.

    With no priors, each component gets constants of its own, and the shares of its own labels.
    """
    reached = reached_nodes(scores, seeds, graph)
    if seeds.priors is None:
        return _match_labels(scores, seeds, reached)
    return match_priors(scores, seeds, reached)


def match_priors(scores: Scores, seeds: Seeds, reached: Array) -> Logits:
    """Give the classes the shares `seeds.priors` among the nodes that are `reached`."""
    assert seeds.priors is not None
    logits, possible = _as_logits(scores, seeds, reached)
    unlabelled = ~seeds.labelled
    rows = np.flatnonzero(reached & unlabelled)
    calibrated = isinstance(scores, Logits) and scores.calibrated
    if not len(rows):
        return Logits.of(logits, possible, calibrated=calibrated)

    # The labelled nodes keep their classes, so the others must make up each class's share.
    wanted = seeds.priors * reached.sum() - seeds.targets.sum(axis=0)
    wanted = np.maximum(wanted, 1e-3)
    wanted *= len(rows) / wanted.sum()
    if not calibrated:
        logits = logits / _temperature(logits[rows], possible[rows])
    tilt = _sinkhorn(softmax(logits[rows], possible[rows]), wanted)
    return Logits.of(logits + tilt * unlabelled[:, None], possible, calibrated=calibrated)


def _match_labels(scores: Scores, seeds: Seeds, reached: Array) -> Logits:
    logits, possible = _as_logits(scores, seeds, reached)
    rows = np.flatnonzero((possible.sum(axis=1) > 1) & ~seeds.labelled)
    if not len(rows):
        return Logits.of(logits, possible)
    logits = logits / _temperature(logits[rows], possible[rows])
    P = on_host(softmax(logits[rows], possible[rows]))

    _, first, component, sizes = np.unique(
        on_host(seeds.components[rows]), return_index=True, return_inverse=True, return_counts=True
    )
    one_of_each = rows[moved(first, rows)]
    shares = on_host((np.broadcast_to(seeds.shares, logits.shape) * possible)[one_of_each])
    wanted = shares * (sizes / shares.sum(axis=1))[:, None]
    n, c = P.shape
    if len(sizes) > 1:  # each component's classes get columns of their own
        columns = component[:, None] * c + np.arange(c)
        P = csr_array((P.ravel(), columns.ravel(), c * np.arange(n + 1)), shape=(n, wanted.size))
    tilt = _sinkhorn(P, np.maximum(wanted.ravel(), 1e-300)).reshape(wanted.shape)
    logits[rows] += moved(tilt[component], logits)
    return Logits.of(logits, possible)


def _as_logits(scores: Scores, seeds: Seeds, reached: Array) -> tuple[Array, Array]:
    """And an n x c mask of the classes that each node may take."""
    possible = possible_classes(scores, seeds) & reached[:, None]
    if isinstance(scores, Logits):
        return scores.rows, possible
    return np.log(np.maximum(probabilities(scores, seeds), 1e-300)), possible


def _temperature(logits: Array, possible: Array) -> float:
    """What to divide the logits by, so that matching their sums nearly matches their winners."""
    highest = row_max(np.where(possible, logits, -np.inf))
    lowest = -row_max(np.where(possible, -logits, -np.inf))
    spreads = highest - lowest
    return float(np.median(spreads[spreads > 0])) / SPREAD if spreads.any() else 1.0


def _sinkhorn(P: Array | Sparse, wanted: Array) -> Array:
    """The logs of factors on P's columns that give them the `wanted` sums, once rows sum to 1."""
    tilt = np.zeros_like(wanted)
    with serial_blas():  # each product is quicker than waking a thread on a busy machine
        for _ in range(MOST_STEPS):
            factors = np.exp(tilt)
            row_totals = P @ factors
            found = factors * ((1 / row_totals) @ P)
            tilt += np.log(wanted / np.maximum(found, 1e-300))
            tilt = np.clip(tilt, -MOST_TILT, MOST_TILT)
            if abs(found - wanted).max() < CLOSE_ENOUGH * P.shape[0]:
                break
    return tilt
