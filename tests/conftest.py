import os

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.inputs import DATA
from graphssl import InputError, Multilevel
from graphssl.solvers import choice

settings.register_profile(
    "graphssl",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("GRAPHSSL_EXAMPLES", "40")),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("graphssl")


@pytest.fixture(scope="session")
def cupy():
    try:
        import graphssl.kernels.gpu
    except InputError as error:
        pytest.skip(str(error))
    return graphssl.kernels.gpu.cupy


@pytest.fixture(params=["direct", "iterative", "compiled", "multilevel", "gpu"])
def solver(request, monkeypatch):
    """Each solver. "compiled" is the iterative one, with numba even on tiny graphs."""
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
    params=["auto", "centred", "commute", "consistency", "harmonic", "laplacian", "lnp", "poisson"]
)
def rule(request):
    return request.param


@pytest.fixture(scope="session")
def data():
    if DATA is None:
        pytest.skip("GRAPHSSL_DATA does not name a folder of real data")
    return DATA
