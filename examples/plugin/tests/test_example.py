import networkx as nx

import graphssl
from graphssl.testing import as_tests

test_cauchy = as_tests("weighting", "cauchy")
test_leaky_harmonic = as_tests("propagation", "leaky_harmonic")
test_local_hubs = as_tests("coarsening", "local_hubs")
test_equal_shares = as_tests("interpolation", "equal_shares")


def test_all_four_together_by_name():
    G = nx.karate_club_graph()
    graph = graphssl.from_networkx(G, weighting="cauchy")
    solver = graphssl.Multilevel(2, coarsening="local_hubs", interpolation="equal_shares")
    result = graphssl.classify(
        graph, {0: "Mr. Hi", 33: "Officer"}, rule="leaky_harmonic", solver=solver
    )
    assert sum(result.labels[node] == club for node, club in G.nodes(data="club")) >= 32
