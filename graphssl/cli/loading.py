"""From the command's arguments to a graph, its labels and its features."""

import os
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np

import graphssl
from graphssl import files
from graphssl._utils.errors import InputError, listing
from graphssl.cli.defaults import CLASSIFY, FROM_POINTS, READ_GRAPH
from graphssl.cli.options import pairs, point_options, weighting_of
from graphssl.construction.features.nodes import node_features
from graphssl.construction.weighting import reweighted
from graphssl.files.edges import renamed
from graphssl.files.features import FeatureTable, features_of
from graphssl.files.formats import READABLE
from graphssl.files.formats.networks import naming_advice
from graphssl.files.matrices import MATRICES
from graphssl.files.names import real_labels
from graphssl.files.nodes import UNJOINED, NodeTable
from graphssl.files.source import Source
from graphssl.graph.networks import is_network
from graphssl.labels.nodes import node_attributes
from graphssl.labels.reading import NoLabels, read_labels
from graphssl.plugin.registry import resolve
lazy from graphssl.kernels.compiled import kernels

LARGE = 2**21  # bytes, from which a graph is likely to need the compiled solver
NOT_FOR_POINTS = "nodes", "self_loops", "directed", "source", "target", "bipartite", "edge_type"


def _load_numba() -> None:
    kernels.row_peaks(0, 0, np.zeros(0, np.uint32), np.zeros(0), np.zeros((0, 2)))


class Job:
    """The files that a command names. Each is read once, when it is first needed.

    Attributes:
        options: The plugins' options, less those that went to making the graph.
        sources: The files by their paths, with notes on how each was read.
    """

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = a = arguments
        given = {field.name: getattr(a, field.name) for field in fields(files.Dialect)}
        dialect = files.Dialect(**{name: v for name, v in given.items() if v is not None})
        encoding = a.other_encoding or dialect.encoding
        self.others = replace(
            dialect, header=None, title_lines=a.other_title_lines, encoding=encoding
        )
        self.source = Source(a.graph, dialect)
        self.sources = {a.graph: self.source}
        self._tables: dict[str, NodeTable] = {}

        self.weight = None if a.weight.lower() == "none" else a.weight
        self.type_weights = pairs(a.type_weights, "--type-weights", "cites=1 mentions=0.1")
        self.options = dict(a.options)
        self.weighting = weighting_of(a)
        plugin = self.weighting and resolve("weighting", self.weighting)
        own = point_options(a)
        names = [name for name in self.options if name in own or (plugin and plugin.takes(name))]
        self.building = {name: self.options.pop(name) for name in names}

        # --node-column must be in the first of these, and counts in any other that has it.
        names_nodes = a.points or self.source.suffix in READABLE
        self._keyed = a.graph if names_nodes else a.nodes or a.labels or a.features
        self._check_flags()

    def _check_flags(self) -> None:
        a = self.arguments
        if not a.points and ("k" in a or a.radius is not None):
            raise InputError("--k and --radius say which points to join, and need --points.")
        if a.metric != FROM_POINTS.default("metric") and not self.weighting:
            raise InputError("--metric is for --points or --weighting.")
        misplaced = [name for name in NOT_FOR_POINTS if getattr(a, name)]
        if a.weight != READ_GRAPH.default("weight"):
            misplaced.append("weight")
        if a.points and misplaced:
            raise InputError(f"--{misplaced[0].replace('_', '-')} is not for --points.")
        if bool(a.edge_type) != bool(a.type_weights):
            raise InputError("--edge-type and --type-weights go together.")
        if a.edge_type and self.source.suffix in MATRICES:
            raise self.source.error("a matrix has no types of edge.")
        if a.node_column and not self._keyed:
            raise InputError(
                "--node-column is for a table of nodes. Edges take --source, --target."
            )

    def table(self, path: str, nodes: Any = None) -> NodeTable:
        """That of --nodes or --labels."""
        if path not in self._tables:
            a, optional = self.arguments, path != self._keyed
            source = self.sources.setdefault(path, Source(path, self.others))
            self._tables[path] = NodeTable.read(
                source, nodes, a.node_column, a.label_attr, optional
            )
        return self._tables[path]

    @cached_property
    def points(self) -> FeatureTable | None:
        """The table of --points, unless they are a matrix."""
        a = self.arguments
        if not a.points or self.source.suffix in MATRICES:
            return None
        optional = [a.label_attr] if a.labels else []
        columns = a.node_column, a.label_attr, a.text_column
        table = FeatureTable(self.source, None, *columns, optional, as_written=a.carry is not None)
        self._tables[a.graph] = table
        return table

    @cached_property
    def network(self) -> Any:
        """The graph as the file has it, with its attributes if it has any."""
        a = self.arguments
        if a.points:
            return self._from_points()
        rows = self.table(a.nodes) if a.nodes else None
        options = {"directed": a.directed, "self_loops": a.self_loops, "weight": self.weight}
        options |= {"source": a.source, "target": a.target, "bipartite": a.bipartite}
        if self.source.suffix in READABLE:
            options |= {"nodes": rows.filled() if rows else (), "node_column": a.node_column}
            return files.read_graph(self.source, **options)
        with ThreadPoolExecutor(1) as meanwhile:  # Arrow reads without the GIL
            if os.path.isfile(a.graph) and os.path.getsize(a.graph) > LARGE:
                meanwhile.submit(_load_numba)
            graph = files.read_graph(self.source, **options, **self._types)
        if rows is None:
            return graph
        rows.filled()
        rows.find(graph.nodes)  # a column that names other nodes would double the graph
        return renamed(graph, graph.nodes, rows.full_names(graph.nodes))

    @property
    def _types(self) -> dict[str, Any]:
        return {"edge_type": self.arguments.edge_type, "type_weights": self.type_weights}

    def _feature_file(self, source: Source, nodes: Any) -> Any:
        a, name = self.arguments, self.arguments.features
        self.sources[f"{name}, as features"] = source
        if source.suffix in MATRICES:
            return files.read_features(source, nodes)
        label = a.label_attr  # which must not pass for a feature
        if name == (a.labels or a.nodes):
            label = str(self.table(name, nodes).label_column(label) + 1)
        optional = [label, None if name == self._keyed else a.node_column]
        table = FeatureTable(source, nodes, a.node_column, label, a.text_column, optional)
        return table.of_nodes(nodes, a.ignore_unknown)

    def _from_points(self) -> graphssl.AffinityGraph:
        a = self.arguments
        if self.points:
            X, nodes = self.points.points(), self.points.distinct()
        else:
            label = None if a.labels else a.label_attr
            X, nodes, _ = files.read_points(self.source, label, node_column=a.node_column)
        options = ({"k": a.k} if "k" in a else {}) | {"radius": a.radius, "metric": a.metric}
        return graphssl.from_points(
            X, nodes=nodes, weighting=str(self.weighting), **options | self.building
        )

    @cached_property
    def graph(self) -> graphssl.AffinityGraph:
        G, a = self.network, self.arguments
        graph: graphssl.AffinityGraph = G
        with self.source.parsing("a graph"):
            if is_network(G):
                graph = graphssl.from_networkx(
                    G, weight=self.weight, self_loops=a.self_loops, **self._types
                )
        if a.points or not self.weighting:
            return graph
        features = None if a.features is None else node_features(self.features, graph.nodes, None)
        return reweighted(
            graph, resolve("weighting", self.weighting), self.building, features, a.metric
        )

    @cached_property
    def features(self) -> Any:
        """From a file, a node attribute, or columns of a table that has another job too."""
        a, name, G = self.arguments, self.arguments.features, self.network
        nodes = list(G) if is_network(G) else G.nodes
        source = Source(name, self.others)
        if source.path.exists():
            return self._feature_file(source, nodes)
        attributes = node_attributes(G) if is_network(G) else set()
        if name in attributes:
            return node_features(name, nodes, G)
        for path in filter(None, (a.nodes, a.labels)):
            rows = self.table(path, nodes)
            attributes |= set(map(rows.table.title, rows.others))
            for names in [name], name.split(","):
                which = [j for j in map(rows.table.lookup, names) if j is not None]
                if len(which) == len(names):
                    texts = set(map(rows.table.named, a.text_column))
                    return features_of(rows, which, nodes, texts)
        raise InputError(f"There is no file and no column {name!r}, only {listing(attributes)}.")

    @cached_property
    def labels(self) -> dict[Any, Any]:
        a = self.arguments
        if self.points and self.points.label is not None and not a.labels:
            # Before the graph is built, since a fault in the labels is quicker to find.
            column = a.label_attr or self.points.label
            return self.points.labels(self.points.distinct(), column, a.unlabeled)
        nodes, G = self.graph.nodes, self.network
        if path := a.labels or a.nodes:
            rows = self.table(path, nodes)
            advice = (is_network(G) and naming_advice(G, rows.names)) or UNJOINED
            lenience = a.ignore_unknown, a.ignore_conflicts
            return rows.labels(nodes, a.label_attr, a.unlabeled, *lenience, advice)
        if not is_network(G):
            advice = "Give --labels FILE"
            if self.points:
                advice += f", or --label-attr one of {self.points.table.titles(self.points.others)}"
            raise NoLabels(f"{a.graph}: it holds no labels. {advice}.")
        with self.source.parsing("labels"):
            found = read_labels(a.label_attr or CLASSIFY.default("labels"), nodes, G, None)
        labels = {
            nodes[i]: found.classes[j] for i, j in zip(found.rows, found.columns, strict=True)
        }
        return real_labels(self.source, labels, a.unlabeled)

    @cached_property
    def priors(self) -> dict[Any, float] | None:
        if not (shares := pairs(self.arguments.priors, "--priors", "red=0.7 blue=0.3")):
            return None
        classes = {str(label): label for label in self.labels.values()}
        return {classes.get(name, name): share for name, share in shares.items()}
