"""How hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

lazy import numba

from graphssl._utils.errors import InputError
lazy from graphssl._utils.jit_cache import OptionalCache


@cache
def kernel(function: Callable[..., Any]) -> Any:
    """Compile a serial function that releases the GIL, and keep the code on disk if possible.

    This imports numba, so call it only for large problems.
    """
    if numba.config.DISABLE_JIT:
        # A plugin's loops run as Python, which is how its author debugs them. The core's cannot,
        # because they are built from LLVM instructions.
        in_core = function.__module__.startswith("graphssl.")
        return _refuse_to_interpret if in_core else function

    compiler = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    compiled = compiler(function)
    with suppress(RuntimeError):  # which means that no cache folder is writable
        compiled._cache = OptionalCache(function)  # `cache=True` would put numba's own here
    return compiled


def _refuse_to_interpret(*arguments: object) -> NoReturn:
    raise InputError(
        "This job needs graphssl's compiled loops, and NUMBA_DISABLE_JIT turns numba's compiler "
        "off. Unset NUMBA_DISABLE_JIT."
    )
