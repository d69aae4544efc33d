"""Classes for new nodes, from the votes of their neighbours, without solving again."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, issparse

from graphssl._utils.arrays import Array, moved, on_host, zeros
from graphssl._utils.errors import InputError
from graphssl._utils.scalars import is_table
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import in_native_byte_order
from graphssl.inference.labelling import Labelling, warn_unreached
from graphssl.inference.newcomers import weights_by_name
from graphssl.inference.problem import Answer
from graphssl.labels.decision import confidence, winners
from graphssl.labels.scores import Scores
from graphssl.labels.seeds import Seeds


class NewLinks(NamedTuple):
    """The edges from new nodes to the graph's own."""

    nodes: Sequence[Hashable]  # the new ones
    source: Array
    target: Array
    weights: Array
    familiarity: Array  # of each new node: 1 among the fitted points, and 0 far from them


class Prediction(Labelling):
    """Classes for new points: the weighted mean of their neighbours' probabilities.

    Far from the fitted points, `probabilities` tend to be equal and `confidence` tends to 0.
    """

    def __init__(
        self, links: NewLinks, seeds: Seeds, votes: Array, trust: Array, min_confidence: float
    ) -> None:
        self.nodes = links.nodes
        self.classes = seeds.classes
        self.votes = votes
        self._reached: Array = votes.sum(axis=1) > 0
        best = winners(Scores.plain(votes))
        self.confidence = links.familiarity * trust * confidence(votes, best)
        self.columns = np.where(self._reached & (self.confidence >= min_confidence), best, -1)
        familiarity = links.familiarity[:, None]
        self.probabilities: Array = familiarity * votes + (1 - familiarity) / len(self.classes)
        self.probabilities[~self._reached] = seeds.overall_shares

    @property
    def reached(self) -> Array:
        return self._reached

    def __repr__(self) -> str:
        return f"<Prediction: {len(self.nodes):,} points, {len(self.unreached):,} unreached>"


def links_of_points(graph: AffinityGraph, X: Any) -> NewLinks:
    if graph.fitted is None:
        raise InputError("Only a graph made by graphssl.from_points can place new points.")
    points, nodes = graph.fitted.read(X)
    return NewLinks(nodes, *graph.fitted.join(points, nodes))


def links_of_nodes(W: Any, nodes: Sequence[Hashable], like: Array) -> NewLinks:
    """From new nodes by name, or from their matrix. `like` is on the device that is wanted."""
    names = None
    if hasattr(W, "items") and not (issparse(W) or is_table(W)):
        names, W = weights_by_name(W, nodes)
    W = on_host(W)
    try:
        W = coo_array(in_native_byte_order(W) if issparse(W) else W, dtype=float)
    except TypeError, ValueError:
        raise InputError(
            "absorb takes a mapping from each new node to its neighbours, or a matrix of weights."
        ) from None
    valid = np.isfinite(W.data) & (W.data >= 0)
    if W.shape[1:] != (len(like),) or not valid.all():
        raise InputError(f"W needs {len(like):,} columns of finite weights, 0 or more.")
    count, edges = W.shape[0], W.data > 0
    arrays = W.row[edges], W.col[edges], W.data[edges], np.ones(count)
    return NewLinks(names or range(count), *(moved(array, like) for array in arrays))


def votes_of(answer: Answer, probabilities: Array) -> Array:
    """What each node passes on: its given label, its probabilities, or nothing if unreached."""
    votes: Array = probabilities * (answer.columns >= 0)[:, None]
    votes[answer.seeds.rows] = answer.seeds.targets
    return votes


def predict(
    links: NewLinks, seeds: Seeds, votes: Array, trust: Array | float, min_confidence: float
) -> Prediction:
    """A new node also has the mean of the trust that the rule has in its neighbours."""
    voting = votes.any(axis=1)
    trusted = _mean_votes(links, np.stack([voting * trust, voting * (1 - trust)], axis=1))[:, 0]
    prediction = Prediction(links, seeds, _mean_votes(links, votes), trusted, min_confidence)
    warn_unreached(prediction.reached, "have no neighbour that a label reaches", depth=3)
    return prediction


def _mean_votes(links: NewLinks, votes: Array) -> Array:
    """For each new node, shares that sum to 1, or zeros if no neighbour has a vote."""
    count, c = len(links.nodes), votes.shape[1]
    sums = zeros(votes, count, c)
    if not len(links.source):
        return sums
    # Where every weight has underflowed, the neighbours count equally.
    weightless = np.bincount(links.source, links.weights, count) == 0
    weights = links.weights + weightless[links.source]
    for j in range(c):
        sums[:, j] = np.bincount(links.source, weights * votes[:, j][links.target], count)
    total = sums.sum(axis=1)
    sums /= np.where(total > 0, total, 1)[:, None]
    return sums
