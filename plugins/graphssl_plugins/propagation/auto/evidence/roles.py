"""Each node's place in the graph, whatever the labels are."""

import numpy as np

from graphssl import Array
from graphssl_plugins.propagation.auto.evidence.tempering import Tempered


class Roles:
    """Degrees and their like, which tell the class in a network of airports or of words.

    Attributes:
        neighbours: How many each node has, or 1 if it has none.
        witnesses: Grows slowly with that number, as a hub's neighbours are not independent.
        returns: The chance that a walk from each node is back after two steps.
        measures: 6 x n logarithms and shares, in their own units.
    """

    def __init__(self, tempered: Tempered, out_shares: Array, counted: Array) -> None:
        graph, total = tempered.graph, tempered.graph.band.total
        self.neighbours = np.maximum(tempered.neighbours, 1).astype(np.float32)
        self.returns = graph.returns.astype(np.float32)
        self.witnesses = np.cbrt(np.minimum(self.neighbours, 1000) / 8)
        own = np.log(self.neighbours)
        around = graph.average(own[:, None])
        farther = graph.average(around)
        usual_weight = np.log(graph.degrees) - own
        # So that the unit of the weights does not matter. A node without edges has no such unit.
        joined = counted & (graph.strengths > 0)
        usual_weight -= total((usual_weight * joined).sum()) / max(int(total(joined.sum())), 1)
        usual_weight *= joined
        self.measures = np.stack(
            [
                own,
                around[:, 0],
                farther[:, 0],
                np.log(self.returns + 1e-6),
                np.clip(usual_weight, -10, 10).astype(np.float32),
                4 * out_shares.astype(np.float32) - 2,
            ]
        )
        sample = self.measures if counted.all() else self.measures[:, counted]
        count = total(sample.shape[1])
        self.means = total(sample.sum(axis=1, keepdims=True)) / count
        squares = np.stack(
            [((row - mean) ** 2).sum() for row, mean in zip(sample, self.means, strict=True)]
        )
        self.deviations = np.sqrt(total(squares)[:, None] / count)

    def standard(self, rows: slice | Array) -> Array:
        """The measures, as from -1 to 1. One that hardly varies stays near 0."""
        scores = (self.measures[:, rows] - self.means) / (self.deviations + 0.05)
        return np.asarray(np.tanh(scores / 2), like=scores)


def curves(u: Array) -> Array:
    """The first three Chebyshev polynomials of each row, for a smooth regression on it."""
    squares = u * u
    return np.concatenate([2 * u, 2 * squares - 0.4, u * (2 * squares - 1)])
