"""Make `import cupy` give the stand-in, and afterwards leave no trace of it."""

import sys
from contextlib import contextmanager
from functools import partial
from types import ModuleType, SimpleNamespace

import numpy as np

from tests.fake_cupy import sparse
from tests.fake_cupy.array import ndarray, operand, wrapped
from tests.fake_cupy.elementwise import ElementwiseKernel
from tests.fake_cupy.functions import call_function
from tests.fake_cupy.raw import RawModule
from tests.fake_cupy.signatures import FUNCTIONS

MEMORY = 8 * 10**9  # the bytes that the card says are free
UFUNCS = "asinh", "exp", "log", "tanh"  # those that are called as `cupy.exp`, and not as `np.exp`


def _module(name, **contents):
    module = ModuleType(name)
    vars(module).update(contents)
    return module


def _call_ufunc(name, array):
    """Unlike NumPy's function of that name, CuPy's refuses an array from the host."""
    return getattr(np, name)(wrapped(operand(array)))


def _default_rng(seed):
    generator = np.random.default_rng(seed)
    return SimpleNamespace(random=lambda size: wrapped(generator.random(size)))


cupy = _module(
    "cupy",
    **{name: partial(call_function, name) for name in FUNCTIONS},
    **{name: partial(_call_ufunc, name) for name in UFUNCS},
    ndarray=ndarray,
    asnumpy=lambda array: array.get() if isinstance(array, ndarray) else np.asarray(array),
    ElementwiseKernel=ElementwiseKernel,
    RawModule=RawModule,
    random=SimpleNamespace(default_rng=_default_rng),
    get_default_memory_pool=lambda: SimpleNamespace(free_bytes=lambda: 0),
    cuda=SimpleNamespace(
        runtime=SimpleNamespace(getDeviceCount=lambda: 1, memGetInfo=lambda: (MEMORY, MEMORY)),
        get_current_stream=lambda: SimpleNamespace(synchronize=lambda: None),
    ),
)
MODULES = {
    "cupy": cupy,
    "cupyx": _module("cupyx"),
    "cupyx.scipy": _module("cupyx.scipy"),
    "cupyx.scipy.sparse": _module("cupyx.scipy.sparse", **sparse.CLASSES),
}


@contextmanager
def installed():
    """Within this, the stand-in is `cupy`. CuPy itself may be installed, with no card to run on."""
    hidden = _unload()
    sys.modules.update(MODULES)
    try:
        yield cupy
    finally:
        _unload()
        for name, module in hidden.items():
            sys.modules[name] = module
            parent, _, child = name.rpartition(".")
            if parent.startswith("graphssl"):
                setattr(sys.modules[parent], child, module)


def _unload():
    """Forget CuPy, and graphssl's GPU modules, which look for a card only as they are imported."""
    names = [name for name in sys.modules if name in MODULES or _needs_a_card(name)]
    for name in names:
        parent, _, child = name.rpartition(".")
        if parent.startswith("graphssl"):
            vars(sys.modules[parent]).pop(child, None)
    return {name: sys.modules.pop(name) for name in sorted(names)}


def _needs_a_card(name):
    return name.startswith("graphssl.") and "gpu" in name.split(".")
