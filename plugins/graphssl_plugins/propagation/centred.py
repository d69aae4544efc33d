from graphssl import AffinityGraph, Scores, Seeds, Solve, claims, row_by_row, row_sums
from graphssl_plugins.propagation.commute import commute


@row_by_row
@claims("scale_invariant", "class_symmetric")
def centred(graph: AffinityGraph, seeds: Seeds, solve: Solve, *, alpha: float = 0.99) -> Scores:
    """The commute rule, less each row's sum times the class shares of its component's labels.

    A long walk forgets where it began, which adds the same class shares to every node. Taking
    them away lets alpha be near 1 without the largest class swallowing the rest.
    """
    U = commute(graph, seeds, solve, alpha=alpha)
    return U.map(lambda rows: rows - (row_sums(rows) * seeds.shares.T).T)
