import inspect

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

import graphssl
from graphssl import PluginError, Split
from graphssl.plugin import contracts
from graphssl.plugin.registry import resolve
from graphssl.plugin.wrapper import RESERVED

PATH = nx.path_graph("abc")
GRAPH = graphssl.from_networkx(PATH)
ENDS = np.array([True, False, True])


def faulty(output):
    def faulty(*arguments):
        return output

    return faulty


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (None, "array of real numbers"),
        (np.ones((3, 3)), r"shape \(3, 2\)"),
        ([[1, 0], [np.nan, 0], [0, 1]], "finite.*node 'b'"),
    ],
)
def test_a_rule(output, message):
    with pytest.raises(PluginError, match=f"propagation plugin 'faulty'.*{message}"):
        graphssl.classify(PATH, {"a": 0, "c": 1}, rule=faulty(output))


def test_a_rule_may_return_a_plain_array_and_then_has_no_bound():
    result = graphssl.classify(PATH, {"a": 0, "c": 1}, rule=faulty([[1, 0], [1, 3], [0, 1]]))
    assert result.probabilities[1].tolist() == [0.25, 0.75]
    assert result.report.error_bound is None


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (1.0, r"shape \(4,\)"),
        (["1"] * 4, "real numbers"),
        ([1, 1, -1, 1], r"nonnegative.*\('b', 'c'\)"),
        ([np.inf, 1, 1, 1], r"finite.*\('a', 'b'\)"),
    ],
)
def test_a_weighting(output, message):
    with pytest.raises(PluginError, match=f"weighting plugin 'faulty'.*{message}"):
        graphssl.from_networkx(PATH, weighting=faulty(output))


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ([0, 2], "mask of 3 booleans"),
        (~ENDS, "dropped node 'a'"),
        (np.array([True, False, False]), "'c' has no coarse neighbour"),
        (Split(ENDS, np.array([0, 1, 2])), "node 'b' must join"),
        (Split(ENDS, np.array([0, 0, 0])), "node 'c' must join"),
    ],
)
def test_a_coarsening(output, message):
    plugin, keep = resolve("coarsening", faulty(None)), np.array([True, False, False])
    good = Split(ENDS, np.array([0, 2, 2]))
    assert contracts.checked_split(plugin, good, GRAPH, keep).aggregates.tolist() == [0, 2, 2]
    with pytest.raises(PluginError, match=f"coarsening plugin 'faulty'.*{message}"):
        contracts.checked_split(plugin, output, GRAPH, keep)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1], [1], [1]], "3 x 2"),
        ([[1, 0], [2, -1], [0, 1]], "nonnegative.*'b'"),
        ([[1, 0], [0.5, 0.4], [0, 1]], "'b' does not sum to 1"),
        ([[1, 0], [0.5, 0.5], [1, 0]], "'c' is not the identity"),
    ],
)
def test_an_interpolation(rows, message):
    plugin, good = resolve("interpolation", faulty(None)), csr_array([[1, 0], [0.5, 0.5], [0, 1]])
    assert contracts.checked_interpolation(plugin, good, GRAPH, Split(ENDS)).nnz == 4
    with pytest.raises(PluginError, match=f"interpolation plugin 'faulty'.*{message}"):
        contracts.checked_interpolation(plugin, csr_array(rows), GRAPH, Split(ENDS))


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_a_rule_cannot_leave_a_kept_graph_changed():
    def adds_loops(graph, seeds, solve):
        graph.weights.setdiag(1)
        return solve(seeds.Y, shift=0.1)

    graph = graphssl.from_networkx(nx.path_graph(3))
    with pytest.raises(graphssl.PluginError, match=r"'adds_loops'.*changed graph.weights"):
        graphssl.classify(graph, {0: "a", 2: "b"}, rule=adds_loops)
    assert graph.weights.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert graph.strengths.tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("kind", "callers"),
    [
        ("weighting", "from_points from_networkx"),
        ("propagation", "classify evaluate regress tag"),
        ("coarsening", "coarsen cluster Multilevel"),
    ],
)
def test_every_name_that_would_hide_an_option_is_reserved(kind, callers):
    signatures = (inspect.signature(getattr(graphssl, name)) for name in callers.split())
    taken = {name for signature in signatures for name in signature.parameters} - {"options"}
    assert set(RESERVED[kind].split()) == taken - ({"features"} if kind == "propagation" else set())


def test_an_option_with_a_reserved_name_is_refused():
    with pytest.raises(graphssl.PluginError, match="itself takes 'radius'"):
        graphssl.from_points([[0], [1]], weighting=lambda edges, radius=1: edges.weight, radius=2)


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [(lambda U, d: U + U, "right sides"), (lambda U, d: U * d, r"\[:, None\]")],
)
def test_scores_say_how_they_are_combined(misuse, advice):
    def rule(graph, seeds, solve):
        return misuse(solve(seeds.Y, shift=1), graph.degrees)

    with pytest.raises(graphssl.InputError, match=advice):
        graphssl.classify(nx.path_graph(3), {0: "a", 2: "b"}, rule=rule)


def test_a_plugin_s_annotations_may_name_types_that_it_never_imports():
    def rule(graph: Unimported, seeds, solve, *, shift: Unimported = 1.0):  # noqa: F821
        return solve(seeds.Y, shift=shift)

    result = graphssl.classify(nx.path_graph(4), {0: "a", 3: "b"}, rule=rule, shift=2.0)
    assert "".join(result.labels.values()) == "aabb"
