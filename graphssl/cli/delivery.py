"""Where a command's rows and pictures go."""

import os
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import graphssl
from graphssl._utils.errors import InputError, listing
from graphssl.cli.attributes import annotated
from graphssl.cli.loading import Job
from graphssl.cli.output import emit
from graphssl.files.writing import NETWORKS, Output, csv_blocks, whole, writer
from graphssl.graph.networks import is_network

PICTURES = ".png", ".svg", ".pdf"
INPUTS = "graph", "labels", "nodes", "features", "positives", "negatives", "candidates"


def check_outputs(arguments: Namespace, every_node: bool = True) -> None:
    """Before any work is done. Only a command with a row for `every_node` can write a graph."""
    output, picture = arguments.output, arguments.plot
    inputs = [path for name in INPUTS if (path := getattr(arguments, name, None))]
    for path in filter(None, (output, picture)):
        existing = filter(os.path.exists, inputs)
        if os.path.exists(path) and any(os.path.samefile(other, path) for other in existing):
            raise InputError(f"{path}: it is an input, and is not written over.")
        if os.path.isdir(path):
            raise InputError(f"{path}: it is a folder.")
        if not Path(os.path.realpath(path)).parent.is_dir():
            raise InputError(f"{path}: its folder does not exist.")
    if output:
        writer(output)
        if not every_node and output.lower().endswith(NETWORKS):
            raise InputError(f"{output}: {arguments.command} writes .csv, .jsonl or .parquet.")
    if picture:
        if Path(picture).suffix.lower() not in PICTURES:
            raise InputError(f"{picture}: a picture's name must end in one of {listing(PICTURES)}.")
        os.environ.setdefault("MPLBACKEND", "agg")
        _ = graphssl.plot  # which names its extra, if that is missing


def deliver(
    job: Job, output: Output, carried: dict[str, Any], draw: Callable[[], Any] | None = None
) -> None:
    """Write the rows, with the nodes' own columns beside them, and the picture of --plot."""
    a = job.arguments
    as_network = a.output and a.output.lower().endswith(NETWORKS)
    for name, cells in carried.items():
        while name in ("node", *output.columns):
            name = f"given_{name}"
        if not (as_network and (a.nodes or is_network(job.network))):  # which has them already
            output.columns[name] = cells
    with ExitStack() as drafts:  # so that if one fails, no file is written
        if a.plot and draw:
            draw().figure.savefig(drafts.enter_context(whole(a.plot)), dpi=150)
        if a.output:
            G = annotated(job) if as_network else None
            writer(a.output)([output], drafts.enter_context(whole(a.output)), G)
    if not a.output:
        emit(csv_blocks([output]))
