"""Which nodes a rule's labels get to: all that have a path in its direction, and no others."""

import networkx as nx
import numpy as np

from graphssl.plugin.declarations import Direction
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.properties.assertions import close
from graphssl.testing.running import classified, run

DECORATORS = {
    Direction.BACKWARD: "@graphssl.follows_edges",
    Direction.FORWARD: "@graphssl.pushes_along_edges",
}


def far_nodes(rule: Plugin, case: Case) -> None:
    """Every node that has a path to a label, in the declared direction, gets a class."""
    labels = classified(rule, case).labels
    distances = _distances_from_labels(case, rule.direction)
    lost = [node for node in distances if labels[node] is None]
    if lost:
        nearest = min(lost, key=distances.__getitem__)
        raise AssertionError(
            f"it gives no class to {len(lost):,} of the {len(distances):,} nodes that have a path "
            f"to a label. The nearest is node {nearest}, at distance {distances[nearest]:,}"
        )


def direction(rule: Plugin, case: Case) -> None:
    """Labels spread only in the declared direction.

    A label has spread to a node if exchanging the classes changes that node's scores. The case
    must be symmetric, as those of `inputs.twin_chains` are.
    """
    scores = run(rule, case)
    exchanged = run(rule, case.renamed(case.reversed_classes))
    changed = ~close(exchanged, scores).all(axis=1)
    influenced = set(np.flatnonzero(changed).tolist()) - case.labels.keys()

    declared = rule.direction
    strays = influenced - _distances_from_labels(case, declared).keys()
    if not strays:
        return
    opposite = Direction.FORWARD if declared is Direction.BACKWARD else Direction.BACKWARD
    evidence = f"it is marked {DECORATORS[declared]}, but labels reach node {min(strays)}"
    if strays == influenced:
        raise AssertionError(
            f"{evidence}, so they travel {opposite.value}. Mark it {DECORATORS[opposite]} instead"
        )
    raise AssertionError(
        f"{evidence} too, so they travel both ways. Remove the decorator, and the rule gets "
        "W + Wᵀ. If it needs the directed graph to spread both ways, pass skip=['direction']"
    )


def _distances_from_labels(case: Case, direction: Direction) -> dict[int, int]:
    """For each node that labels can travel to, the number of edges from the nearest one."""
    G = case.G
    if G.is_directed() and direction is Direction.BOTH:
        G = G.to_undirected(as_view=True)
    elif G.is_directed() and direction is Direction.BACKWARD:
        G = G.reverse(copy=False)
    layers = nx.bfs_layers(G, list(case.labels))
    return {node: distance for distance, layer in enumerate(layers) for node in layer}
