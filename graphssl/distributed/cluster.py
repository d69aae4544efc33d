"""Run tasks on the caller's Client, or with none on Dask's local scheduler."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask
from distributed import get_client

from graphssl._utils.errors import InputError
from graphssl._utils.threads import thread_count

Held = list[Any]  # one value a block: futures on a cluster, and otherwise the values themselves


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
        about = self.client.scheduler_info()["workers"].values() if self.client else ()
        limits = [w["memory_limit"] / w["nthreads"] for w in about if w["memory_limit"]]
        self.memory = min(limits, default=2e9)  # bytes for each thread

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
                allow_other_workers=True,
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
        return list(self.client.gather(held)) if self.client else held

    def dealt(self, held: Held, count: int) -> list[Held]:
        """From values that are each a list of `count` pieces, the k-th pieces for each k."""
        if self.client is None:
            return [[pieces[k] for pieces in held] for k in range(count)]
        return [
            [self.client.submit(list.__getitem__, pieces, k) for pieces in held]
            for k in range(count)
        ]
