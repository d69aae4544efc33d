"""`graphssl classify --scheduler`. The result passes through this process one part at a time."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

lazy from distributed import Client

import graphssl
from graphssl._utils.errors import InputError
from graphssl.cli.loading import Job
from graphssl.cli.options import rules_of
from graphssl.cli.output import emit
from graphssl.cli.summary import account
from graphssl.files.writing import NETWORKS, Output, csv_blocks, whole, writer

PATIENCE = 5  # seconds
ONE_MACHINE = "points weighting nodes directed features priors plot coarsening interpolation"
ONE_MACHINE += " bipartite edge_type runner_up label_weights"


def classify_on_dask(a: Namespace) -> None:
    job, classify = Job(a), graphssl.distributed.classify
    refused = [f"--{name.replace('_', '-')}" for name in ONE_MACHINE.split() if getattr(a, name)]
    refused += ["--carry"] * (a.carry is not None)
    refused += [a.output] * str(a.output).lower().endswith(NETWORKS)
    if refused:
        raise InputError(f"{refused[0]} works only on one machine, without --scheduler.")
    if not a.labels:
        raise InputError("--scheduler needs --labels FILE.")
    labels = job.table(a.labels).labels(None, a.label_attr, a.unlabeled, False, a.ignore_conflicts)
    with _client(a.scheduler):
        frame = classify(
            job.source,
            labels,
            rule=rules_of(a)[0],
            min_confidence=a.min_confidence,
            weight=job.weight,
            self_loops=a.self_loops,
            source=a.source,
            target=a.target,
            bipartite=a.bipartite,
            unlabeled=None,
            unknown="ignore" if a.ignore_unknown else "error",
            solver=a.solver,
            **job.options,
        )
        parts = _parts(frame)
        if a.output:
            with whole(a.output) as draft:
                writer(a.output)(parts, draft, None)
        else:
            emit(csv_blocks(parts))
    print(account(job, labels), frame.report, sep="\n", file=sys.stderr)


def _client(address: str) -> Any:
    try:
        return nullcontext() if address == "local" else Client(address, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None


def _parts(frame: Any) -> Iterator[Output]:
    for delayed in frame.partitions:
        rows = delayed.compute()
        labels = rows["label"].to_numpy(object, na_value=None).tolist()
        columns = {"label": labels, "confidence": rows["confidence"].tolist()}
        yield Output(rows["node"].tolist(), columns, str)
