"""Commute times."""

from functools import partial

import networkx as nx

import graphssl
from benchmarks import inputs
from benchmarks.measure import duration, race, table
from benchmarks.multilevel import connected


def commute_times():
    return table(("Job", "graphssl", "Beside", "Ratio"), _commute_times())


def _commute_times():
    for make in inputs.social, inputs.mesh:
        G = nx.from_scipy_sparse_array(connected(*make(2000, 2, seed=1))[0])
        jobs = graphssl.walks.commute_times, nx.resistance_distance
        (ours, theirs), _ = race(*(partial(job, G) for job in jobs), least=1)
        title = f"All pairs, {make.__name__}, 2,000 nodes"
        yield title, duration(ours), duration(theirs), f"{theirs / ours:.0f}x faster"
    W, y = connected(*inputs.social(100_000, 10, seed=1))
    (pair, whole), _ = race(
        partial(graphssl.walks.commute_times, W, pairs=[(5, 77_777)]),
        partial(graphssl.classify, W, inputs.only(y, inputs.draw(y, 1000)), unlabeled=-1),
    )
    title = "One pair, social, 1,000,000 edges"
    yield title, duration(pair), duration(whole), f"{pair / whole:.1f}x the time"
