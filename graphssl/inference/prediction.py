"""What `Result.predict` returns."""

from collections.abc import Hashable, Sequence

import numpy as np

from graphssl._utils.arrays import Array, zeros
from graphssl.inference.labelling import Labelling
from graphssl.labels.decision import winners
from graphssl.labels.scores import Scores
from graphssl.labels.seeds import Seeds


class Prediction(Labelling):
    """Classes for new points: the weighted mean of their neighbours' probabilities.

    Far from the fitted points, `probabilities` tend to be equal and `confidence` tends to 0.
    """

    def __init__(
        self,
        nodes: Sequence[Hashable],
        seeds: Seeds,
        known: Array,
        source: Array,
        target: Array,
        weights: Array,
        familiar: Array,
    ) -> None:
        self.nodes, self.classes = nodes, seeds.classes
        count, c = len(nodes), len(self.classes)
        votes = zeros(known, count, c)
        if len(source):
            # Where every weight has underflowed, the neighbours count equally.
            weights = weights + (np.bincount(source, weights, count) == 0)[source]
            for j in range(c):
                votes[:, j] = np.bincount(source, weights * known[:, j][target], count)
        total = votes.sum(axis=1)
        reached: Array = total > 0
        votes /= np.where(reached, total, 1)[:, None]
        best = winners(Scores.plain(votes), reached[:, None] | True)
        self.columns = np.where(reached, best, -1)
        self._reached, self.votes = reached, votes
        self.confidence = familiar * np.take_along_axis(votes, best[:, None], 1)[:, 0]
        self.probabilities: Array = familiar[:, None] * votes + (1 - familiar[:, None]) / c
        self.probabilities[~reached] = seeds.overall_shares

    @property
    def reached(self) -> Array:
        return self._reached

    def __repr__(self) -> str:
        return f"<Prediction: {len(self.nodes):,} points, {len(self.unreached):,} unreached>"
