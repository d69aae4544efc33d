"""Greedy facility location."""

import numpy as np

from graphssl._utils.arrays import Array


def facility_location(
    similarity: Array, covered: Array, weights: Array, appeal: Array, count: int
) -> list[int]:
    """Greedily, the candidates that bring the sample's nodes the nearest to a label.

    `covered` is each of those nodes' similarity to its nearest label so far.
    """
    improvements = similarity - covered
    gains = np.maximum(improvements, 0, out=improvements) @ weights
    chosen = []
    for _ in range(count):
        best = int((appeal * (gains + 1e-3)).argmax())  # when nothing is left to gain, by appeal
        chosen.append(best)
        # What the best one has gained, the others can no longer gain.
        nearer = np.flatnonzero(similarity[best] > covered)
        gained = (similarity[best] - covered)[nearer]
        gains -= np.clip(similarity[:, nearer] - covered[nearer], 0, gained) @ weights[nearer]
        covered[nearer] = similarity[best, nearer]
        gains[best] = -np.inf
        appeal[best] = 1  # as an appeal of 0 times that gain would be NaN
    return chosen
