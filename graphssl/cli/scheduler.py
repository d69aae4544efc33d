"""`graphssl classify --scheduler`. The result passes through this process one part at a time."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import graphssl
from graphssl._utils.errors import InputError
from graphssl.cli.loading import Job
from graphssl.cli.options import rules_of
from graphssl.files.writing import NETWORKS, whole, write_csv, writer
from graphssl.inference.labelling import Labelling

PATIENCE = 5  # seconds
ONE_MACHINE = "points weighting nodes directed features priors plot coarsening interpolation"


def classify_on_dask(a: Namespace) -> None:
    job, classify = Job(a), graphssl.distributed.classify
    refused = [f"--{name}" for name in ONE_MACHINE.split() if getattr(a, name)]
    refused += [a.output] * str(a.output).lower().endswith(NETWORKS)
    if refused:
        raise InputError(f"{refused[0]} works only on one machine, without --scheduler.")
    if not a.labels:
        raise InputError("--scheduler needs --labels FILE.")
    labels = graphssl.files.read_labels(a.labels, None, a.label_attr, job.others)
    labels = job.without_markers(labels, a.labels, everyone=False)  # the nodes are not yet known
    with _client(a.scheduler):
        frame = classify(
            a.graph,
            labels,
            rule=rules_of(a)[0],
            min_confidence=a.min_confidence,
            weight=job.weight,
            self_loops=a.self_loops,
            dialect=job.dialect,
            solver=a.solver,
            **job.options,
        )
        parts = _parts(frame, sorted(set(labels.values())))
        if a.output:
            with whole(a.output) as draft:
                writer(a.output)(parts, draft, None)
        else:
            write_csv(parts, sys.stdout.buffer)
    print(frame.report, file=sys.stderr)


def _client(address: str) -> Any:
    from distributed import Client

    try:
        return nullcontext() if address == "local" else Client(address, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None


def _parts(frame: Any, classes: list[Any]) -> Iterator[Labelling]:
    import pandas as pd

    for delayed in frame.partitions:
        rows, part = delayed.compute(), Labelling()
        part.nodes, part.classes = rows["node"].tolist(), classes
        part.columns = pd.Index(classes).get_indexer(rows["label"])
        part.confidence = rows["confidence"].to_numpy()
        yield part
