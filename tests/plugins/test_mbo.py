"""What thresholding to the class shares must do. tests/extras compares it with GraphLearning."""

import networkx as nx
import numpy as np
import pytest

from benchmarks import inputs
from graphssl import InputError, classify

W, CELLS = inputs.mesh(1500, 3, seed=1)
GIVEN = inputs.only(CELLS, inputs.per_class(CELLS, 2))
SHARES = np.bincount(CELLS) / len(CELLS)


def by_mbo(**options):
    return classify(W, GIVEN, unlabeled=-1, rule="mbo", **options)


def cut(columns):
    source, target = W.nonzero()
    return (columns[source] != columns[target]).sum()


@pytest.mark.parametrize("priors", [None, SHARES])
def test_the_classes_get_the_priors_or_else_the_labels_shares(priors):
    found = np.bincount(by_mbo(priors=priors).columns) / len(CELLS)
    np.testing.assert_allclose(found, 1 / 3 if priors is None else priors, atol=0.01)


def test_rounds_shorten_the_boundary_between_classes():
    first, last = (by_mbo(priors=SHARES, rounds=rounds).columns for rounds in (1, 20))
    assert cut(last) < cut(first)


def test_every_solver_gives_the_same_classes(solver):
    ours, direct = (by_mbo(solver=choice, rounds=6) for choice in (solver, "direct"))
    np.testing.assert_array_equal(ours.columns, direct.columns)
    assert (ours.report.converged, ours.report.error_bound) == (True, None)


def test_the_known_shares_move_the_cut_of_a_path():
    result = classify(nx.path_graph(100), {0: "a", 99: "b"}, rule="mbo", priors=[3, 7])
    assert result.columns.tolist() == [0] * 30 + [1] * 70


def test_each_component_gets_the_shares_of_its_own_labels(solver):
    G = nx.disjoint_union_all([nx.path_graph(10), nx.path_graph(30), nx.path_graph(6)])
    labels = {0: "a", 9: "b", 10: "a", 40: "b", 45: "c"}
    found = "".join(classify(G, labels, rule="mbo", solver=solver).labels.values())
    assert found == "a" * 5 + "b" * 5 + "a" * 30 + "bbbccc"


@pytest.mark.parametrize("options", [{"time": 0}, {"rounds": 0}])
def test_bad_options(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be"):
        by_mbo(**options)
