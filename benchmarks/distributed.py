"""Dask, on a LocalCluster on loopback."""

import re
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse

import graphssl
from benchmarks.measure import duration, resident, table
from graphssl._utils.progress import Progress

RULES = "auto", "centred"
PART = 2_000_000  # edges a file


@contextmanager
def on_disk(n, classes):
    """Parquet files of 10 n random edges, 70% of them inside a class, and 1% of the labels."""
    with tempfile.TemporaryDirectory() as folder:
        rng = np.random.default_rng(5)
        for part in range(10 * n // PART):
            source, target = rng.integers(n, size=(2, PART))
            target += (rng.random(PART) < 0.7) * (source % classes - target % classes)
            pd.DataFrame({"source": source, "target": target}).to_parquet(
                Path(folder, f"{part}.parquet")
            )
        yield folder, {node: node % classes for node in range(n // 100)}


@contextmanager
def client(workers, **options):
    from distributed import Client

    with Client(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=40,
        **options,
    ) as found:
        yield found


def solve_seconds(report):
    return float(re.search(r"([\d.]+) s\)", report.solver)[1])


def solve():
    header = "Rule", "Labelling on Dask", "In memory", "Ratio", "On Dask, from Parquet to labels"
    with on_disk(2_000_000, 10) as (folder, labels):
        return table(header, [_beside_one_machine(folder, labels, rule) for rule in RULES])


def _beside_one_machine(folder, labels, rule):
    with client(2):
        classify = graphssl.distributed.classify
        reports = [classify(folder, labels, rule=rule).report for _ in range(2)]
    ends = pd.read_parquet(folder).to_numpy(np.int32).T
    W = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)))
    W = W + W.T
    # A graph that was used before has its components and its chances ready, and Dask's has not.
    graphs = (graphssl.from_matrix(W) for _ in range(2))
    theirs = min(graphssl.classify(graph, labels, rule=rule).report.seconds for graph in graphs)
    ours, whole = min(map(solve_seconds, reports)), min(report.seconds for report in reports)
    return f"`{rule}`", duration(ours), duration(theirs), f"{ours / theirs:.1f}x", duration(whole)


def traffic():
    return table(("Workers", "Bytes moved a step", "Over (workers - 1) x scores"), _traffic())


def _traffic():
    with on_disk(400_000, 10) as (folder, labels):
        for workers in 2, 3, 4, 6:
            with client(workers) as found:
                totals = []

                def count(self, totals=totals, found=found, **status):
                    moved = found.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
                    totals.append(sum(moved.values()))

                with patch.object(Progress, "advance", count):
                    graphssl.distributed.classify(folder, labels, rule="centred")
            step = np.median(np.diff(totals))
            yield workers, f"{step / 1e6:.0f} MB", f"{step / (workers - 1) / (80 * 400_000):.2f}"


def large():
    n, limit = 10_000_000, 2e9
    with on_disk(n, 2) as (folder, labels), client(4, memory_limit=limit) as found:
        started = time.perf_counter()
        frame = graphssl.distributed.classify(folder, labels, rule="centred")
        right = (frame["label"] == frame["node"] % 2).sum().compute() / len(frame)
        seconds, peak = time.perf_counter() - started, max(found.run(resident, "VmHWM").values())
    header = (
        "Matrix",
        "Each of 4 workers' limit",
        "Largest peak",
        "Time",
        "Of which solving",
        "Accuracy",
    )
    sizes = (f"{size / 1e9:.1f} GB" for size in (12 * 20 * n + 4 * n, limit, peak))
    return table(
        header, [(*sizes, duration(seconds), duration(solve_seconds(frame.report)), f"{right:.1%}")]
    )
