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

UNEQUAL = 1.001  # the ratio between two classes' factors that is more than the solver's error


@pushes_along_edges
@claims("nonnegative", "scale_invariant", "class_symmetric", linear=False)
def pagerank(graph: AffinityGraph, seeds: Seeds, solve: Solve, *, alpha: float = 0.85) -> Scores:
    """Personalised PageRank of each class's labels, pushed along the edges (Page et al. 1999).

    A walk follows an edge with probability alpha. Otherwise, or where no edge leaves its node, it
    restarts at one of the class's labels. A column is the share of its time at each node.
    """
    system = solve.prepare(shift=graph.walk_shift(alpha))
    degrees = graph.degrees[:, None]
    # A column is to sum to 1, unless soft labels give its class no more than a part of any node.
    wanted = seeds.targets.max(axis=0)
    restarts = seeds.Y * _factors(wanted, seeds.targets.sum(axis=0))
    U = system.solve(restarts)
    visits = U * degrees
    factors = _factors(wanted, visits.values.sum(axis=0))
    if factors.max() > UNEQUAL * factors[wanted > 0].min():
        # Some classes' walks end sooner than others', at nodes that no edge leaves. Scaling their
        # columns would magnify the error, so the right side is scaled and solved again.
        solve.forget()
        visits = system.solve(restarts * factors, start=U.values * factors) * degrees
        factors = _factors(wanted, visits.values.sum(axis=0))
    return _with_error_of_totals(visits * factors)


def _factors(wanted: Array, totals: Array) -> Array:
    """A class may have no label, as when every labelled node has a tag. Its column stays 0."""
    factors: Array = wanted / np.where(totals > 0, totals, 1.0)
    return factors


def _with_error_of_totals(shares: Scores) -> Scores:
    """Each column was divided by its total, which is wrong by up to all the rows' errors."""
    assert shares.error is not None
    slack = float(shares.unscaled(shares.error).sum())
    return replace(shares, error=shares.error + slack * row_sums(shares.rows))
