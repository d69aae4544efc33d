"""`classify` on Dask."""

import re
import time
from collections.abc import Hashable
from contextlib import suppress
from itertools import compress
from typing import Any

import dask
import numpy as np

from graphssl._utils.errors import InputError
from graphssl._utils.options import check_flag, check_share
from graphssl._utils.progress import Progress
from graphssl._utils.scalars import python_values
from graphssl.distributed.blocks import Blocks
from graphssl.distributed.cluster import Cluster
from graphssl.distributed.edges import read_parts
from graphssl.distributed.graph import BandedGraph
from graphssl.distributed.in_bands import run_in_bands
from graphssl.distributed.results import result_frame
from graphssl.distributed.row_by_row import run_row_by_row, try_on_two_rows
from graphssl.files.edge_columns import Asked
from graphssl.files.names import checked_names, find_nodes, identity, other_spellings
from graphssl.files.source import Dialect, Source
from graphssl.inference.labelling import warn_unreached
from graphssl.inference.settings import Rule, RuleSettings
from graphssl.labels.reading import check_minus_one, read_labels
from graphssl.labels.values import Unset, warn_if_all_labelled
from graphssl.plugin.declarations import Direction
from graphssl.plugin.registry import resolve
from graphssl.solvers.log import Log

ONE_MACHINE = "features", "priors", "solver"


def classify(
    edges: Any,
    labels: Any,
    *,
    rule: Rule = "auto",
    min_confidence: float = 0.0,
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    source: str | None = None,
    target: str | None = None,
    bipartite: bool | None = None,
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
    dialect: Dialect | None = None,
    **options: Any,
) -> Any:
    """As `graphssl.classify`, on the current Client or else on Dask's local scheduler.

    Args:
        edges: A Dask DataFrame with source, target and perhaps weight, or a Parquet or CSV path.
        labels: A mapping or a pandas Series from node to class.
        rule: The default, or another that is declared `in_bands` or `row_by_row`.
        source: With `target`, the columns of the ends.
        bipartite: False says that a file's two columns hold one kind of node. True is refused.
        dialect: Of a CSV file.

    Returns:
        A Dask DataFrame of node, label and confidence, held by the workers, with a `report`.
    """
    started = time.perf_counter()
    settings = _checked_rule(rule, options)
    in_bands = settings.plugin.declared("in_bands", False)
    check_flag("self_loops", self_loops)
    check_share("min_confidence", min_confidence)
    if not hasattr(labels, "items") or dask.is_dask_collection(labels):
        raise InputError("labels must be a mapping or a pandas Series from node to class.")
    keys = list(dict.fromkeys(python_values(labels.keys())))
    marker = None if unlabeled is Unset.UNSET else unlabeled  # the keys are not all the nodes
    known = read_labels(labels, keys, None, marker, unknown)
    if not in_bands:
        try_on_two_rows(settings, known)

    cluster = Cluster()
    asked = Asked(source, target, None if weight is None else str(weight), None, bipartite)
    parts = read_parts(edges, asked, dialect)
    blocks = Blocks(cluster, parts, self_loops)
    labelled = [keys[k] for k in known.rows]
    row_of = _rows_in_file(blocks, labelled, parts.file) if parts.file else _rows(blocks, labelled)
    known = read_labels(labels, list(row_of), None, marker, unknown)  # of the nodes that are there
    check_minus_one(known, blocks.starts[-1], unlabeled)
    warn_if_all_labelled(len(known.rows), blocks.starts[-1], unlabeled)
    known = known._replace(rows=np.array(list(row_of.values()))[known.rows])
    cluster.collect(type, blocks.bands)  # reading ends when the bands are built
    solving = time.perf_counter()
    graph = BandedGraph(blocks, known.rows)
    with Progress("solving") as progress:
        log = Log(progress)
        decided, report = (run_in_bands if in_bands else run_row_by_row)(
            settings, graph, known, log
        )
    frame = result_frame(blocks, decided, known.classes, min_confidence)

    ended = time.perf_counter()
    report.solver = " + ".join(log.methods) or "Dask"
    report.solver += f" ({blocks.count} blocks, {ended - solving:.3f} s)"
    report.iterations += progress.steps
    report.seconds, report.ignored = ended - started, known.ignored
    frame.report = report
    warn_unreached(graph.reached, "are not reached by any label")
    return frame


def _checked_rule(rule: Rule, options: dict[str, Any]) -> RuleSettings:
    plugin = resolve("propagation", rule)
    for name in ONE_MACHINE:
        if str(options.pop(name, None)) not in ("None", "auto"):
            raise InputError(f"{name}= works only on one machine, in graphssl.classify.")
    if plugin.direction is not Direction.BOTH:
        raise InputError(f"Dask serves symmetric rules, and {plugin.name!r} follows edges one way.")
    if not (plugin.declared("row_by_row", False) or plugin.declared("in_bands", False)):
        raise InputError(
            f"Dask does not offer the rule {plugin.name!r}, which has not declared that it works "
            "row by row. Of the built-in rules, auto, centred, commute, consistency, harmonic, "
            "laplacian and poisson run here. If a rule of your own solves once, and takes no sum, "
            "mean or maximum over the nodes, decorate it with @graphssl.row_by_row, and check it "
            "with graphssl.testing.check_rule."
        )
    return RuleSettings(plugin, plugin.options(options), "auto")


def _rows_in_file(blocks: Blocks, keys: list[Any], file: Source) -> dict[Any, int]:
    """The row of each key that is a node, by the rule for names in files."""
    file.note(f"{blocks.starts[-1]:,} nodes, from {blocks.edges:,} rows")
    names: list[Any] = list(map(identity, keys))
    if blocks.kind is object:
        # Two spellings of a name may have come in different parts.
        bands = blocks.cluster.collect(other_spellings, blocks.names)
        spellings = [name for band in bands for pair in band.items() for name in pair]
        wanted = list(dict.fromkeys([*spellings, *map(str, keys), *names]))
        present = list(compress(wanted, blocks.rows_of(wanted) >= 0))
        names = find_nodes(map(str, keys), checked_names(file, present))
    else:
        names = [int(name) if re.fullmatch(r"0|-?[1-9][0-9]*", name) else None for name in names]
    found = [name for name in names if name is not None]
    if len(set(found)) < len(found):
        raise InputError("A node is listed twice in the labels, in two spellings.")
    rows = _rows(blocks, found) if found else {}
    return {key: rows[name] for key, name in zip(keys, names, strict=True) if name in rows}


def _rows(blocks: Blocks, keys: list[Any]) -> dict[Any, int]:
    """The row of each key that is a node."""
    kind, name_of = str if blocks.kind is object else int, {}
    for key in keys:
        with suppress(ValueError, TypeError, OverflowError):
            if kind(key) == key:
                name_of[key] = np.array([kind(key)], blocks.kind).tolist()[0]
    if not name_of:
        raise InputError(
            f"The labelled node {keys[0]!r} is not in the graph, whose nodes are of type "
            f"{kind.__name__}."
        )
    rows = blocks.rows_of(list(name_of.values())).tolist()
    return {key: row for key, row in zip(name_of, rows, strict=True) if row >= 0}
