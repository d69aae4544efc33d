"""Known class shares: read them, and tilt a rule's scores until its classes have them."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, moved, row_max
from graphssl._utils.errors import InputError, listing
from graphssl._utils.threads import serial_blas
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.decision import decide, probabilities
from graphssl.labels.scores import Logits, Scores, softmax
from graphssl.labels.seeds import Seeds

SPREAD = 12.0  # the typical range of a node's logits while the shares are matched
MOST = 30.0  # that a class is tilted by: shares that the graph rules out are not forced
STEPS = 300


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
    """Add a constant to each class's logits, by Sinkhorn's iteration."""
    assert seeds.priors is not None
    reached = decide(scores, seeds, graph) >= 0
    if isinstance(scores, Logits):
        logits, possible = scores.rows, scores.possible
    else:
        logits = np.log(np.maximum(probabilities(scores, seeds), 1e-300))
        possible = seeds.shares > 0
    possible = possible & reached[:, None]
    rows = np.flatnonzero(reached & ~seeds.labelled)
    if not len(rows):
        return Logits.of(logits, possible)

    Z, allowed = logits[rows], possible[rows]
    ranges = row_max(np.where(allowed, Z, -np.inf)) + row_max(np.where(allowed, -Z, -np.inf))
    unit = float(np.median(ranges[ranges > 0])) / SPREAD if ranges.any() else 1.0
    K = softmax(Z / unit, allowed)
    wanted = np.maximum(seeds.priors * reached.sum() - seeds.targets.sum(axis=0), 1e-3)
    wanted *= len(rows) / wanted.sum()
    tilt = moved(np.zeros(len(wanted)), wanted)
    with serial_blas():  # each product is quicker than waking a thread on a busy machine
        for _ in range(STEPS):
            factor = np.exp(tilt)
            found = factor * ((1 / (K @ factor)) @ K)
            step = np.log(wanted / np.maximum(found, 1e-300))
            tilt = np.clip(tilt + step, -MOST, MOST)
            if abs(found - wanted).max() < 1e-4 * len(rows):
                break
    return Logits.of(logits / unit + tilt * ~seeds.labelled[:, None], possible)
