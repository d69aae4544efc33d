"""What the tests of the default rule share. A class is a number from 0, and -1 is no label."""

import networkx as nx
import numpy as np
import pytest

import graphssl
from benchmarks import inputs


def missed(found):
    """Mark a right answer that the shipped weights miss. The test fails once they reach it."""
    return pytest.mark.xfail(reason=found, raises=AssertionError, strict=True)


def classified(G, y, rows, **options):
    """The result of giving the classes `y` of these rows."""
    return graphssl.classify(G, inputs.only(y, rows), unlabeled=-1, **options)


def accuracy(result, y, among=None):
    """On the unlabelled nodes, or on those of them that are in the mask `among`."""
    scored = np.ones(len(y), bool) if among is None else among.copy()
    scored[result.given] = False
    return (result.columns == y)[scored].mean()


def assert_all_right(result, y):
    wrong = np.flatnonzero(result.columns != y)
    assert not len(wrong), (
        f"{len(wrong)} of {len(y)} nodes are wrong. The first are {wrong[:5].tolist()}, "
        f"at the confidence {result.confidence[wrong[:5]].round(3).tolist()}."
    )


def blocks(sizes, chances, seed=0):
    """The matrix of a stochastic block model, and each node's block."""
    y = np.repeat(range(len(sizes)), sizes)
    rng, chances = np.random.default_rng(seed), np.asarray(chances)
    later = []  # for each node, its neighbours among the nodes after it
    for node, block in enumerate(y):
        others = np.arange(node + 1, len(y))
        later.append(others[rng.random(len(others)) < chances[block][y[others]]])
    source = np.repeat(range(len(y)), list(map(len, later)))
    return inputs.undirected(source, np.concatenate(later), len(y)), y


def matrix(G):
    """With the nodes in sorted order."""
    return nx.to_scipy_sparse_array(G, sorted(G), dtype=float)
