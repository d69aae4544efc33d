"""The two Green's matrices, and the evidence that they give for each class."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import eye_array

from graphssl._utils.arrays import Array, scaled
from graphssl._utils.options import check_between, check_flag
from graphssl.graph.inputs import undirected_on_host
from graphssl.labels.reading import one_class_allowed
from graphssl.tasks.classification import classify
from graphssl.walks.entries import chosen, inverse, require_square, solved_entries, units


def green_matrix(
    G: Any,
    alpha: float = 0.9,
    normalized: bool = False,
    *,
    nodes: Iterable[Hashable] | None = None,
    pairs: Iterable[tuple[Hashable, Hashable]] | None = None,
    weight: Hashable | None = "weight",
) -> Array:
    """(D - alpha W)⁻¹, or if `normalized`, (I - alpha S)⁻¹. The rest is as for `hitting_times`.

    Entry (i, j) of the first, times d_j, is the expected number of visits to j of a walk from i
    that dies with probability 1 - alpha at each step.
    """
    check_between("alpha", alpha, 0, 1)
    check_flag("normalized", normalized)
    graph = undirected_on_host(G, weight)
    n, root = len(graph), np.sqrt(graph.degrees)
    if nodes is None and pairs is None:
        require_square(n)
        K = inverse(eye_array(n) - scaled(graph.weights, alpha / root, 1 / root))
        if not normalized:
            K /= root
            K /= root[:, None]
        return K
    i, j = chosen(graph, nodes, pairs)
    entries = solved_entries(graph, partial(units, n), graph.walk_shift(alpha), j, i)[0] / alpha
    return np.asarray(entries * root[i] * root[j] if normalized else entries)


def evidence(G: Any, labels: Any = "label", alpha: float = 0.9, **options: Any) -> Array:
    """n x c: the normalised Green's matrix, summed over each class's labelled nodes (3.10).

    The columns are the sorted classes, so for -1 and +1 they are p₋ and p₊. The other arguments
    are `classify`'s.
    """
    with one_class_allowed():
        scores = classify(G, labels, rule="consistency", alpha=alpha, **options).scores
    return scores / (1 - alpha)
