"""The groups of flags that several commands share."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from typing import Any

from graphssl.cli.defaults import CLASSIFY, FROM_POINTS, READ_GRAPH

FORMATS = """An edge list or an adjacency matrix (CSV, TSV, plain text, Parquet or .xlsx), or
.graphml, .gml, .gexf, .net, .json, .sif, .adjlist, .mtx, .npy or .npz."""
DEFAULT = "by default, %(default)s"  # argparse fills it in
SWITCH = dict.fromkeys(("true", "yes", "on", "1"), True)
SWITCH |= dict.fromkeys(("false", "no", "off", "0"), False)


def graph(parser: ArgumentParser) -> None:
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


def labels(parser: ArgumentParser) -> None:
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


def classes(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--label-weights", metavar="NAME", help="the labels' column of how sure each is")
    add("--priors", nargs="+", metavar="CLASS=SHARE", help="the classes' known shares")


def features(parser: ArgumentParser) -> None:
    about = "a table, an attribute, or columns as in title,year"
    parser.add_argument("--features", metavar="FILE", help=about)


def candidates(parser: ArgumentParser) -> None:
    parser.add_argument("--candidates", metavar="FILE", help="lists the nodes to choose among")


def solver(parser: ArgumentParser) -> None:
    choices = ["auto", "direct", "iterative", "multilevel", "gpu"]
    parser.add_argument(
        "--solver", default=CLASSIFY.default("solver"), choices=choices, help=DEFAULT
    )
    levels(parser)


def levels(parser: ArgumentParser) -> None:
    parser.add_argument("--coarsening", metavar="NAME", help="for clusters, or --solver multilevel")
    parser.add_argument("--interpolation", metavar="NAME")


def output(parser: ArgumentParser) -> None:
    about = ".csv, .jsonl, .parquet or, for classes, .graphml or .gexf; by default, CSV is printed"
    parser.add_argument("-o", "--output", metavar="FILE", help=about)


def carry(parser: ArgumentParser) -> None:
    about = "add these columns or attributes of the nodes to the output, or all of them"
    parser.add_argument("--carry", nargs="*", metavar="COLUMN", help=about)


def plot(parser: ArgumentParser) -> None:
    about = "draw it to a .png, .svg or .pdf; it needs the extra 'plot'"
    parser.add_argument("--plot", metavar="FILE", help=about)


def tables(parser: ArgumentParser) -> None:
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
        except ValueError, KeyError:
            continue
    return text
