"""The nodes in order, with their scores."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from graphssl._utils.arrays import Array
from graphssl._utils.options import check_count
from graphssl._utils.summary import Summary, Tabulated
from graphssl.inference.labelling import by_node
from graphssl.inference.report import Report
from graphssl.labels.examples import Examples
from graphssl.tasks.ranking import significance
from graphssl.tasks.ranking.scoring import Ranker, Scored

SHOWN = 10


class Ranking(Tabulated):
    """A score for every node, which is higher the more like the positives it is.

    Attributes:
        nodes: The order of the arrays.
        scores: Finite, and on a scale of log-odds. Only their order and differences mean anything.
        reached: A mask of the nodes that a positive, or else their features, say anything of. The
            others share the lowest score.
        ranked: A mask of the candidates that are neither positives nor negatives.
    """

    def __init__(self, ranker: Ranker, positives: Examples, scored: Scored, ranked: Array) -> None:
        self._ranker, self._positives = ranker, positives
        self.nodes: Sequence[Hashable] = ranker.given.nodes
        self.scores, self.reached, self.ranked = scored.scores, scored.reached, ranked
        self.report: Report = scored.report

    @cached_property
    def order(self) -> Array:
        """The rows of the `ranked` nodes, best first. Equal scores are in the order of `nodes`."""
        rows = np.flatnonzero(self.ranked)
        return rows[np.argsort(-self.scores[rows], kind="stable")]

    def top(self, count: int = 10) -> list[Hashable]:
        """The best candidates, best first, without the nodes that were given."""
        check_count("count", count)
        return [self.nodes[row] for row in self.order[:count].tolist()]

    @cached_property
    def unreached(self) -> list[Hashable]:
        """The nodes that rank last, as nothing is known of them."""
        return [self.nodes[row] for row in np.flatnonzero(~self.reached).tolist()]

    def p_values(self, trials: int = 999, seed: int = 0) -> Array:
        """For each node, how often random positives of the same degrees would be as near to it.

        This tests the walk alone, without features or negatives. It is not corrected for the
        number of nodes, and is at least 1 / (trials + 1). It is NaN for a positive.
        """
        check_count("trials", trials, 1)
        check_count("seed", seed)
        found = significance.p_values(self._ranker, self._positives, trials, seed)
        found[self._positives.rows] = np.nan
        return found

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by node, with the columns score, rank and reached.

        The best candidate has the rank 1. A node that was given, or is no candidate, has none.
        """
        ranks = np.zeros(len(self.nodes), int)
        ranks[self.order] = 1 + np.arange(len(self.order))
        rank = pd.arrays.IntegerArray(ranks, ~self.ranked)
        return by_node(self.nodes, score=self.scores, rank=rank, reached=self.reached)

    def _summary(self) -> Summary:
        title = (
            f"Ranking: {len(self.order):,} candidates, from {len(self._positives.rows):,} positives"
        )
        rows = [(str(self.nodes[row]), f"{self.scores[row]:.2f}") for row in self.order[:SHOWN]]
        unreached = int((self.ranked & ~self.reached).sum())
        notes = [f"{unreached:,} are not reached, and rank last"] if unreached else []
        return Summary(title, ("node", "score"), rows, [*notes, str(self.report)])
