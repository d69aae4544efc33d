import os
import re
import subprocess
import sys

import networkx as nx
import pytest
from hypothesis import given, strategies as st
from networkx.algorithms.node_classification import harmonic_function, local_and_global_consistency

from benchmarks import inputs
from graphssl import UnreachedWarning
from graphssl.testing import problems

NETWORKX_VERSION = tuple(map(int, re.findall(r"\d+", nx.__version__)[:2]))

pytestmark = pytest.mark.parametrize("function", [harmonic_function, local_and_global_consistency])


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
@given(problems(directed=False), st.integers(0, 40), st.booleans())
def test_it_returns_what_networkx_returns(function, problem, steps, multigraph):
    G = nx.MultiGraph(problem[0]) if multigraph else problem[0]
    G.add_edges_from(list(G.edges(data=False))[:2])
    nx.set_node_attributes(G, problem[1], "kind")
    options = {"max_iter": steps, "label_name": "kind"}
    assert function(G, backend="graphssl", **options) == function(G, **options)


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
@pytest.mark.skipif(NETWORKX_VERSION < (3, 6), reason="NetworkX rounded its roots another way")
def test_even_ties_fall_the_same_way_on_large_graphs(function):
    for G in nx.grid_2d_graph(41, 41), nx.from_scipy_sparse_array(inputs.social(5000, 4)[0]):
        nodes = list(G)
        nx.set_node_attributes(G, {nodes[0]: 2, nodes[40]: 0, nodes[-1]: 1}, "label")
        assert function(G, max_iter=90, backend="graphssl") == function(G, max_iter=90)


def test_edits_are_seen_and_nodes_with_no_mass_are_counted(function):
    G = nx.path_graph(3)
    nx.set_node_attributes(G, {0: "a", 2: "b"}, "label")
    for heavy, expected in ((0, 1), "a"), ((1, 2), "b"):
        G.edges[heavy]["weight"] = 10 ** sum(heavy)
        assert function(G, backend="graphssl")[1] == expected
    G.add_edge(8, 9)
    with pytest.warns(UnreachedWarning, match="2 of 5 nodes got no label mass"):
        function(G, backend="graphssl")


def test_networkx_s_own_tests_pass_and_importing_it_loads_none_of_ours(function, tmp_path):
    name = "TestHarmonicFunction" if function is harmonic_function else "TestLocalAndGlobal"
    module = "networkx.algorithms.tests.test_node_classification"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-pno:cacheprovider", "--pyargs", module, "-k", name],
        env=os.environ | {"NETWORKX_TEST_BACKEND": "graphssl", "NETWORKX_FALLBACK_TO_NX": "True"},
        cwd=tmp_path, capture_output=True, text=True,
    )  # fmt: skip
    assert (done.returncode, "xfail" in done.stdout) == (0, False), done.stdout
    code = "import networkx, sys; sys.exit('graphssl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
