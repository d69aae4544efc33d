"""The commands that judge labels and results, or find more nodes of one kind."""

import sys
from argparse import Namespace
from typing import Any

import numpy as np

import graphssl
from graphssl._utils.errors import InputError, listing
from graphssl._utils.options import check_count
from graphssl.cli.attributes import carried
from graphssl.cli.delivery import check_outputs, deliver
from graphssl.cli.loading import Job
from graphssl.cli.options import rules_of
from graphssl.cli.output import show
from graphssl.cli.solving import class_options, listed, rule_options
from graphssl.cli.summary import summary
from graphssl.files.names import find_nodes
from graphssl.files.writing import Output, whole
from graphssl.labels.nodes import rows_of


def rank(arguments: Namespace) -> None:
    check_outputs(arguments, every_node=False)
    check_count("--top", arguments.top or 1, 1)
    job = Job(arguments)
    options = rule_options(job)
    positives, negatives = listed(job, arguments.positives), listed(job, arguments.negatives)
    features = job.features if arguments.features else None
    candidates, columns = listed(job, arguments.candidates), carried(job)
    ranking = graphssl.rank(
        job.graph, positives, negatives, features, candidates, rule=arguments.rule, **options
    )

    rows = ranking.order[: arguments.top]
    found = {"rank": 1 + np.arange(len(rows)), "score": ranking.scores[rows]}
    if arguments.p_values is not None:
        found["p_value"] = ranking.p_values(arguments.p_values)[rows]
    found["reached"] = ranking.reached[rows]
    _deliver_rows(job, rows.tolist(), {name: v.tolist() for name, v in found.items()}, columns)
    print(summary(job), ranking, sep="\n", file=sys.stderr)


def evaluate(arguments: Namespace) -> None:
    check_outputs(arguments)
    job = Job(arguments)
    options = class_options(job)
    labels = job.labels
    table = graphssl.evaluate(job.graph, labels, arguments.rule, folds=arguments.folds, **options)
    if arguments.plot:
        with whole(arguments.plot) as draft:
            getattr(graphssl.plot, arguments.plot_of)(table).figure.savefig(draft)
    print(summary(job, labels), file=sys.stderr)
    show(table)
    if isinstance(table, graphssl.Evaluation):
        show(f"\nBy class, under {table.best}. {table[table.best]}")


def suggest(arguments: Namespace) -> None:
    check_outputs(arguments, every_node=False)
    job = Job(arguments)
    if job.options:
        raise InputError(f"suggest has no option {listing(job.options)}.")
    graph, labels = job.graph, {}
    try:
        labels = job.labels
    except InputError as error:
        if arguments.labels or arguments.label_attr:
            raise
        print(f"graphssl: starting from no labels. {error}", file=sys.stderr)
    features = job.features if arguments.features else None
    candidates, columns = listed(job, arguments.candidates), carried(job)
    nodes = graphssl.suggest(
        graph, labels, arguments.count, features=features, candidates=candidates, unlabeled=None
    )
    if arguments.keep_labels:
        nodes += labels
    cells = [str(labels[node]) if node in labels else None for node in nodes]
    rows = rows_of(nodes, graph.nodes, "suggested").tolist()
    _deliver_rows(job, rows, {"label": cells}, columns)
    print(summary(job, labels), file=sys.stderr)


def explain(arguments: Namespace) -> None:
    check_outputs(arguments, every_node=False)
    job = Job(arguments)
    options, labels, graph = class_options(job), job.labels, job.graph
    nodes = find_nodes(arguments.explained, graph.nodes)
    if None in nodes:
        raise InputError(
            f"The node {arguments.explained[nodes.index(None)]!r} is not in the graph."
        )
    result = graphssl.classify(graph, labels, rule=rules_of(arguments)[0], **options)

    explained = rows_of(nodes, graph.nodes, "explained").tolist()
    entries = [
        (row, cells) for row in explained for cells in _entries(result, row, arguments.count)
    ]
    columns = {name: [cells[name] for _, cells in entries] for name in entries[0][1]}
    _deliver_rows(job, [row for row, _ in entries], columns, {})
    print(summary(job, labels), file=sys.stderr)


def _entries(result: graphssl.Result, row: int, count: int) -> list[dict[str, Any]]:
    """A row for each label that a node rests on. An unreached node has one, of empty cells."""
    node = result.nodes[row]
    found = result.explain(node, count)
    own = {
        "label": None if result.columns[row] < 0 else str(result.classes[result.columns[row]]),
        "confidence": float(result.confidence[row]),
        "features": found.features,
    }
    names = "source", "source_label", "share", "class_total", "path"
    sources: list[tuple[Any, ...]] = [
        (str(source), str(label), share, found.totals[label], _written(found.paths[source]))
        for source, label, share in found
    ]
    return [
        own | dict(zip(names, cells, strict=True)) for cells in sources or [(None,) * len(names)]
    ]


def _written(path: list[Any] | None) -> str | None:
    return None if path is None else " > ".join(map(str, path))


def _deliver_rows(
    job: Job, rows: list[int], columns: dict[str, list[Any]], of_all_nodes: dict[str, list[Any]]
) -> None:
    nodes = job.graph.nodes
    own = {name: [cells[row] for row in rows] for name, cells in of_all_nodes.items()}
    deliver(job, Output([nodes[row] for row in rows], columns, str), own)
