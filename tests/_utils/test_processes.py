"""Threads, forks, interrupts, terminals and imports. Most need a process of their own."""

import io
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphssl
from benchmarks import inputs

ROOT = Path(__file__).parents[2]
LARGE = """
import hashlib, os, graphssl
from benchmarks import inputs
W, y = inputs.social(60_000, 10)
given = inputs.only(y, inputs.draw(y, 100))
def digest():
    rules = "auto", "centred"  # the first only multiplies here, and the second solves
    scores = [graphssl.classify(W, given, rule=rule, unlabeled=-1).scores for rule in rules]
    return hashlib.sha256(b"".join(each.tobytes() for each in scores)).hexdigest()
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def python(code, **environment):
    command = [sys.executable, "-Wignore", "-c", code]
    environment = os.environ | environment
    return subprocess.check_output(command, env=environment, cwd=ROOT, text=True, timeout=120)


def test_small_problems_import_nothing_heavy():
    code = """
import sys, networkx as nx, numpy as np, graphssl
G = nx.karate_club_graph()
for rule in graphssl.available()["propagation"]:
    X = np.eye(34) if rule == "logistic" else None
    graphssl.classify(G, {0: "a", 33: "b"}, rule=rule, features=X).probabilities
print({"numba", "pandas", "cupy", "faiss", "tqdm"} & sys.modules.keys())
"""
    assert python(code) == "set()\n"


def test_the_core_imports_no_plugin():
    # `import graphssl` is lazy, so load every public name, and then run a rule of our own.
    code = """
import sys, networkx as nx, graphssl
from graphssl import *
import graphssl.backend, graphssl.cli.commands
classify(nx.path_graph(3), {0: "a"}, rule=lambda graph, seeds, solve: solve(seeds.Y, shift=1))
print("graphssl_plugins" in sys.modules)
available()
print("graphssl_plugins" in sys.modules)
"""
    assert python(code).split() == ["False", "True"]


def test_the_number_of_threads_changes_no_bit():
    assert len({python(LARGE + "print(digest())", GRAPHSSL_THREADS=n) for n in "13"}) == 1


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
@pytest.mark.parametrize("rule", ["auto", "centred"])
def test_calls_from_several_threads(rule):
    W, y = inputs.social(60_000, 10)
    graph = graphssl.from_matrix(W)

    def scores(seed):
        given = inputs.only(y, inputs.draw(y, 50, seed))
        return graphssl.classify(graph, given, rule=rule, unlabeled=-1).scores

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(scores, range(4)))
    np.testing.assert_array_equal(together, list(map(scores, range(4))))


@posix
def test_a_forked_child_can_solve():
    code = """
first = digest()
if not os.fork():
    os._exit(7 if digest() == first else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert python(LARGE + code, GRAPHSSL_THREADS="2") == "7\n"


@posix
@pytest.mark.parametrize(("solver", "shape"), [("direct", [60] * 3), ("iterative", [300_000])])
def test_ctrl_c_ends_a_solve_that_would_take_many_minutes(solver, shape):
    code = f"""
import signal, networkx as nx, graphssl
signal.signal(signal.SIGINT, signal.default_int_handler)
graph = graphssl.from_networkx(nx.grid_graph({shape}))
print(flush=True)
while True:
    graphssl.classify(graph, {{graph.nodes[0]: 0}}, rule="harmonic", solver="{solver}")
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, text=True, **pipes) as child:
        try:
            child.stdout.readline()
            time.sleep(2)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()


def test_an_unwritable_cache_does_not_stop_a_solve():
    code = "from numba.core import caching\ncaching.CacheImpl._locator_classes = []\n"
    assert python(code + LARGE + "print(digest())") == python(LARGE + "print(digest())")


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_shown_on_a_terminal_only(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr("graphssl._utils.progress.PATIENCE", 0)
    graphssl.classify(nx.path_graph(50), {0: "a"}, rule="harmonic", solver="iterative")
    assert ("graphssl: solving" in screen.getvalue()) == terminal
