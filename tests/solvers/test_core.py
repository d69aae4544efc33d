"""Eliminating the nodes of low degree. The `solver` fixture also runs the other tests that way."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

import graphssl
from graphssl.solvers.core import Core
from graphssl.solvers.system import System
from graphssl.testing import problems


def dense(system):
    """The scaled matrix, with the identity on the rows that are held."""
    W = system.graph.weights.toarray() * system.free
    return np.eye(len(W)) - system.inverse_diagonal[:, None] * W


@given(problems(decades=2), st.integers(0, 2**16))
def test_the_core_has_the_whole_system_s_solution(problem, seed):
    graph, rng = graphssl.from_networkx(problem[0]).undirected, np.random.default_rng(seed)
    n = len(graph)
    whole = System(graph, graph.degrees * rng.uniform(0.01, 1, n), rng.random(n) < 0.8)
    R = rng.normal(size=(n, 3)) * whole.free[:, None]
    core = Core(whole)
    reduced, own_parts = core.reduce(R)
    X = core.expand(np.linalg.solve(dense(core.system), reduced), own_parts)
    np.testing.assert_allclose(X, np.linalg.solve(dense(whole), R), atol=1e-10)


def test_of_a_tree_next_to_nothing_is_left():
    graph = graphssl.from_networkx(nx.random_labeled_tree(3000, seed=0))
    assert len(Core(System(graph, graph.degrees, np.ones(3000, bool))).rows) < 10


@pytest.mark.parametrize("rule", ["harmonic", "poisson"])
def test_a_fringe_is_eliminated_and_saves_steps(rule):
    G = nx.random_regular_graph(12, 5000, seed=0)
    for anchor in range(0, 5000, 5):
        nx.add_path(G, [anchor, *range(len(G), len(G) + 12)])
    graph, labels = graphssl.from_networkx(G), {node: node % 6 for node in range(120)}
    found = graphssl.classify(graph, labels, rule=rule)
    plain = graphssl.classify(graph, labels, rule=rule, solver="iterative")
    assert found.report.solver == "conjugate gradients on the core"
    assert found.report.iterations < plain.report.iterations / 2
    allowed = found.report.error_bound + plain.report.error_bound
    np.testing.assert_allclose(found.scores, plain.scores, rtol=0, atol=allowed)
