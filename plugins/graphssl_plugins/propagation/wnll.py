import numpy as np

from graphssl import AffinityGraph, Scores, Seeds, Solve, claims


@claims("nonnegative", "row_stochastic", "maximum_principle", "scale_invariant", "class_symmetric")
def wnll(graph: AffinityGraph, seeds: Seeds, solve: Solve) -> Scores:
    """The harmonic rule, with heavier edges at the labelled nodes (Shi, Osher and Zhu 2017).

    A labelled node counts n / m times, for m labels among n nodes, and an edge counts as the mean
    of its ends. So a few labels pull on their neighbours, and do not end up as lone spikes.
    """
    labelled = seeds.labelled
    importance = np.where(labelled, len(graph) / len(seeds.rows), 1.0)
    source, target = graph.ends
    weights = graph.weights.data * (importance[source] + importance[target]) / 2
    return solve.prepare(fixed=labelled, weights=weights).solve(seeds.Y)
