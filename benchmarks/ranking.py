"""How well and how quickly `rank` finds the rest of a set, from some of its members."""

from functools import partial

import numpy as np
from scipy import sparse

import graphssl
from benchmarks import inputs, protocol
from benchmarks.measure import duration, race, table
from training.sources import load, sources

SUITE = (
    "disease_genes multilabel_ppi cora amazon_photo lastfm_asia email_eu_core yeast_ppi "
    "fb100_amherst_year uai2010 com_dblp"
)
# These had no part in choosing the signals or their priors.
OTHERS = (
    "actor citeseer_full fb100_cornell_year fb100_johnshopkins_year fraud_yelpchi hetero_aminer "
    "high_school squirrel_filtered"
)
MOST_SETS, MOST_POSITIVES = 12, 30


def precision():
    header = "Data", "graphssl", "With features", "PageRank", "PageRank over degree"
    return table(header, _precision()) if sources() else None


def _precision():
    for title, names in ("**The suite's ten**", SUITE), ("**Eight others**", OTHERS):
        rows = []
        for name in names.split():
            rows.append(_precisions(name))
            yield name, *("" if np.isnan(mean) else f"{mean:.1f}" for mean in rows[-1])
        ours, _, *peers = (f"{mean:.1f}" for mean in np.mean(rows, axis=0))
        yield title, ours, "", *peers


def _precisions(name):
    from sklearn.metrics import average_precision_score

    data = load(protocol.source_named(name)).stripped()
    graph, found = graphssl.from_matrix(data.W), []
    features = None if data.X is None else graphssl.NodeFeatures.of(data.X, graph.nodes, None)
    for members, given, scored in _draws(name, data.y):
        walk = _pagerank(graph, given)
        scores = (
            graphssl.rank(graph, given).scores,
            None if features is None else graphssl.rank(graph, given, features=features).scores,
            walk,
            walk / graph.degrees,
        )
        measure = partial(average_precision_score, members[scored])
        found.append([np.nan if each is None else 100 * measure(each[scored]) for each in scores])
    return np.mean(found, axis=0)


def _draws(name, y):
    """The suite's: for sets of 30 nodes to 15% of all, the members, the positives, and the rest."""
    arrays, rng = np.load(protocol.source_named(name).path), np.random.default_rng(0)
    sets = arrays["Y"].T > 0 if "Y" in arrays else y == np.arange(y.max() + 1)[:, None]
    known = np.ones(len(y), bool) if "Y" in arrays else y >= 0
    sizes = sets.sum(axis=1)
    usable = np.flatnonzero((sizes >= 30) & (sizes <= 0.15 * known.sum()))
    usable = usable[np.linspace(0, len(usable) - 1, min(len(usable), MOST_SETS)).astype(int)]
    for members in sets[np.repeat(usable, max(6 // len(usable), 1))]:
        given = rng.permutation(np.flatnonzero(members))[: min(MOST_POSITIVES, members.sum() // 2)]
        yield members, given, known & ~np.isin(np.arange(len(y)), given)


def _pagerank(graph, given):
    walk = restarts = np.bincount(given, minlength=len(graph))
    for _ in range(60):
        walk = restarts + 0.85 * (graph.weights @ (walk / graph.degrees))
    return walk


def speed():
    header = "Graph", "graphssl", "igraph", "Speed-up", "999 random sets"
    names = "lastfm_asia", "disease_genes", "walmart_trips", "com_dblp"
    return table(header, map(_speed, names)) if inputs.DATA else None


def _speed(name):
    """Each library's graph is built beforehand."""
    import igraph

    data = load(protocol.source_named(name)).stripped()
    given = next(_draws(name, data.y))[1].tolist()
    graph = graphssl.from_matrix(data.W)
    theirs = igraph.Graph(len(data), np.transpose(sparse.triu(data.W).nonzero()))
    (ours, peer), (ranking, _) = race(
        lambda: graphssl.rank(graph, given),
        lambda: theirs.personalized_pagerank(reset_vertices=given),
    )
    (p_values,), _ = race(ranking.p_values, rounds=1)
    return name, duration(ours), duration(peer), f"{peer / ours:.1f}x", duration(p_values)
