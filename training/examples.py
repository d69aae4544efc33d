"""Run the rule's own code up to the network, and keep the network's inputs."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

import graphssl
from graphssl import AffinityGraph, Array, NodeFeatures, Seeds
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace
from graphssl_plugins.propagation.auto.evidence.descriptions import Refit
from graphssl_plugins.propagation.auto.evidence.gathering import gather
from graphssl_plugins.propagation.auto.network.task import Summary, Tile
from training.data import Data
from training.labelling import Labelling


@dataclass(frozen=True)
class Example:
    """A task with all its nodes in one tile, and the truth as `Labelling` has it."""

    family: str
    kind: str
    graph: AffinityGraph
    refits: list[Refit]
    summary: Summary
    inputs: Array
    tile: Tile
    truth: Array
    at_random: bool


def examples(data: Data, family: str, labellings: list[Labelling]) -> list[Example]:
    """One for each labelling. They share the graph, and what was made of the features."""
    if data.W is None:
        graph, features = graphssl.from_points(data.X).undirected, None
    else:
        graph = graphssl.from_matrix(data.W).undirected
        features = None if data.X is None else NodeFeatures.of(data.X, graph.nodes, None)

    found: list[Example] = []
    for rows, columns, weights, priors, truth, at_random in labellings:
        classes: list[Hashable] = list(range(columns.max() + 1))
        seeds = Seeds(classes, rows, columns, graph.components, priors=priors, weights=weights)
        with solving(Workspace(graph), "making examples") as solve:
            evidence = gather(graph, seeds, solve, features)
        if evidence is None or len(evidence.classes) < len(classes):  # `truth` counts them all
            continue
        # Half precision is enough for the largest arrays, and the graph is kept without its points.
        inputs = np.concatenate(evidence.tiles.map(evidence.inputs), axis=2, dtype=np.float16)
        tile = evidence.tile(slice(0, len(graph)))
        bare = AffinityGraph(range(len(graph)), evidence.graph.weights, directed=False)
        example = Example(
            family=family,
            kind=evidence.kind,
            graph=found[0].graph if found else bare,
            refits=evidence.descriptions.refits if evidence.descriptions else [],
            summary=evidence.summary,
            inputs=inputs,
            tile=tile._replace(nodes=tile.nodes.astype(np.float16)),
            truth=truth.astype(np.int16),
            at_random=at_random,
        )
        found.append(example)
    return found
