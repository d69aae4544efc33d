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
from graphssl._utils.scalars import python_values, unwrapped
from graphssl.graph.inputs import as_graph
from graphssl.inference.labelling import by_node, warn_unreached
from graphssl.inference.problem import Problem
from graphssl.inference.result import Result
from graphssl.inference.settings import Rule, RuleSettings
from graphssl.labels.forms import Entries, entries
from graphssl.labels.reading import Labels
from graphssl.labels.values import (
    Unset,
    hashable,
    in_order,
    markers_of,
    missing,
    warn_if_all_labelled,
)
from graphssl.solvers.choice import SolverChoice


class Tagging:
    """A set of tags for every node that a tagged one reaches.

    Attributes:
        nodes: The order of the rows.
        classes: The tags, in the order of the columns.
        present: An n x c mask of the tags that each node has.
        ignored: How many nodes' tags `unknown="ignore"` left out.
    """

    def __init__(self, classes: list[Hashable], results: list[Result], ignored: int) -> None:
        self.ignored = ignored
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
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
    **options: Any,
) -> Tagging:
    """As `classify`, but a node's label is a set or list of tags. An empty one has none of them.

    >>> import networkx as nx
    >>> sorted(tag(nx.barbell_graph(4, 0), {0: {"art", "jazz"}, 7: {"art"}}).labels[1])
    ['art', 'jazz']
    """
    settings = RuleSettings.checked(G, rule, solver, options)
    given = as_graph(G, weight, self_loops, gpu=settings.on_gpu)
    markers = markers_of(unlabeled, labels)
    found = entries(labels, given.nodes, G, markers, unknown)
    known = _tags(found, given.nodes, markers)
    if not (classes := in_order(list(set().union(*known.values())))):
        raise InputError("No node has a tag. Give at least one.")
    warn_if_all_labelled(len(known), len(given), unlabeled)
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
    return Tagging(classes, results, found.ignored)


def _tags(
    found: Entries, nodes: Sequence[Hashable], markers: set[Hashable]
) -> dict[int, set[Hashable]]:
    """The tags of each row that was given some, or was given none."""
    given = {
        int(row): tags
        for row, tags in zip(found.rows, found.values, strict=True)
        if not missing(tags, markers)
    }
    if _are_indicators(list(given.values())):
        raise InputError(
            "The labels look like indicator rows, with a yes or no for each tag. Give each node "
            "the set of its tags, as in {tag for tag, has in zip(names, row) if has > 0}."
        )
    known = {}
    for row, tags in given.items():
        listed = tags if isinstance(tags, set | frozenset | list | tuple) else [tags]
        if not all(map(hashable, listed)):
            raise InputError(f"Node {nodes[row]!r} has {tags!r}, not a set or list of tags.")
        known[row] = {name for name in unwrapped(list(listed)) if not missing(name, markers)}
    return known


def _are_indicators(rows: list[Any]) -> bool:
    """Whether these are sequences of one length, 2 or more, that hold only 1, 0 or -1."""
    if not all(isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1 for row in rows):
        return False
    lengths = {len(row) for row in rows} - {0}
    cells = (cell for row in rows for cell in python_values(row))
    yes_or_no = all(missing(cell, {1, 0, -1, "1", "0"}) for cell in cells)
    return len(lengths) == 1 and lengths != {1} and yes_or_no
