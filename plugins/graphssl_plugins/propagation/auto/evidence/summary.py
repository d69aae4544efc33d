"""The classes and the task as a whole. Sizes are clipped to those that training has seen."""

from math import log

import numpy as np

from graphssl import Array
from graphssl_plugins.propagation.auto.evidence.descriptions import Descriptions
from graphssl_plugins.propagation.auto.evidence.labels import Labels
from graphssl_plugins.propagation.auto.evidence.roles import Roles
from graphssl_plugins.propagation.auto.evidence.walks import MOST_HOPS


def of_classes(labels: Labels, roles: Array, walked: Array, checked: Array) -> Array:
    """channels x c.

    Args:
        roles: The labelled nodes' standard ones.
        walked: Each class's share of the short walk.
        checked: More channels.
    """
    relative = _relative(labels.shares)
    sizes = [
        relative,
        np.log(labels.counts).clip(-2, 6) / 2 - 1,
        1 / (labels.counts + 0.5),
        0 * relative if labels.priors is None else _relative(labels.priors),
        np.log(walked / labels.shares).clip(-4, 4),
    ]
    degrees = roles[:2] @ labels.averaging.T
    return np.concatenate([np.stack(sizes), 2 * degrees, checked]).astype(np.float32)


def of_task(
    labels: Labels, roles: Roles, hops: int, descriptions: Descriptions | None, strengths: Array
) -> Array:
    """channels x 1. `strengths` says how much each regression on the features predicts."""
    m, c, n = float(labels.counts.sum()), labels.c, labels.reached_count
    # Equal counts of labels were chosen so, and then say nothing of the classes' sizes.
    unevenness = float((_relative(labels.shares) ** 2).mean()) ** 0.5
    numbers = [
        log(min(c, 150)) - 1.5,
        log(min(max(m, 1), 2000)) / 2 - 2,
        log(min(max(m / c, 0.5), 500)) / 2 - 1,
        log(max(m / n, 1e-4)) / 2 + 1.5,
        log(min(n, 20_000)) / 2 - 3.5,
        min(unevenness, 3),
        min(10 * unevenness, 1),
        log(hops) - 1,
        hops > MOST_HOPS,
        labels.priors is not None,
        3 * float(1 - labels.weights.mean()),
    ]
    if descriptions is not None:
        numbers += [
            n / labels.n,
            float(descriptions.described.mean()),
            descriptions.are_points,
            descriptions.text,
            log(min(descriptions.X.shape[1], 5000)) / 2 - 2,
        ]
    described = [
        np.asarray(numbers, np.float32, like=strengths),
        roles.means[:2, 0] / 2 - 1,
        roles.deviations[:, 0].clip(0, 2),
        strengths,
    ]
    return np.concatenate(described).astype(np.float32)[:, None]


def _relative(shares: Array) -> Array:
    logs: Array = np.log(shares * len(shares)).clip(-6, 6)
    return logs
