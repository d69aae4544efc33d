"""The default, and other rules that work in bands, on Dask's local scheduler."""

import gc
import threading
import time

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import graphssl
from graphssl import InputError, Logits, PluginError
from graphssl.distributed import blocks, classify
from graphssl.distributed.cluster import Cluster
from graphssl.testing import problems
from tests.distributed.test_distributed import assert_as_on_one_machine, table

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


@settings(max_examples=settings().max_examples // 2)
@given(problems(decades=3), st.integers(1, 3))
def test_any_graph_however_it_is_cut(monkeypatch, problem, parts):
    G, labels = problem[0].to_undirected(), problem[1]
    monkeypatch.setattr(blocks, "EDGES", 8 * parts)
    assert_as_on_one_machine(classify(table(G, parts), labels), G, labels)


def with_weights(G):
    rng = np.random.default_rng(0)
    nx.set_edge_attributes(G, {edge: rng.lognormal() for edge in G.edges}, "weight")
    return G


@pytest.mark.parametrize("prepare", [nx.Graph, with_weights])
def test_a_few_far_nodes_are_solved_for(prepare):
    G = nx.planted_partition_graph(2, 150, 0.1, 0.01, seed=0)
    nx.add_path(G, [5, *range(300, 325)])
    G, labels = prepare(G), {0: "a", 1: "a", 298: "b", 299: "b"}
    found = classify(table(G), labels)
    assert_as_on_one_machine(found, G, labels)
    assert found.compute().set_index("node").label[324] == "a"


def test_a_mesh_is_solved_for_on_all_the_bands():
    G, labels = with_weights(nx.path_graph(30)), {0: "a", 29: "b"}
    found = classify(table(G), labels)
    assert "conjugate gradients on Dask" in found.report.solver
    assert_as_on_one_machine(found, G, labels)


def test_soft_labels_and_a_least_confidence():
    G, labels = nx.karate_club_graph(), {0: {"a": 0.8, "b": 0.2}, 33: {"b": 1}}
    found = classify(table(G), labels, min_confidence=0.8)
    assert found.compute().label.isna().any()
    assert_as_on_one_machine(found, G, labels, min_confidence=0.8)


def test_what_the_workers_cannot_hold_is_refused():
    cluster = Cluster()
    with pytest.raises(InputError, match="Scores would need"):
        cluster.require_memory(1e18, "Scores")


def even(graph, seeds, calibrated=True):
    c = len(seeds.classes)
    return Logits.of(np.zeros((len(graph), c)), np.ones((1, c), bool), calibrated=calibrated)


@graphssl.in_bands
def out_of_step(graph, seeds, solve):
    if graph.band.rows.start == 0:
        graph.band.total(1)
    return even(graph, seeds)


@graphssl.in_bands
def uncalibrated(graph, seeds, solve):
    return even(graph, seeds, calibrated=False)


@graphssl.in_bands
def failing(graph, seeds, solve):
    graph.band.total(1 / graph.band.rows.start)


@pytest.mark.parametrize(
    ("rule", "error", "message"),
    [
        (out_of_step, PluginError, "same calls in the same order"),
        (uncalibrated, PluginError, "calibrated Logits"),
        (failing, ZeroDivisionError, "division"),
    ],
)
def test_a_broken_rule_is_an_error_and_leaves_no_thread(monkeypatch, rule, error, message):
    monkeypatch.setattr(blocks, "EDGES", 40)
    with pytest.raises(error, match=message):
        classify(table(nx.karate_club_graph()), {0: "a", 33: "b"}, rule=rule)
    deadline = time.monotonic() + 30
    while any(thread.name == "graphssl band" for thread in threading.enumerate()):
        assert time.monotonic() < deadline
        gc.collect()
