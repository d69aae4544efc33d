"""The one place that starts threads.

Kernels are serial and release the GIL. numba's own `parallel=True` aborts the process when it is
called from several threads, or kills forked children, depending on its threading layer.
"""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from math import ceil, inf, sqrt
from typing import Any

lazy from threadpoolctl import ThreadpoolController

from graphssl._utils import cgroups
from graphssl._utils.errors import InputError

WAKING = 2**17  # numbers that a kernel gets through while one thread is woken
_this_thread = threading.local()


@cache
def thread_count() -> int:
    """GRAPHSSL_THREADS, or else the cores that this process may use."""
    setting = os.environ.get("GRAPHSSL_THREADS", "").strip()
    if setting.lower() in ("", "auto"):
        return _usable_cores()
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(
            f"GRAPHSSL_THREADS must be a whole number, 1 or more, or 'auto', not {setting!r}."
        )
    return int(setting)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    # A container sees every core, but more threads than its quota would only be throttled.
    return ceil(min(cores, cgroups.cpu_limit()))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="graphssl")


@cache
def _blas() -> tuple[Any, Any]:
    """The lock that guards BLAS's number of threads, and the controller that sets it."""
    return threading.RLock(), ThreadpoolController().select(user_api="blas")


# A forked child inherits the pool without its threads, and the lock without whoever holds it.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_blas.cache_clear)
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_parallel(work: Callable[[int, int], object], count: int, size: float = inf) -> None:
    """Call `work(start, stop)` on one part of `range(count)` in each thread.

    `size` is how many numbers the whole job touches. Threads are woken one after another, so the
    best number of them grows with its root.
    """
    threads = int(min(thread_count(), count, sqrt(size / WAKING)))
    # A nested call stays on its thread. The pool is busy, so waiting for it could never end.
    nested = getattr(_this_thread, "working", False)
    if threads < 2 or nested:
        work(0, count)
        return

    def run_part(start: int, stop: int) -> None:
        with on_this_thread():
            work(start, stop)

    boundaries = [count * part // threads for part in range(threads + 1)]
    own_part, *other_parts = pairwise(boundaries)
    futures = [_pool().submit(run_part, *part) for part in other_parts]
    # The other parts write into the caller's arrays, so they must end before an error is raised.
    # Only Ctrl-C, which is no Exception, does not wait for them.
    try:
        run_part(*own_part)
    except Exception:
        wait(futures)
        raise
    errors = [future.exception() for future in futures]
    for error in errors:
        if error:
            raise error


@contextmanager
def on_this_thread() -> Iterator[None]:
    """For one part of a job. Whoever shares out the parts sees to the threads, BLAS's too."""
    _this_thread.working = True
    try:
        yield
    finally:
        _this_thread.working = False


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS's threads from competing with ours. The limit is global, so callers take turns."""
    if getattr(_this_thread, "working", False):  # the job's other parts may be waiting for this one
        yield
        return
    lock, controller = _blas()
    with lock, controller.limit(limits=1):
        yield


def interruptibly[T](work: Callable[[], T], tick: Callable[[], object]) -> T:
    """Run a long call into compiled code in a way that Ctrl-C can end, calling `tick` meanwhile.

    Python handles a signal only between its own statements, so the call goes to another thread.
    """
    future: Future[T] = Future()

    def run() -> None:
        _this_thread.helper = True
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.2).done:
        tick()
    return future.result()


class ThreadOwned[T]:
    """A value that must be freed by the thread that made it.

    The thread of `interruptibly` ends with its work, and the value may be needed for longer. So
    there the value gets a thread of its own, which makes it, waits until this object is dropped,
    and frees it.
    """

    def __init__(self, make: Callable[[], T]) -> None:
        if not getattr(_this_thread, "helper", False):
            self._holder = [make()]
            return
        self._holder = holder = []
        makers = [make]  # emptied, so that the waiting thread keeps nothing else alive
        made: Future[None] = Future()
        dropped = threading.Event()

        def own() -> None:
            try:
                holder.append(makers.pop()())
            except Exception as error:
                made.set_exception(error)
                return
            made.set_result(None)
            dropped.wait()
            holder.clear()

        weakref.finalize(self, dropped.set)
        threading.Thread(target=own, daemon=True).start()
        made.result()

    @property
    def value(self) -> T:
        return self._holder[0]
