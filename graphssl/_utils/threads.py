"""The one place that starts threads.

Kernels are serial and release the GIL. numba's own `parallel=True` aborts the process when it is
called from several threads, or kills forked children, depending on its threading layer.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from math import inf
from typing import Any, TypeVar

T = TypeVar("T")
WAKING = 2**17  # numbers that a kernel gets through while one thread is woken
_inside = threading.local()


@cache
def thread_count() -> int:
    """GRAPHSSL_THREADS, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(os.environ.get("GRAPHSSL_THREADS") or cores or 1))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="graphssl")


@cache
def _blas() -> tuple[Any, Any]:
    from threadpoolctl import ThreadpoolController

    return threading.RLock(), ThreadpoolController().select(user_api="blas")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_blas.cache_clear)
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has the pool, not its threads


def in_parallel(work: Callable[[int, int], object], count: int, size: float = inf) -> None:
    """Call `work(start, stop)` on one part of `range(count)` in each thread.

    `size` is how many numbers the whole job touches. Threads are woken one after another, so the
    best number of them grows with its root.
    """
    parts = int(min(thread_count(), count, (size / WAKING) ** 0.5))
    if parts < 2 or getattr(_inside, "work", False):
        work(0, count)
        return

    def alone(start: int, stop: int) -> None:
        _inside.work = True  # the threads are all taken, so what this calls stays on its own
        try:
            work(start, stop)
        finally:
            _inside.work = False

    cuts = [count * part // parts for part in range(parts + 1)]
    others = [_pool().submit(alone, cuts[part], cuts[part + 1]) for part in range(1, parts)]
    try:
        alone(0, cuts[1])
    except Exception:
        wait(others)
        raise
    for error in [other.exception() for other in others]:
        if error:
            raise error


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS's threads from competing with ours. The limit is global, so callers take turns."""
    lock, controller = _blas()
    with lock, controller.limit(limits=1):
        yield


def interruptibly(work: Callable[[], T], tick: Callable[[], object]) -> T:
    """Wait for a long call into compiled code in a way that Ctrl-C can end."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.2).done:
        tick()
    return future.result()
