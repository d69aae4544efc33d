import numpy as np

from graphssl import AffinityGraph, Array, InputError, Split, check_between, claims
from graphssl_plugins.loops import run


@claims("scale_invariant", order_dependent=True)
def strong_influence(
    graph: AffinityGraph, keep: Array, *, delta: float = 0.1, reading: str = "aggregate"
) -> Split:
    """The C/F split of Zhang and Wang, definitions 1 and 2.

    A node is fine if the coarse nodes hold `delta` of its degree: together in the "aggregate"
    reading, or one of them alone in the "literal" one. A node that is not so covered is promoted.
    """
    check_between("delta", delta, 0, 1)
    if reading not in ("aggregate", "literal"):
        raise InputError(f"reading must be 'aggregate' or 'literal', not {reading!r}.")
    # Kept nodes first, then those that the most nodes depend on.
    influence = graph.weights @ (1 / graph.degrees)
    rank = np.where(keep, 0, 255 - np.minimum(16 * influence, 254)).astype(np.uint8)
    order = np.argsort(rank, kind="stable")  # of bytes, which is quick
    coarse = keep.copy()
    run(_split, graph.weights, order, delta * graph.degrees, reading == "literal", coarse)
    return Split(coarse)


def _split(
    indptr: Array, indices: Array, data: Array,
    order: Array, needed: Array, literal: bool, coarse: Array,
) -> None:  # fmt: skip
    felt = np.zeros(len(order))
    for i in order:
        if coarse[i] or felt[i] < needed[i]:
            coarse[i] = True
            for edge in range(indptr[i], indptr[i + 1]):
                j = indices[edge]
                felt[j] = max(felt[j], data[edge]) if literal else felt[j] + data[edge]
