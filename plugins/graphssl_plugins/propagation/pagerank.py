from dataclasses import replace

import numpy as np

from graphssl import (
    AffinityGraph,
    Array,
    Scores,
    Seeds,
    Solve,
    claims,
    pushes_along_edges,
    row_sums,
)

UNEQUAL = 10  # the ratio between two classes' totals at which dividing by them costs accuracy


@pushes_along_edges
@claims("nonnegative", "scale_invariant", "class_symmetric", linear=False)
def pagerank(graph: AffinityGraph, seeds: Seeds, solve: Solve, *, alpha: float = 0.85) -> Scores:
    """Personalised PageRank of each class's labels, pushed along the edges (Page et al. 1999).

    A walk follows an edge with probability alpha. Otherwise, or where no edge leaves its node, it
    restarts at one of the class's labels. A column is the share of its time at each node.
    """
    system = solve.prepare(shift=graph.walk_shift(alpha))
    degrees = graph.degrees[:, None]
    restarts = seeds.Y
    restarts /= _nonzero(seeds.targets.sum(axis=0))
    visits = system.solve(restarts) * degrees
    totals = _nonzero(visits.values.sum(axis=0))
    if totals.max() > UNEQUAL * totals.min():
        # Some class's walks end at once. The right side is scaled, since the error does not grow.
        solve.forget()
        visits = system.solve(restarts / totals) * degrees
        totals = _nonzero(visits.values.sum(axis=0))
    return _with_error_of_totals(visits / totals)


def _nonzero(totals: Array) -> Array:
    """A class may have no label, as when every labelled node has a tag. Its column stays 0."""
    return np.where(totals > 0, totals, totals.max())


def _with_error_of_totals(shares: Scores) -> Scores:
    """Each column was divided by its total, which is wrong by up to all the rows' errors."""
    assert shares.error is not None
    slack = float(shares.unscaled(shares.error).sum())
    return replace(shares, error=shares.error + slack * row_sums(shares.rows))
