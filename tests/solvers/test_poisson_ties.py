"""Poisson's ties are measured against the largest score of the component."""

import networkx as nx
import pytest

from graphssl import classify
from tests.reference import exact_scores


@pytest.mark.parametrize("solver", ["direct", "iterative"])
@pytest.mark.parametrize(("gap", "winner"), [(0.9e-6, "a"), (1.1e-6, "b")])
def test_a_tie_is_a_gap_under_a_millionth(solver, gap, winner):
    G, labels = nx.path_graph(5), {0: "a", 4: "b"}
    G.edges[0, 1]["weight"] = 1 + 4 * gap
    F, _ = exact_scores(G, labels, "poisson")
    assert (F[2, 1] - F[2, 0]) / abs(F).max() == pytest.approx(gap, rel=1e-3)
    assert classify(G, labels, rule="poisson", solver=solver).labels[2] == winner
