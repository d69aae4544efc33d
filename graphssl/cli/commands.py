"""One function a command. Results go to standard output, and all else to standard error."""

import inspect
import sys
from argparse import Namespace

import graphssl
from graphssl._utils.errors import InputError, listing
from graphssl._utils.options import check_count
from graphssl.cli.attributes import carried
from graphssl.cli.delivery import check_outputs, deliver
from graphssl.cli.loading import Job
from graphssl.cli.options import rules_of
from graphssl.cli.output import show
from graphssl.cli.questions import evaluate, explain, rank, suggest
from graphssl.cli.solving import class_options, scheme
from graphssl.cli.summary import summary
from graphssl.files.writing import output_of
from graphssl.plugin.registry import installed
lazy from graphssl.cli.scheduler import classify_on_dask

__all__ = ["check", "classify", "cluster", "evaluate", "explain", "plugins", "rank", "suggest"]


def classify(arguments: Namespace) -> None:
    check_outputs(arguments)
    if arguments.scheduler:
        return classify_on_dask(arguments)
    job, rule = Job(arguments), rules_of(arguments)[0]
    options = class_options(job)
    labels, columns = job.labels, carried(job)  # their faults are found before the work is done
    result = graphssl.classify(
        job.graph, labels, rule=rule, min_confidence=arguments.min_confidence, **options
    )
    output = output_of(result, arguments.runner_up)
    deliver(job, output, columns, lambda: graphssl.plot.result(result))
    print(summary(job, labels), result, sep="\n", file=sys.stderr)


def cluster(arguments: Namespace) -> None:
    check_outputs(arguments)
    job = Job(arguments)
    columns = carried(job)
    found = graphssl.cluster(job.graph, arguments.clusters, **scheme(arguments), **job.options)
    deliver(job, output_of(found), columns, lambda: graphssl.plot.result(found, job.graph))
    print(summary(job), found, sep="\n", file=sys.stderr)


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
