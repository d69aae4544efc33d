"""Sums over the nodes of how sure the answers are, and of how the labelled ones fare."""

from typing import Any, NamedTuple

from graphssl_plugins.propagation.auto.network.beliefs import LOWEST
from graphssl_plugins.propagation.auto.network.task import Tensor, Tile

DECISIVE = 30.0  # on the logits. The best class then has nearly all, and no tie needs breaking


class Tally(NamedTuple):
    """Sums over some of the nodes that have a choice of classes."""

    count: Tensor
    confidence: Tensor
    slope: Tensor  # of the confidence, against the log of the sharpness
    trust: Tensor
    hits: Tensor  # best classes that are the node's own label


def tally(xp: Any, tile: Tile, logits: Tensor, sharpness: Tensor, trust: Tensor) -> Tensor:
    """2 x 5: a `Tally` of the unlabelled nodes, and one of the labelled."""
    behind = logits - xp.amax(logits, axis=0)
    sharpened = (behind * sharpness).clip(LOWEST, 0)
    odds = xp.exp(sharpened) * tile.possible
    best = 1 / odds.sum(axis=0).clip(1)
    confidence = best * trust
    slope = -confidence * best * (odds * sharpened).sum(axis=0)

    guesses = xp.exp((DECISIVE * behind).clip(LOWEST, 0))
    hits = (guesses * tile.labels).sum(axis=0) / guesses.sum(axis=0) / (tile.label_weights + 1e-9)
    have_a_choice = (tile.possible.sum(axis=0) - 1).clip(0, 1)
    groups = xp.stack([1 - tile.label_weights, tile.label_weights]) * have_a_choice
    return groups @ xp.stack([xp.ones_like(best), confidence, slope, trust, hits]).T
