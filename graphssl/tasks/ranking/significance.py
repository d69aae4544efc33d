"""How often random positives of the same degrees would put a node as high."""

import numpy as np

from graphssl._utils.arrays import Array, moved, on_host, parts
from graphssl.labels.examples import Examples
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace
from graphssl.tasks.ranking.scoring import Ranker
from graphssl.tasks.ranking.signals import ALPHA

PEERS = 10  # of higher degree and of lower, that may also stand in for a positive
ENTRIES = 2**23  # of the block that is solved at a time
ROUNDING = 1e-4  # a random walk this near to the real one is as high


def p_values(ranker: Ranker, positives: Examples, trials: int, seed: int) -> Array:
    """For each node, the share of the trials whose walk is at least as high there as the real one.

    The real positives count as one of the trials (Phipson and Smyth 2010). A trial in which the
    node is itself a positive does not count for it.
    """
    settings, n = ranker.settings, len(ranker.graph)
    graph = ranker.graph.uploaded if settings.on_gpu else ranker.graph
    drawn = _of_like_degrees(ranker.graph.degrees, positives.rows, trials, seed)
    as_high, counted = np.ones(n), np.ones(n)
    with solving(Workspace(graph, settings.solver), "drawing random positives") as solve:
        system = solve.prepare(shift=graph.walk_shift(ALPHA))
        for part in parts(trials, max(ENTRIES // n, 15)):
            # The real walk is solved with each block, so that all of a row has the same scale.
            rows = np.vstack([positives.rows, drawn[part]])
            B = np.zeros((n, len(rows)))
            sources = ranker.sources(rows, positives.weights)
            np.add.at(B, (rows, np.arange(len(rows))[:, None]), sources)
            U = on_host(system.solve(moved(B, graph.degrees)).rows)
            counts = B[:, 1:] == 0
            as_high += (counts & (U[:, 1:] >= (1 - ROUNDING) * U[:, :1])).sum(axis=1)
            counted += counts.sum(axis=1)
    shares: Array = as_high / counted
    return shares


def _of_like_degrees(degrees: Array, rows: Array, trials: int, seed: int) -> Array:
    """trials x m rows: for each of these, any node of the same degree or of one of the nearest."""
    order = np.argsort(degrees, kind="stable")
    ascending = degrees[order]
    first = np.searchsorted(ascending, degrees[rows], "left")
    last = np.searchsorted(ascending, degrees[rows], "right") - 1
    # A common degree has nodes enough. A rare one is widened, to whole degrees.
    middle = (first + last) // 2
    lowest = ascending[np.minimum(first, np.maximum(middle - PEERS, 0))]
    highest = ascending[np.maximum(last, np.minimum(middle + PEERS, len(order) - 1))]
    starts = np.searchsorted(ascending, lowest, "left")
    stops = np.searchsorted(ascending, highest, "right")
    drawn: Array = order[np.random.default_rng(seed).integers(starts, stops, (trials, len(rows)))]
    return drawn
