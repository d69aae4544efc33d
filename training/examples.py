"""Run the rule's own code up to the network, and keep the network's inputs."""

from dataclasses import dataclass

import numpy as np

import graphssl
from graphssl import AffinityGraph, Array, NodeFeatures, Seeds
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace
from graphssl_plugins.propagation.auto.descriptions import Refit
from graphssl_plugins.propagation.auto.evidence import Evidence
from graphssl_plugins.propagation.auto.network import Tile
from training.data import Data
from training.labelling import Labelling


@dataclass(frozen=True)
class Example:
    """A task with all its nodes in one tile, and the truth as `Labelling` has it."""

    family: str
    kind: str
    graph: AffinityGraph
    refits: list[Refit]
    overall: Array
    classes: Array
    checks: Array
    given: Array
    averaging: Array
    inputs: Array
    tile: Tile
    truth: Array


def examples(data: Data, family: str, labellings: list[Labelling]) -> list[Example]:
    """One for each labelling. They share the graph, and what was made of the features."""
    if data.W is None:
        graph, features = graphssl.from_points(data.X).undirected, None
    else:
        graph = graphssl.from_matrix(data.W).undirected
        features = None if data.X is None else NodeFeatures.of(data.X, graph.nodes, None)
    bare = AffinityGraph(range(len(graph)), graph.weights, directed=False)

    def example(labelling: Labelling) -> Example:
        rows, columns, weights, priors, truth = labelling
        classes = list(range(columns.max() + 1))
        seeds = Seeds([*classes], rows, columns, graph.components, None, priors, weights)
        with solving(Workspace(graph), "training") as solve:
            evidence = Evidence(graph, seeds, solve, features)
        inputs = np.concatenate(evidence.tiles.map(evidence.inputs), axis=2)
        tile = evidence.tile(slice(0, len(graph)))
        return Example(
            family=family,
            kind=evidence.kind,
            graph=bare,
            refits=evidence.descriptions.refits if evidence.descriptions else [],
            overall=evidence.overall,
            classes=evidence.classes,
            checks=evidence.checks,
            given=evidence.given,
            averaging=evidence.averaging,
            inputs=inputs.astype(np.float16),
            tile=tile._replace(
                nodes=tile.nodes.astype(np.float16), labels=tile.labels.astype(np.float16)
            ),
            truth=truth.astype(np.int16),
        )

    return [example(labelling) for labelling in labellings]
