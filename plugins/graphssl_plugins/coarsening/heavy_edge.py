import numpy as np

from graphssl import AffinityGraph, Array, Split, claims
from graphssl_plugins.loops import run


@claims("aggregates", "scale_invariant", order_dependent=True)
def heavy_edge(graph: AffinityGraph, keep: Array) -> Split:
    """Match each node with its heaviest unmatched neighbour. At most half the nodes go."""
    own = np.arange(len(graph))
    joins = np.where(keep, own, -1)
    run(_match, graph.weights, np.argsort(~keep, kind="stable"), joins)
    return Split(joins == own, joins)


def _match(indptr: Array, indices: Array, data: Array, order: Array, joins: Array) -> None:
    for i in order:
        if joins[i] < 0 or joins[i] == i:
            joins[i], partner, heaviest = i, i, 0.0
            for edge in range(indptr[i], indptr[i + 1]):
                if joins[indices[edge]] < 0 and data[edge] > heaviest:
                    partner, heaviest = indices[edge], data[edge]
            joins[partner] = i
