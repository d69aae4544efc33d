"""What can be typed."""

import re
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from graphssl.cli.defaults import CLASSIFY, EVALUATE, FROM_POINTS, READ_GRAPH

FORMATS = """An edge list or an adjacency matrix (CSV, TSV, plain text, Parquet or .xlsx), or
.graphml, .gml, .gexf, .net, .json, .sif, .adjlist, .mtx, .npy or .npz."""
OPTIONS = """Any other --name VALUE goes to the plugin that has that option, as in --rule
consistency --alpha 0.95. `graphssl plugins` lists them."""
DEFAULT = "by default, %(default)s"  # argparse fills it in
SWITCH = dict.fromkeys(("true", "yes", "on", "1"), True)
SWITCH |= dict.fromkeys(("false", "no", "off", "0"), False)


def parse(argv: list[str]) -> Namespace:
    top = ArgumentParser("graphssl", description="Label a graph's nodes from a few labelled ones.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, help: str) -> ArgumentParser:
        epilog = None if name == "plugins" else OPTIONS
        return commands.add_parser(
            name, help=help, description=help, epilog=epilog, allow_abbrev=False
        )

    classify = command("classify", "Write each node's label and confidence.")
    evaluate = command("evaluate", "Compare rules by hiding some of the labels.")
    suggest = command("suggest", "List the nodes to label next, the most useful first.")
    cluster = command("cluster", "Divide a graph into clusters, with no labels.")
    command("plugins", "List every method, its options and its provider.")
    check = command("check", "Property-test a plugin. It needs the extra 'testing'.")
    check.add_argument("name", help="a plugin's name")
    check.add_argument("--kind", choices=["weighting", "rule", "coarsening", "interpolation"])
    check.add_argument("--examples", type=int, metavar="N", help="for each property")
    check.add_argument("--skip", action="append", default=[], metavar="PROPERTY")

    for parser in classify, evaluate, suggest, cluster:
        parser.set_defaults(labels=None, label_attr=None, features=None, carry=None)
        _graph(parser)
    for parser in classify, evaluate, suggest:
        _labels(parser, solving=parser is not suggest)
    suggest.add_argument("count", type=int, metavar="COUNT", help="how many")
    classify.add_argument("--rule", metavar="NAME", help=f"by default, {CLASSIFY.default('rule')}")
    classify.add_argument(
        "--min-confidence",
        type=float,
        default=CLASSIFY.default("min_confidence"),
        metavar="P",
        help=f"leave less sure nodes unlabelled; {DEFAULT}",
    )
    classify.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, or on 'local' threads"
    )
    evaluate.add_argument(
        "--rule",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="by default, several built-in ones",
    )
    evaluate.add_argument(
        "--folds", type=int, default=EVALUATE.default("folds"), metavar="N", help=DEFAULT
    )
    cluster.add_argument("clusters", type=int, metavar="CLUSTERS", help="how many")
    for parser in classify, cluster:
        parser.add_argument(
            "-o",
            "--output",
            metavar="FILE",
            help=".csv, .jsonl, .parquet, .graphml or .gexf; by default, CSV to standard output",
        )
        parser.add_argument(
            "--carry",
            nargs="*",
            metavar="COLUMN",
            help="add these columns or attributes of the nodes to the output, or all of them",
        )
    classify.add_argument(
        "--runner-up", action="store_true", help="add the second-best class and its probability"
    )
    for parser in classify, evaluate, cluster:
        parser.add_argument(
            "--plot",
            metavar="FILE",
            help="draw it to a .png, .svg or .pdf; it needs the extra 'plot'",
        )
        parser.add_argument(
            "--coarsening", metavar="NAME", help="for clusters, or --solver multilevel"
        )
        parser.add_argument("--interpolation", metavar="NAME")
    for parser in classify, evaluate, suggest, cluster:
        _tables(parser)

    # Plugins' options are not known until the plugins are loaded, so take any as it comes.
    extra = []
    if argv and argv[0] in commands.choices and argv[0] != "plugins":
        parser = commands.choices[argv[0]]
        known = set(re.findall(r"--[\w-]+", parser.format_usage())) | {"--help", "--output"}
        flags = {word.split("=")[0] for word in argv if re.match(r"--\w", word)} - known
        for flag in flags:
            extra.append(f"+{flag[2:]}")
            parser.add_argument(flag, nargs="?", const="true", help=SUPPRESS, dest=extra[-1])
    arguments = top.parse_args(argv)
    arguments.options = {name[1:].replace("-", "_"): getattr(arguments, name) for name in extra}
    return arguments


def _graph(parser: ArgumentParser) -> None:
    parser.add_argument("graph", metavar="GRAPH", help=FORMATS)
    add = parser.add_argument_group("the graph").add_argument
    add("--points", action="store_true", help="GRAPH is a table of features, one row a point")
    add(
        "--k",
        type=value,
        default=SUPPRESS,
        help="with --points: neighbours of each, or none for all",
    )
    add("--radius", type=float, metavar="R", help="with --points: join those within this distance")
    add(
        "--metric",
        choices=["euclidean", "cosine"],
        default=FROM_POINTS.default("metric"),
        help=DEFAULT,
    )
    weighting = FROM_POINTS.default("weighting")
    add(
        "--weighting",
        metavar="NAME",
        help=f"a plugin that weights the edges; by default, for points, {weighting}",
    )
    add(
        "--weight",
        default=READ_GRAPH.default("weight"),
        metavar="NAME",
        help=f"the column or attribute of weights, or none; {DEFAULT}",
    )
    add(
        "--nodes",
        metavar="FILE",
        help="a table of all the nodes and their attributes, as from Gephi",
    )
    add("--node-column", metavar="NAME", help="the column or attribute that names the nodes")
    add("--source", metavar="NAME", help="with --target, the columns of an edge's ends")
    add("--target", metavar="NAME")
    add("--bipartite", action=BooleanOptionalAction, help="whether those hold two kinds of node")
    add("--edge-type", metavar="NAME", help="the column or attribute of the edges' types")
    add("--type-weights", nargs="+", metavar="TYPE=WEIGHT", help="a factor for each type")
    add("--directed", action=BooleanOptionalAction, help="of an edge list; only some rules mind")
    add("--self-loops", action="store_true", help="keep them")


def _labels(parser: ArgumentParser, solving: bool) -> None:
    add = parser.add_argument_group("the labels").add_argument
    add("--labels", metavar="FILE", help="a table of node and label")
    add("--label-attr", metavar="NAME", help="the node attribute or column that holds them")
    add(
        "--unlabeled",
        action="append",
        default=[],
        metavar="TEXT",
        help="a label that means none, such as -1 or NA; with no text, those are classes",
    )
    add("--ignore-unknown", action="store_true", help="leave out labels of nodes not in the graph")
    add("--ignore-conflicts", action="store_true", help="and those of nodes whose rows disagree")
    if not solving:
        return
    add("--features", metavar="FILE", help="a table, an attribute, or columns as in title,year")
    add("--priors", nargs="+", metavar="CLASS=SHARE", help="the classes' known shares")
    add(
        "--solver",
        default=CLASSIFY.default("solver"),
        choices=["auto", "direct", "iterative", "multilevel", "gpu"],
        help=DEFAULT,
    )


def _tables(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "tables", "Needed only if a message asks for them."
    ).add_argument
    add("--delimiter", metavar="CHAR", type=lambda text: "\t" if text in ("tab", r"\t") else text)
    add("--header", action=BooleanOptionalAction, help="whether GRAPH's first row is one")
    add("--decimal", choices=[".", ","], metavar="CHAR")
    add("--title-lines", type=int, metavar="N", help="how many lines lie above GRAPH's table")
    add("--other-title-lines", type=int, metavar="N", help="the same, for the other files")
    add("--comments", action=BooleanOptionalAction, help="whether # and %% always start one")
    add("--names", choices=["exact", "merged"], help="whether 7 and 7.0 are two nodes or one")
    add("--text-column", action="append", default=[], metavar="NAME", help="of features")
    add("--encoding", metavar="NAME")
    add("--other-encoding", metavar="NAME", help="of the files beside GRAPH, if it differs")


def value(text: str) -> Any:
    """A number, a switch or none, and otherwise the text itself."""
    for read in int, float, (SWITCH | {"none": None}).__getitem__:
        try:
            return read(text.lower())
        except (ValueError, KeyError):
            continue
    return text
