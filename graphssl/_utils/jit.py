"""How hot loops are compiled."""

from collections.abc import Callable
from functools import cache
from typing import Any


@cache
def kernel(function: Callable[..., Any]) -> Any:
    """Compile a serial function that releases the GIL, and keep the code on disk if possible.

    This imports numba, so call it only for large problems.
    """
    import numba

    options = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(**options)(function)
