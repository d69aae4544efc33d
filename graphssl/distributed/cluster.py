"""Run tasks on the caller's Client, or with none on Dask's local scheduler."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
from distributed import get_client, wait

from graphssl._utils.errors import InputError, SolverError
from graphssl._utils.memory import require_memory
from graphssl._utils.threads import thread_count

PATIENCE = 1.0  # seconds between looks at whether the workers are all there
LONGEST_PAUSE = 60.0  # seconds of a worker, after which it is taken not to recover
PAUSE = 0.8  # of its limit, at which a Dask worker stops taking tasks
IDLE = 3e8  # bytes that a worker holds once it has imported the libraries

Held = list[Any]  # one value a block: futures on a cluster, and otherwise the values themselves


class WorkerLost(Exception):
    """One that pinned tasks need has left the cluster."""


class Cluster:
    def __init__(self) -> None:
        try:
            self.client = get_client()
        except ValueError:
            self.client = None
        threads = self.client.nthreads() if self.client else {"": thread_count()}
        if not threads:
            raise InputError("The Dask cluster has no workers. Try client.wait_for_workers(1).")
        self.workers, self.threads = sorted(threads), sum(threads.values())
        about = self.client.scheduler_info(-1)["workers"].values() if self.client else ()
        self._limits = [w["memory_limit"] / w["nthreads"] for w in about if w["memory_limit"]]
        self.memory = min(self._limits, default=2e9)  # bytes for each thread
        self._pinned = False

    def require_memory(self, size: float, what: str) -> None:
        """Refuse work that the workers cannot hold between them, none of it spilled to disk."""
        advice = "Add workers, or use the rule 'centred', which takes less."
        room = PAUSE * self.memory * self.threads - IDLE * len(self.workers)
        if self.client is None:
            require_memory(size, what, advice)
        elif self._limits and size > room:
            raise InputError(
                f"{what} would need {size / 1e9:,.1f} GB of memory, "
                f"and the workers' limits leave {max(room, 0) / 1e9:,.1f} GB. {advice}"
            )

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """For tasks that keep state on their workers. If one leaves, `fetch` raises WorkerLost."""
        if self.client:
            if not self.client.nthreads():  # the only worker is being restarted
                self.client.wait_for_workers(1)
            self.workers = sorted(self.client.nthreads())
        self._pinned = True
        try:
            yield
        finally:
            self._pinned = False

    def map(self, function: Callable[..., Any], *held: Sequence[Any], **common: Any) -> Held:
        """Call it on each block's values. Block k stays with one worker while that lives."""
        calls = list(zip(*held, strict=True))
        if self.client is None:
            return list(
                dask.compute(
                    *(
                        dask.delayed(partial(function, *a, **common), name=f"block-{k}")()
                        for k, a in enumerate(calls)
                    )
                )
            )
        return [
            self.client.submit(
                function,
                *arguments,
                **common,
                pure=False,
                workers=self.workers[k % len(self.workers)],
                allow_other_workers=not self._pinned,
            )
            for k, arguments in enumerate(calls)
        ]

    def collect(self, function: Callable[..., Any], *held: Sequence[Any], **common: Any) -> Held:
        """As `map`, for small results that the client needs."""
        return self.fetch(self.map(function, *held, **common))

    def over(self, function: Callable[..., Any], parts: list[Any], *common: Any) -> Held:
        """As `map`, for delayed parts of the input, each of which is dropped once it is used."""
        if self.client is None:
            common = tuple(
                dask.delayed(a, name=f"common-{k}", traverse=False) for k, a in enumerate(common)
            )
        tasks = [dask.delayed(function)(part, *common) for part in parts]
        return list(self.client.compute(tasks) if self.client else dask.compute(*tasks))

    def fetch(self, held: Held) -> Held:
        if self.client is None:
            return held
        if self._pinned:
            self._watch(held)
        return list(self.client.gather(held))

    def _watch(self, futures: Held) -> None:
        """Wait for pinned tasks. Dask itself would wait for ever for a worker that is stuck."""
        paused = 0
        while not _finishes_soon(futures):
            about = self.client.scheduler_info(-1)["workers"]
            if not set(self.workers) <= set(about):
                raise WorkerLost
            is_paused = any(about[worker]["status"] == "paused" for worker in self.workers)
            paused = paused + 1 if is_paused else 0
            if paused * PATIENCE > LONGEST_PAUSE:
                raise SolverError(
                    "A worker has paused for lack of memory, and this rule's state cannot be "
                    "spilled to disk. Add workers or memory, or use the rule 'centred'."
                )

    def detached(self, held: Held) -> Held:
        """The same values, which Dask will not try to work out again. One passes here at a time."""
        if self.client is None:
            return held
        return [self.client.scatter(self.fetch([value]), hash=False)[0] for value in held]

    def dealt(self, held: Held, count: int) -> list[Held]:
        """From values that are each a list of `count` pieces, the k-th pieces for each k."""
        if self.client is None:
            return [[pieces[k] for pieces in held] for k in range(count)]
        return [
            [self.client.submit(list.__getitem__, pieces, k) for pieces in held]
            for k in range(count)
        ]


def _finishes_soon(futures: Held) -> bool:
    try:
        wait(futures, timeout=PATIENCE)
    except TimeoutError:
        return False
    return True
