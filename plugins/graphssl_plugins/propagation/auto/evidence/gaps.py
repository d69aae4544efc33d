"""Regions that have far fewer labels than chance would leave them, and so may be a class apart."""

import numpy as np

from graphssl import Array
from graphssl_plugins.propagation.auto.evidence.labels import Labels

THIN = 0.15  # of the labels' usual coverage, under which a node is in a gap
PRIOR_LABELS = 20  # that are taken to lie in gaps as often as the other nodes do


def familiarity(coverage: Array, labels: Labels) -> Array:
    """For each node, from 0 to 1: the chance that it is like the labelled nodes.

    Were the labels a random sample, they would lie in one another's gaps as often as the other
    nodes do. The ratio of the two shares is then the rate of false alarms.

    Args:
        coverage: The chance that a short walk from each node meets a label other than its own.
    """
    unlabelled = labels.reached & (labels.node_weights == 0)
    usual = float(labels.at(coverage).mean())
    in_gap = np.exp(-np.minimum(coverage / (THIN * usual + 1e-20), 50))
    others = labels.reached_count - len(labels.weights)
    of_others = float(labels.band.total(in_gap[unlabelled].sum())) / max(others, 1)

    # A class with few labels has gaps that say nothing, so the classes also get an equal say.
    at_labels = labels.at(in_gap)
    of_labels = max(float(at_labels.mean()), float((labels.averaging @ at_labels).mean()))
    count = len(labels.weights) + PRIOR_LABELS
    of_labels += (of_others - of_labels) * PRIOR_LABELS / count
    of_labels += (of_others * (1 - of_others) / count) ** 0.5  # one standard error of grace

    # If most nodes are in a gap, the labels were gathered in one place, and no class need lack any.
    false_alarms = min(max(of_labels / (of_others + 1e-9), of_others), 1)
    return np.asarray(1 - in_gap * (1 - false_alarms), like=coverage)
