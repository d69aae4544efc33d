"""The hardware and the versions that the figures come from."""

import platform
import re
from importlib.metadata import distributions, version
from pathlib import Path

from graphssl._utils.threads import thread_count

OTHERS = "scikit-network igraph faiss-cpu quadprog pyamg approx-chol pandas pyarrow dask torch"


def describe(*packages):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", *packages)
    )
    processor = model[1] if model else platform.machine()
    return f"{thread_count()} cores of {processor}; Python {platform.python_version()}, {versions}."


def machine():
    installed = {distribution.name for distribution in distributions()}
    others = [name for name in OTHERS.split() if name in installed]
    print(text := describe("networkx", "graphlearning", "scikit-learn", *others))
    return text
