"""Several labels a node: one question of yes or no for each tag."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, moved, on_host
from graphssl._utils.errors import InputError
from graphssl._utils.memory import require_memory
from graphssl.graph.inputs import as_graph
from graphssl.inference.labelling import by_node, warn_unreached
from graphssl.inference.problem import Problem
from graphssl.inference.result import Result
from graphssl.inference.settings import Rule, RuleSettings
from graphssl.labels.forms import entries
from graphssl.labels.reading import Labels
from graphssl.labels.values import in_order, missing
from graphssl.solvers.choice import SolverChoice


class Tagging:
    """A set of tags for every node that a tagged one reaches.

    Attributes:
        nodes: The order of the rows.
        classes: The tags, in the order of the columns.
        present: An n x c mask of the tags that each node has.
    """

    def __init__(self, classes: list[Hashable], results: list[Result]) -> None:
        self.nodes: Sequence[Hashable] = results[0].nodes
        self.classes, self.unreached, self._results = classes, results[0].unreached, results
        self.present = np.stack([on_host(result.columns) == 1 for result in results], axis=1)

    @cached_property
    def labels(self) -> dict[Hashable, frozenset[Hashable] | None]:
        """Each node's tags, or None if it is unreached. A tagged node keeps its own."""
        tags = (frozenset(compress(self.classes, row)) for row in self.present.tolist())
        return dict(zip(self.nodes, tags, strict=True)) | dict.fromkeys(self.unreached)

    @cached_property
    def probabilities(self) -> Array:
        """n x c: each tag's probability. Rows need not sum to 1."""
        return np.stack([on_host(result.probabilities)[:, 1] for result in self._results], axis=1)

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by node, with the column labels."""
        return by_node(self.nodes, labels=list(self.labels.values()))

    def __repr__(self) -> str:
        return f"<Tagging: {len(self.nodes):,} nodes, {len(self.classes):,} tags>"


def tag(
    G: Any,
    labels: Any,
    *,
    rule: Rule = "auto",
    solver: SolverChoice = "auto",
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    **options: Any,
) -> Tagging:
    """As `classify`, but a node's label is a set or list of tags. An empty one has none of them.

    >>> import networkx as nx
    >>> sorted(tag(nx.barbell_graph(4, 0), {0: {"art", "jazz"}, 7: {"art"}}).labels[1])
    ['art', 'jazz']
    """
    settings = RuleSettings.checked(G, rule, solver, options)
    given = as_graph(G, weight, self_loops, gpu=settings.on_gpu)
    known = _read(labels, given.nodes, G)
    if not (classes := in_order(list(set().union(*known.values())))):
        raise InputError("No node has a tag. Give at least one.")
    what = f"Scores for {len(given):,} nodes and {len(classes):,} tags"
    require_memory(80 * len(given) * len(classes), what, "Leave out rare tags.")
    rows = np.array(list(known))
    nobody = Labels([False, True], rows, np.zeros(len(rows), np.intp))
    untagged = Problem.posed(settings, G, given, nobody).owned()

    # The same nodes are labelled for every tag, so a rule asks for the same system each time.
    workspace = untagged.workspace()
    has_tag = np.array([[name in tags for name in classes] for tags in known.values()], np.intp)
    workspace.expect(untagged.seeds.rows, has_tag)
    results = []
    for columns in has_tag.T:
        seeds = replace(untagged.seeds, columns=moved(columns, untagged.seeds.rows))
        problem = replace(untagged, seeds=seeds)
        results.append(Result(problem, problem.answer(workspace)))
    warn_unreached(results[0].reached, "are not reached by any label")
    return Tagging(classes, results)


def _read(labels: Any, nodes: Sequence[Hashable], G: Any) -> dict[int, set[Hashable]]:
    known = {}
    for row, tags in zip(*entries(labels, nodes, G), strict=True):
        listed = isinstance(tags, set | frozenset | list | tuple)
        if listed and all(isinstance(name, Hashable) for name in tags):
            known[int(row)] = {name for name in tags if not missing(name)}
        elif listed or not (isinstance(tags, Hashable) or tags is np.ma.masked):
            raise InputError(f"Node {nodes[row]!r} has {tags!r}, not a set or list of tags.")
        elif not missing(tags):
            known[int(row)] = {tags}
    return known
