"""Known class shares: read them, and tilt a rule's scores until its classes have them."""

from collections.abc import Hashable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array, moved, on_host, row_max, row_sums
from graphssl._utils.errors import InputError, listing
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.decision import TINY, possible_classes, probabilities, reached_nodes
from graphssl.labels.scores import Logits, Scores, softmax
from graphssl.labels.seeds import Seeds
from graphssl.labels.sinkhorn import ColumnSums, column_sums, fit_tilt

SPREAD = 12.0  # the typical range of a node's logits while the shares are matched
MOST_TILT = 30.0  # of a class's logits, as the graph may rule out the shares of the labels
MOST_TILT_TO_PRIORS = 300.0  # known shares are forced, as far as float64 has room for the factors
CLOSE_ENOUGH = 1e-4  # of each share
CLOSE_TO_RARE = 1e-2  # of the share itself, for a class so rare that this is less
LEAD = 1.01  # the least ratio of a node's class's probability to another's, unless it was less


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
    """Give the classes the shares `seeds.priors` among the nodes that are `reached`.

    Calibrated logits stay so, and it is their probabilities that get the shares. Any others are
    first made so sharp that the winners get the shares too.
    """
    logits, possible = _as_logits(scores, seeds, reached)
    calibrated = isinstance(scores, Logits) and scores.calibrated
    trust = scores.trust if isinstance(scores, Logits) else None
    free = reached & ~seeds.labelled
    if not free.any():
        return Logits.of(logits, possible, calibrated=calibrated, trust=trust)

    if not calibrated:
        logits = logits / _temperature(logits[free], possible[free])
    P = probabilities(Logits.of(logits, possible), seeds)
    tilt = _tilt_to_priors(partial(column_sums, P, free), seeds, reached)
    del P  # before the tilted logits take as much again
    tilted = logits + tilt
    tilted[seeds.rows] = logits[seeds.rows]
    return Logits.of(tilted, possible, calibrated=calibrated, trust=trust)


def with_shares(P: Array, columns: Array, seeds: Seeds) -> Array:
    """Tilt probabilities to the shares `seeds.priors`, and keep each row's class its likeliest.

    `columns` are the classes, or -1. Where the tilt would put another class ahead of a node's own,
    its own is lifted to stay just in front. Only the rows of unlabelled, reached nodes are of use.
    """
    reached = columns >= 0
    free = reached & ~seeds.labelled
    if not free.any():
        return P
    columns = np.maximum(columns, 0)
    winners = np.arange(len(P), like=columns), columns
    own = P[winners]
    P[winners] = 0  # so that P holds the rivals alone
    # A node that was nearly a tie stays one, so that the order of the classes does not matter.
    lead = np.clip(own / np.maximum(row_max(P), TINY), 1, LEAD)

    def tilted(factors: Array) -> Array:
        Q: Array = P * factors
        Q[winners] = np.maximum(own * factors[columns], lead * row_max(Q))
        return Q

    def sums(factors: Array) -> Array:
        return column_sums(tilted(factors), free, np.ones_like(factors))

    Q = tilted(np.exp(_tilt_to_priors(sums, seeds, reached)))
    Q /= row_sums(Q)[:, None]
    return Q


def _tilt_to_priors(sums: ColumnSums, seeds: Seeds, reached: Array) -> Array:
    """The labelled nodes keep their classes, so the others must make up each class's share."""
    assert seeds.priors is not None
    count = int(reached.sum())
    wanted: Array = np.maximum(seeds.priors * count - seeds.counts, 1e-3)
    wanted *= (count - len(seeds.rows)) / wanted.sum()
    slack = np.minimum(CLOSE_ENOUGH * wanted.sum(), CLOSE_TO_RARE * np.maximum(wanted, 1))
    return fit_tilt(sums, wanted, slack, MOST_TILT_TO_PRIORS)


def _match_labels(scores: Scores, seeds: Seeds, reached: Array) -> Logits:
    logits, possible = _as_logits(scores, seeds, reached)
    logits = logits.astype(float, copy=False)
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
    sums = partial(column_sums, P, 1.0)
    tilt = fit_tilt(sums, np.maximum(wanted.ravel(), 1e-300), CLOSE_ENOUGH * n, MOST_TILT)
    tilt = tilt.reshape(wanted.shape)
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
