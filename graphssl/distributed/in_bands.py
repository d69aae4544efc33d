"""Run a rule that works `in_bands` on all of them, and answer what they ask."""

from contextlib import suppress
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import SolverError
from graphssl._utils.threads import serial_blas
from graphssl.distributed.band_rule import EXCHANGE, run_rule
from graphssl.distributed.blocks import Block
from graphssl.distributed.cluster import Held, WorkerLost
from graphssl.distributed.graph import BandedGraph
from graphssl.distributed.lockstep import DONE, Paused, Request
from graphssl.distributed.results import Decided
from graphssl.distributed.solver import solve_bands
from graphssl.inference.report import Report
from graphssl.inference.rowwise import StatedSystem
from graphssl.inference.settings import RuleSettings
from graphssl.labels.reading import Labels
from graphssl.labels.seeds import Seeds
from graphssl.solvers.log import Log

ATTEMPTS = 3  # as many as Dask itself gives a task whose workers die
HEADROOM = 1.5  # a worker's peak over what it keeps, as seen with 100 million edges


def run_in_bands(
    settings: RuleSettings, graph: BandedGraph, labels: Labels, log: Log
) -> tuple[Held, Report]:
    """Each band's `Decided`, and the first one's report.

    A rule's state cannot be worked out again in parts, so it starts afresh if a worker is lost.
    """
    cluster, n, c = graph.blocks.cluster, len(graph), len(labels.classes)
    if need := settings.plugin.declared("memory_need", None):
        # An edge is stored twice, with its weight, its chance and its column. Each thread also
        # gathers all the float32 scores, in pieces and then joined.
        size = need(n, c, False) + 32 * graph.blocks.edges + cluster.threads * 8 * n * c
        cluster.require_memory(HEADROOM * size, f"The graph and its scores for {c:,} classes")
    for _ in range(ATTEMPTS):
        with suppress(WorkerLost), cluster.pinned(), serial_blas():
            return _attempt(settings, graph, labels, log)
    raise SolverError(f"A worker was lost in each of {ATTEMPTS} runs. It may be short of memory.")


def _attempt(
    settings: RuleSettings, graph: BandedGraph, labels: Labels, log: Log
) -> tuple[Held, Report]:
    blocks, cluster = graph.blocks, graph.blocks.cluster
    (seeds,) = cluster.map(partial(_seeds, labels), [graph.components.pieces])
    start = partial(_start, settings, blocks.starts)
    runs = cluster.map(start, blocks.bands, [seeds] * blocks.count)
    # In a small graph some bands have no nodes. They take no part.
    numbers = np.flatnonzero(np.diff(blocks.starts)).tolist()

    answers: Held = [None] * blocks.count
    for turn in count():
        requests = cluster.map(_resume, runs, answers, turn=turn)
        kinds = cluster.collect(attrgetter("kind"), requests)
        kind, *others = {kinds[number] for number in numbers}
        if others:
            raise settings.plugin.broke("every band must make the same calls in the same order")
        if kind == DONE:
            break
        if kind == EXCHANGE:
            answers = blocks.everyone([requests[number] for number in numbers])
            log.progress.advance(0)
        else:
            answers = _solved(graph, requests, numbers[0], log)

    # Were the results to depend on pinned tasks, losing a worker later would make them hang.
    decided = cluster.detached(cluster.map(_decided, requests))
    (report,) = cluster.collect(lambda request: request.value[1], [requests[numbers[0]]])
    return decided, report


def _solved(graph: BandedGraph, requests: Held, first: int, log: Log) -> Held:
    """Each band's rows of the solution of the system that they have stated."""
    blocks, cluster = graph.blocks, graph.blocks.cluster
    (columns,) = cluster.collect(lambda request: request.value[0].B.shape[1], [requests[first]])
    stated = cluster.map(_stated, requests, columns=columns)
    bands = cluster.map(_reweighted, blocks.bands, requests)
    return solve_bands(graph.with_bands(bands), stated, columns, log)


# The rest runs on the workers.


def _seeds(labels: Labels, components: list[Array]) -> Seeds:
    joined = np.concatenate(components, dtype=np.int32)
    return Seeds(labels.classes, labels.rows, labels.columns, joined, labels.soft)


def _start(settings: RuleSettings, starts: Array, block: Block, seeds: Seeds) -> Paused | None:
    if not len(block.strengths):
        return None
    number = int(np.count_nonzero(np.diff(starts)[: block.number]))
    return Paused(partial(run_rule, settings, block, number, seeds))


def _resume(run: Paused | None, answer: Any, turn: int) -> Request:
    return run.resume(answer, turn) if run else Request(DONE, None)


def _stated(request: Request, columns: int) -> StatedSystem:
    return request.value[0] if request.value else StatedSystem.of_no_rows(columns)


def _reweighted(block: Block, request: Request) -> Block:
    weights = request.value and request.value[1]
    return block if weights is None else block.reweighted(weights)


def _decided(request: Request) -> Decided:
    nobody = Decided(np.zeros(0, int), np.zeros(0), np.zeros(0, bool))
    return request.value[0] if request.value else nobody
