"""What a new process costs: imports on a tiny graph, and compiling on a large one."""

import compileall
import os
import subprocess
import sys
import tempfile
from functools import partial

import graphssl
import graphssl_plugins
from benchmarks.measure import duration, race, table

KARATE = """
import networkx as nx
G = nx.karate_club_graph()
G.nodes[0]["label"], G.nodes[33]["label"] = "a", "b"
"""
LARGE = """
import time, graphssl
from benchmarks import inputs
W, y = inputs.social(20_000, 10)
given = inputs.only(y, inputs.draw(y, 200))
started = time.perf_counter()
graphssl.classify(W, given, unlabeled=-1)
print(time.perf_counter() - started)
"""


def python(code, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return subprocess.check_output([sys.executable, "-Wignore", "-c", code], env=environment)


def startup():
    for package in graphssl, graphssl_plugins:
        compileall.compile_dir(package.__path__[0], quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as cache:
        (ours, theirs), _ = race(
            partial(python, KARATE + "import graphssl; graphssl.classify(G).labels", cache),
            partial(python, KARATE + "nx.node_classification.harmonic_function(G)", cache),
            rounds=9,
        )
        first, second = float(python(LARGE, cache)), float(python(LARGE, cache))
    rows = [
        ("Whole process on the karate club, nothing compiled", duration(ours)),
        ("The same with NetworkX's `harmonic_function`", duration(theirs)),
        ("First call on 20,000 nodes after installing", duration(first)),
        ("First such call in a later process", duration(second)),
    ]
    return table(("Job", "Time"), rows)
