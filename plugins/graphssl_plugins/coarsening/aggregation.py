import numpy as np

from graphssl import AffinityGraph, Array, Split, check_between, claims
from graphssl_plugins.loops import run


@claims("aggregates", "scale_invariant", order_dependent=True)
def aggregation(graph: AffinityGraph, keep: Array, *, theta: float = 0.5) -> Split:
    """Aggregates of a root and its neighbours.

    A node joins a root only by an edge that has `theta` of the weight of its heaviest.
    """
    check_between("theta", theta, 0, 1)
    joins = np.full(len(graph), -1)
    run(_aggregate, graph.weights, keep.copy(), float(theta), joins)
    return Split(joins == np.arange(len(graph)), joins)


def _aggregate(
    indptr: Array, indices: Array, data: Array, keep: Array, theta: float, joins: Array
) -> None:
    strong = np.zeros(len(joins))
    for i in range(len(joins)):
        for edge in range(indptr[i], indptr[i + 1]):
            if indices[edge] != i:
                strong[i] = max(strong[i], theta * data[edge])
    # Roots are the kept nodes, then nodes that would gain all their neighbours, then fewer.
    for share in (-1.0, 1.0, 0.5, 0.0):
        for i in range(len(joins)):
            if joins[i] >= 0 or (share < 0 and not keep[i]):
                continue
            free = willing = 0
            for edge in range(indptr[i], indptr[i + 1]):
                if data[edge] >= strong[indices[edge]]:
                    willing += 1
                    free += joins[indices[edge]] < 0
            if free < share * willing or (share > 0 and not willing):
                continue
            joins[i] = i
            for edge in range(indptr[i], indptr[i + 1]):
                j = indices[edge]
                if joins[j] < 0 and not keep[j] and data[edge] >= strong[j]:
                    joins[j] = i
