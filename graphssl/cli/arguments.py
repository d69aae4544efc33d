"""The commands, and what can be typed after each."""

import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

from graphssl.cli import flags
from graphssl.cli.defaults import CLASSIFY, EVALUATE, EXPLAIN, P_VALUES, RANK
from graphssl.cli.flags import DEFAULT

OPTIONS = """Any other --name VALUE goes to the plugin that has that option, as in --rule
consistency --alpha 0.95. `graphssl plugins` lists them."""


def parse(argv: list[str]) -> Namespace:
    top = ArgumentParser("graphssl", description="Label a graph's nodes from a few labelled ones.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, help: str) -> ArgumentParser:
        epilog = None if name == "plugins" else OPTIONS
        return commands.add_parser(
            name, help=help, description=help, epilog=epilog, allow_abbrev=False
        )

    _classify(command("classify", "Write each node's label and confidence."))
    _rank(command("rank", "Order the nodes by how like a few known ones they are."))
    _evaluate(command("evaluate", "Compare rules by hiding some of the labels."))
    _suggest(command("suggest", "List the nodes to label next, as a file to fill in."))
    _explain(command("explain", "List the labels that some nodes' classes rest on."))
    _cluster(command("cluster", "Divide a graph into clusters, with no labels."))
    command("plugins", "List every method, its options and its provider.")
    _check(command("check", "Property-test a plugin. It needs the extra 'testing'."))

    # Plugins' options are not known until the plugins are loaded, so take any as it comes.
    extra = []
    if argv and argv[0] in commands.choices and argv[0] != "plugins":
        parser = commands.choices[argv[0]]
        known = set(re.findall(r"--[\w-]+", parser.format_usage())) | {"--help", "--output"}
        typed = {word.split("=")[0] for word in argv if re.match(r"--\w", word)} - known
        for flag in typed:
            extra.append(f"+{flag[2:]}")
            parser.add_argument(flag, nargs="?", const="true", help=SUPPRESS, dest=extra[-1])
    arguments = top.parse_args(argv)
    arguments.options = {name[1:].replace("-", "_"): getattr(arguments, name) for name in extra}
    return arguments


def _classify(parser: ArgumentParser) -> None:
    add = _on_a_graph(
        parser,
        flags.labels,
        flags.classes,
        flags.features,
        flags.solver,
        flags.output,
        flags.carry,
        flags.plot,
    )
    add("--rule", metavar="NAME", help=f"by default, {CLASSIFY.default('rule')}")
    add(
        "--min-confidence",
        type=float,
        default=CLASSIFY.default("min_confidence"),
        metavar="P",
        help=f"leave less sure nodes unlabelled; {DEFAULT}",
    )
    add("--runner-up", action="store_true", help="add the second-best class and its probability")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, or on 'local' threads")


def _rank(parser: ArgumentParser) -> None:
    add = _on_a_graph(
        parser, flags.candidates, flags.features, flags.solver, flags.output, flags.carry
    )
    add("--positives", required=True, metavar="FILE", help="lists nodes of the kind to find")
    add("--negatives", metavar="FILE", help="lists nodes that are known not to be")
    add("--ignore-unknown", action="store_true", help="leave out listed nodes not in the graph")
    add("--top", type=int, metavar="N", help="write only so many")
    add(
        "--p-values",
        type=int,
        nargs="?",
        const=P_VALUES.default("trials"),
        metavar="TRIALS",
        help="against random positives of the same degrees; by default, %(const)s sets of them",
    )
    add("--rule", default=RANK.default("rule"), metavar="NAME", help=DEFAULT)


def _evaluate(parser: ArgumentParser) -> None:
    add = _on_a_graph(parser, flags.labels, flags.classes, flags.features, flags.solver, flags.plot)
    add(
        "--rule",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="by default, several built-in ones",
    )
    add("--folds", type=int, default=EVALUATE.default("folds"), metavar="N", help=DEFAULT)
    pictures = ["evaluation", "confusion", "coverage"]
    add("--plot-of", choices=pictures, default=pictures[0], help=f"what --plot draws; {DEFAULT}")


def _suggest(parser: ArgumentParser) -> None:
    add = _on_a_graph(
        parser, flags.labels, flags.candidates, flags.features, flags.output, flags.carry
    )
    add("count", type=int, metavar="COUNT", help="how many")
    add("--keep-labels", action="store_true", help="list the labels so far below them")


def _explain(parser: ArgumentParser) -> None:
    add = _on_a_graph(
        parser, flags.labels, flags.classes, flags.features, flags.solver, flags.output
    )
    add("explained", nargs="+", metavar="NODE", help="whose class to explain")
    add(
        "--count",
        type=int,
        default=EXPLAIN.default("count"),
        metavar="N",
        help=f"labels for each; {DEFAULT}",
    )
    add("--rule", metavar="NAME", help=f"by default, {CLASSIFY.default('rule')}")


def _cluster(parser: ArgumentParser) -> None:
    add = _on_a_graph(parser, flags.levels, flags.output, flags.carry, flags.plot)
    add("clusters", type=int, metavar="CLUSTERS", help="how many")


def _check(parser: ArgumentParser) -> None:
    parser.add_argument("name", help="a plugin's name")
    parser.add_argument("--kind", choices=["weighting", "rule", "coarsening", "interpolation"])
    parser.add_argument("--examples", type=int, metavar="N", help="for each property")
    parser.add_argument("--skip", action="append", default=[], metavar="PROPERTY")


def _on_a_graph(parser: ArgumentParser, *groups: Callable[[ArgumentParser], None]) -> Any:
    """Add the flags of the graph, of these groups and of tables, and return the way to add more."""
    absent = "labels", "label_attr", "features", "carry", "output", "plot"
    parser.set_defaults(**dict.fromkeys(absent))
    for add_group in flags.graph, *groups, flags.tables:
        add_group(parser)
    return parser.add_argument
