"""From the command's arguments to a graph, its labels and its features."""

import os
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import graphssl
from graphssl import files
from graphssl._utils.errors import InputError, listing
from graphssl.cli.defaults import CLASSIFY, FROM_POINTS, READ_GRAPH
from graphssl.cli.options import point_options, weighting_of
from graphssl.construction.features.nodes import node_features
from graphssl.construction.weighting import reweighted
from graphssl.files.matrices import MARKET
from graphssl.files.source import Source
from graphssl.files.table import MARKERS, is_number
from graphssl.graph.inputs import as_graph
from graphssl.graph.networks import is_network
from graphssl.labels.nodes import node_attributes
from graphssl.labels.reading import read_labels
from graphssl.plugin.registry import resolve

LARGE = 2**21  # bytes, from which a graph is likely to need the compiled solver


def _load_numba() -> None:
    from graphssl.kernels.compiled import kernels

    kernels.row_peaks(0, 0, np.zeros(0, np.uint32), np.zeros(0), np.zeros((0, 2)))


class Job:
    """The files that a command names, read when they are first needed.

    Attributes:
        options: The plugins' options, less those that went to making the graph.
    """

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = a = arguments
        self.dialect = files.Dialect(a.delimiter, a.header, a.decimal)
        if a.encoding is not None:
            self.dialect = replace(self.dialect, encoding=a.encoding)
        self.others = replace(self.dialect, header=None)  # for the files beside GRAPH
        self.weight = None if a.weight.lower() == "none" else a.weight
        self.options = dict(a.options)
        self.weighting = weighting_of(a)
        plugin = self.weighting and resolve("weighting", self.weighting)
        own = point_options(a)
        names = [name for name in self.options if name in own or (plugin and plugin.takes(name))]
        self.building = {name: self.options.pop(name) for name in names}
        if not a.points and ("k" in a or a.radius is not None):
            raise InputError("--k and --radius say which points to join, and need --points.")
        if a.metric != FROM_POINTS.default("metric") and not self.weighting:
            raise InputError("--metric is for --points or --weighting.")
        names_weight = a.weight != READ_GRAPH.default("weight")
        if a.points and (a.nodes or a.self_loops or a.directed is not None or names_weight):
            raise InputError("--nodes, --weight, --directed and --self-loops are not for --points.")

    @cached_property
    def points(self) -> files.nodes.Points:
        a = self.arguments
        own = None if getattr(a, "labels", None) else getattr(a, "label_attr", None)
        return files.read_points(a.graph, own, self.dialect)

    @cached_property
    def network(self) -> Any:
        """The graph as the file has it, with its attributes if it has any."""
        a = self.arguments
        if a.points:
            counts = {"k": a.k} if "k" in a else {}
            return graphssl.from_points(
                self.points.X,
                nodes=self.points.nodes,
                radius=a.radius,
                metric=a.metric,
                weighting=a.weighting or FROM_POINTS.default("weighting"),
                **counts | self.building,
            )
        nodes = files.read_nodes(a.nodes, self.others) if a.nodes else ()
        options = {"directed": a.directed, "self_loops": a.self_loops, "dialect": self.dialect}
        with ThreadPoolExecutor(1) as meanwhile:  # Arrow reads without the GIL
            if os.path.isfile(a.graph) and os.path.getsize(a.graph) > LARGE:
                meanwhile.submit(_load_numba)
            return files.read_graph(a.graph, weight=self.weight, nodes=nodes, **options)

    @cached_property
    def graph(self) -> graphssl.AffinityGraph:
        G, a = self.network, self.arguments
        with Source(a.graph).parsing("a graph"):
            graph = as_graph(G, self.weight, a.self_loops) if is_network(G) else G
        if a.points or not self.weighting:
            return graph
        features = self.features(graph.nodes)
        return reweighted(
            graph, resolve("weighting", self.weighting), self.building, features, a.metric
        )

    def annotated(self) -> Any:
        """As a NetworkX graph, with the attributes of the table of nodes."""
        G = self.network if is_network(self.network) else self.network.to_networkx()
        if self.arguments.nodes:
            G.add_nodes_from(files.read_nodes(self.arguments.nodes, self.others).items())
        return G

    def features(self, nodes: Any) -> Any:
        name = getattr(self.arguments, "features", None)
        if name is None:
            return None
        if Path(name).exists():
            return node_features(files.read_features(name, nodes, None, self.others), nodes, None)
        if is_network(self.network) and name in node_attributes(self.network):
            return node_features(name, nodes, self.network)
        failures = []
        for table in filter(None, (self.arguments.nodes, self.arguments.labels)):
            try:
                column = files.read_features(table, nodes, name, self.others)
                return node_features(column, nodes, None)
            except InputError as error:
                failures.append(f"Read as a column of {error}")
        if failures:
            raise InputError(" ".join([f"There is no file {name}.", *failures]))
        known = listing(node_attributes(self.network)) if is_network(self.network) else "none"
        raise InputError(f"{name}: there is no such file or node attribute. Attributes: {known}.")

    @cached_property
    def labels(self) -> dict[Any, Any]:
        a, nodes = self.arguments, self.graph.nodes
        if path := a.labels or a.nodes:
            labels = files.read_labels(path, nodes, a.label_attr, self.others)
        elif a.points and self.points.labels:
            labels = self.points.labels
        elif is_network(self.network):
            with Source(a.graph).parsing("labels"):
                classes, rows, columns, *_ = read_labels(
                    a.label_attr or CLASSIFY.default("labels"), nodes, self.network, None
                )
            labels = {nodes[i]: classes[j] for i, j in zip(rows, columns, strict=True)}
        else:
            raise InputError(f"{a.graph}: it holds no labels. Give --labels FILE.")
        return self.without_markers(labels, path or a.graph, everyone=len(labels) == len(nodes))

    def without_markers(self, labels: dict[Any, Any], path: str, everyone: bool) -> dict[Any, Any]:
        """Drop what --unlabeled names. Without it, speak up about labels that often mean none."""
        a = self.arguments
        if a.unlabeled is None and (odd := set(map(str, set(labels.values()))) & set(MARKERS)):
            advice = (
                f"Give --unlabeled={min(odd)} if it means none, or --unlabeled= if it is a class."
            )
            if everyone:
                raise InputError(f"Every node has a label, and some are {min(odd)}. {advice}")
            if not is_number(min(odd)):
                Source(path).warn(f"the label {min(odd)} is read as a class. {advice}")
        return {node: label for node, label in labels.items() if str(label) != a.unlabeled}

    @cached_property
    def priors(self) -> dict[Any, float] | None:
        if not self.arguments.priors:
            return None
        classes = {str(label): label for label in self.labels.values()}
        try:
            pairs = [text.rsplit("=", 1) for text in self.arguments.priors]
            return {classes.get(name, name): float(share) for name, share in pairs}
        except ValueError:
            raise InputError("--priors takes pairs such as red=0.7 blue=0.3.") from None

    def summary(self) -> str:
        graph, a = self.graph, self.arguments
        loops = int((graph.weights.diagonal() > 0).sum()) if a.self_loops else 0
        edges = graph.weights.nnz if graph.directed else (graph.weights.nnz + loops) // 2
        note = ", numbered from 1," * (Source(a.graph).suffix in MARKET)
        return f"{a.graph}: {len(graph):,} nodes{note} and {edges:,} edges"
