"""One function a command. Results go to standard output, and all else to standard error."""

import inspect
import os
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import graphssl
from graphssl._utils.errors import InputError, listing
from graphssl._utils.options import check_count
from graphssl.cli.attributes import annotated, carried
from graphssl.cli.defaults import CLASSIFY
from graphssl.cli.loading import Job
from graphssl.cli.options import has_levels, rules_of
from graphssl.cli.output import emit, show
from graphssl.cli.summary import summary
from graphssl.files.writing import NETWORKS, Output, csv_blocks, output_of, whole, writer
from graphssl.graph.networks import is_network
from graphssl.inference.labelling import Labelling
from graphssl.plugin.registry import installed, resolve

PICTURES = ".png", ".svg", ".pdf"


def classify(arguments: Namespace) -> None:
    _check_outputs(arguments)
    if arguments.scheduler:
        from graphssl.cli.scheduler import classify_on_dask

        return classify_on_dask(arguments)
    job, rule = Job(arguments), rules_of(arguments)[0]
    options = _options(job, [rule])
    labels, columns = job.labels, carried(job)  # their faults are found before the work is done
    result = graphssl.classify(
        job.graph, labels, rule=rule, min_confidence=arguments.min_confidence, **options
    )
    _deliver(job, result, labels, columns, lambda: graphssl.plot.result(result))


def evaluate(arguments: Namespace) -> None:
    _check_outputs(arguments)
    job = Job(arguments)
    options = _options(job, rules_of(arguments))
    labels = job.labels
    table = graphssl.evaluate(job.graph, labels, arguments.rule, folds=arguments.folds, **options)
    if arguments.plot:
        with whole(arguments.plot) as draft:
            graphssl.plot.evaluation(table).figure.savefig(draft)
    print(summary(job, labels), file=sys.stderr)
    show(table)


def suggest(arguments: Namespace) -> None:
    job = Job(arguments)
    if job.options:
        raise InputError(f"suggest has no option {listing(job.options)}.")
    graph, labels = job.graph, None
    try:
        labels = job.labels
    except InputError as error:
        if arguments.labels or arguments.label_attr:
            raise
        print(f"graphssl: starting from no labels. {error}", file=sys.stderr)
    nodes = graphssl.suggest(graph, labels, arguments.count, unlabeled=None)
    emit(csv_blocks([Output(nodes, {}, str)]))
    print(summary(job, labels), file=sys.stderr)


def cluster(arguments: Namespace) -> None:
    _check_outputs(arguments)
    job = Job(arguments)
    columns = carried(job)
    found = graphssl.cluster(job.graph, arguments.clusters, **_scheme(arguments), **job.options)
    _deliver(job, found, None, columns, lambda: graphssl.plot.result(found, job.graph))


def plugins(arguments: Namespace) -> None:
    found = sorted(installed().plugins, key=lambda plugin: (plugin.kind, plugin.name))
    for kind in dict.fromkeys(plugin.kind for plugin in found):
        show(kind)
        for plugin in (plugin for plugin in found if plugin.kind == kind):
            about = (inspect.getdoc(plugin.function) or "").partition("\n")[0]
            show(f"  {plugin.name}({plugin.signature})  from {plugin.provider}\n      {about}")


def check(arguments: Namespace) -> int:
    name, kind = arguments.name, "propagation" if arguments.kind == "rule" else arguments.kind
    options = {"skip": arguments.skip} | arguments.options
    if arguments.examples is not None:
        check_count("--examples", arguments.examples, 1)
        options["examples"] = arguments.examples
    found = [p for p in installed().plugins if p.name == name and kind in (None, p.kind)]
    if not found:
        names = {p.name for p in installed().plugins if kind in (None, p.kind)}
        message = f"There is no plugin {name!r}. The choices are: {listing(names)}."
        raise InputError(" ".join([message, *installed().failures]))
    failed = 0
    for plugin in found:
        try:
            graphssl.testing.check(plugin.kind, name, **options)
            skipped = f", apart from the skipped {listing(arguments.skip)}" * bool(arguments.skip)
            show(f"The {plugin.kind} plugin {name!r} has all its properties{skipped}.")
        except AssertionError as failure:
            show(failure)
            failed = 1
    return failed


def _scheme(arguments: Namespace) -> dict[str, Any]:
    names = "coarsening", "interpolation"
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name)}


def _options(job: Job, rules: list[str]) -> dict[str, Any]:
    """What `classify` and `evaluate` have in common. Misspelt options fail at once."""
    a, options = job.arguments, job.options
    plugins = [resolve("propagation", rule) for rule in rules]
    solver = a.solver
    if has_levels(a):
        if solver not in (CLASSIFY.default("solver"), "multilevel"):
            raise InputError("--coarsening and --interpolation are for --solver multilevel.")
        rest = [name for name in options if not plugins[0].takes(name)]
        solver = graphssl.Multilevel(**_scheme(a), **{name: options.pop(name) for name in rest})
    for plugin in plugins:
        plugin.options(
            options | ({"features": None} if a.features and plugin.takes("features") else {})
        )
    if a.features and not (job.weighting and not a.points and not plugins[0].takes("features")):
        options = options | {"features": job.features}
    return options | {"solver": solver, "priors": job.priors, "unlabeled": None}


def _check_outputs(arguments: Namespace) -> None:
    """Before any work is done."""
    output, picture = getattr(arguments, "output", None), arguments.plot
    inputs = [getattr(arguments, name, None) for name in ("graph", "labels", "nodes", "features")]
    for path in filter(None, (output, picture)):
        if os.path.exists(path) and any(
            i and os.path.exists(i) and os.path.samefile(i, path) for i in inputs
        ):
            raise InputError(f"{path}: it is an input, and is not written over.")
        if os.path.isdir(path):
            raise InputError(f"{path}: it is a folder.")
        if not Path(os.path.realpath(path)).parent.is_dir():
            raise InputError(f"{path}: its folder does not exist.")
    if output:
        writer(output)
    if picture:
        if Path(picture).suffix.lower() not in PICTURES:
            raise InputError(f"{picture}: a picture's name must end in one of {listing(PICTURES)}.")
        os.environ.setdefault("MPLBACKEND", "agg")
        _ = graphssl.plot  # which names its extra, if that is missing


def _deliver(
    job: Job, found: Labelling, labels: Any, columns: dict[str, Any], draw: Callable[[], Any]
) -> None:
    a = job.arguments
    output = output_of(found, getattr(a, "runner_up", False))
    as_network = a.output and a.output.lower().endswith(NETWORKS)
    for name, cells in columns.items():
        while name in ("node", *output.columns):
            name = f"given_{name}"
        if not (as_network and (a.nodes or is_network(job.network))):  # which has them already
            output.columns[name] = cells
    with ExitStack() as drafts:  # so that if one fails, no file is written
        if a.plot:
            draw().figure.savefig(drafts.enter_context(whole(a.plot)), dpi=150)
        if a.output:
            G = annotated(job) if as_network else None
            writer(a.output)([output], drafts.enter_context(whole(a.output)), G)
    if not a.output:
        emit(csv_blocks([output]))
    print(summary(job, labels), found, sep="\n", file=sys.stderr)
