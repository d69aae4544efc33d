import os
from importlib import import_module

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.inputs import DATA
from graphssl import InputError, Multilevel
from graphssl.solvers import choice, solver as solvers
from tests.fake_cupy import modules as fake_cupy

collect_ignore = ["extras"]  # .ci/extras runs those

settings.register_profile(
    "graphssl",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("GRAPHSSL_EXAMPLES", "20")),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("graphssl")


@pytest.fixture(scope="session")
def has_card():
    try:
        import graphssl.kernels.gpu  # noqa: F401
    except InputError:
        return False
    return True


@pytest.fixture
def cupy(has_card):
    """CuPy if there is a GPU, and otherwise its stand-in, which only this test can import."""
    if has_card:
        yield import_module("cupy")
    else:
        with fake_cupy.installed() as stand_in:
            yield stand_in


@pytest.fixture(params=["direct", "iterative", "compiled", "core", "multilevel", "gpu"])
def solver(request, monkeypatch):
    """Each solver. "compiled" is the iterative one, with numba even on tiny graphs.

    "core" is `auto`, as on a graph that is too large to factorise and has a costly fringe.
    """
    if request.param == "core":
        monkeypatch.setattr(choice, "direct_seconds", lambda *_: float("inf"))
        monkeypatch.setattr(
            solvers, "has_costly_fringe", lambda system, *_: not system.graph.directed
        )
        return "auto"
    if request.param == "multilevel":
        if "lnp" in [*request.node.callspec.params.values(), *request.node.originalname.split("_")]:
            pytest.skip("Multilevel serves only symmetric rules")
        return Multilevel(levels=6)  # or it would not coarsen a tiny graph at all
    if request.param == "gpu":
        request.getfixturevalue("cupy")
    if request.param == "compiled":
        monkeypatch.setattr(choice, "SMALL", 0)
        return "iterative"
    return request.param


@pytest.fixture(
    params=[
        "auto",
        "centred",
        "commute",
        "consistency",
        "harmonic",
        "laplacian",
        "lnp",
        "poisson",
        "wnll",
    ]
)
def rule(request):
    return request.param


@pytest.fixture(scope="session")
def data():
    if DATA is None:
        pytest.skip("GRAPHSSL_DATA does not name a folder of real data")
    return DATA
