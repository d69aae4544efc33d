"""Hold BLAS to one thread while our own threads work."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

lazy from threadpoolctl import ThreadpoolController


class _Limit:
    """The number of threads is global. So the first caller lowers it, and the last restores it."""

    def __init__(self) -> None:
        self.forget_callers()

    def forget_callers(self) -> None:
        self._lock, self._callers = threading.Lock(), 0

    def enter(self) -> None:
        with self._lock:
            if not self._callers:
                self._lowered = _controller().limit(limits=1)
            self._callers += 1

    def leave(self) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._lowered.restore_original_limits()


@cache
def _controller() -> Any:
    return ThreadpoolController().select(user_api="blas")


_limit = _Limit()

# A forked child inherits the lock and the count without the threads that they stand for.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limit.forget_callers)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS's threads from competing with ours."""
    _limit.enter()
    try:
        yield
    finally:
        _limit.leave()
