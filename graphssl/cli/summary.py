"""What the command says of how it read its files."""

from collections import Counter
from typing import Any

from graphssl.cli.loading import Job
from graphssl.files.matrices import MARKET
from graphssl.inference.report import by_kind

MOST_CLASSES = 12


def summary(job: Job, labels: dict[Any, Any] | None = None) -> str:
    """The graph's size, a line for each file, and the labels in each class."""
    graph = job.graph
    loops = int((graph.weights.diagonal() > 0).sum()) if job.arguments.self_loops else 0
    edges = graph.weights.nnz if graph.directed else (graph.weights.nnz + loops) // 2
    numbering = ", numbered from 1," * (job.source.suffix in MARKET)
    job.source.notes.insert(0, f"{len(graph):,} nodes{numbering} and {edges:,} edges")
    encoding = graph.fitted and graph.fitted.encoding
    if encoding and job.arguments.command != "classify":  # whose report says so
        job.source.note(f"taken as {by_kind(encoding.descriptions)}")
    return account(job, labels)


def account(job: Job, labels: dict[Any, Any] | None) -> str:
    """The same without the graph's size, which on Dask only the workers know."""
    notes = {path: "; ".join(filter(None, source.notes)) for path, source in job.sources.items()}
    lines = [f"{path}: {facts}" for path, facts in notes.items() if facts]
    if labels:
        counts = Counter(labels.values()).most_common()
        shown = [f"{count:,} of {label!r}" for label, count in counts[:MOST_CLASSES]]
        if len(counts) > MOST_CLASSES:
            shown.append(f"and {len(counts) - MOST_CLASSES:,} more classes")
        lines.append(f"{len(labels):,} labels: {', '.join(shown)}")
    return "\n".join(lines)
