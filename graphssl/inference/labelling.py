"""A class for each node, and the ways to read it. `Result` and `Prediction` are both one."""

import warnings
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from graphssl._utils.arrays import Array, on_host
from graphssl._utils.errors import InputError, UnreachedWarning


class Labelling:
    """Nodes and their classes.

    Attributes:
        nodes: The order of the rows.
        classes: The order of the columns.
        columns: For each node, the position of its class in `classes`, or -1 if it has none.
    """

    nodes: Sequence[Hashable]
    classes: list[Hashable]
    columns: Array
    confidence: Array

    @cached_property
    def labels(self) -> dict[Hashable, Any]:
        """Each node's class, or None where no label reaches. A labelled node keeps its label."""
        names = [*self.classes, None]  # so that the column -1 names None
        return dict(zip(self.nodes, map(names.__getitem__, self.columns.tolist()), strict=True))

    @property
    def reached(self) -> Array:
        """A mask of the nodes that a label reaches."""
        return self.columns >= 0

    @cached_property
    def unreached(self) -> list[Hashable]:
        """The nodes that have no path to a label."""
        return self._nodes_where(~self.reached)

    def _nodes_where(self, mask: Array) -> list[Hashable]:
        return [self.nodes[row] for row in np.flatnonzero(mask).tolist()]

    def annotate(self, G: Any, name: str = "predicted") -> None:
        """Write each node's class to the attribute `name`. An unreached node is left without it."""
        attributes = dict(G.nodes(data=True))
        try:
            found = list(map(attributes.__getitem__, self.nodes))
        except KeyError as error:
            raise InputError(
                f"Node {error.args[0]!r} of this result is not in the graph."
            ) from None
        classes = list(self.classes)
        for data, column in zip(found, self.columns.tolist(), strict=True):
            if column < 0:
                data.pop(name, None)  # NetworkX's writers reject None
            else:
                data[name] = classes[column]

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by node, with the columns label and confidence."""
        labels = np.fromiter([*self.classes, None], object)[on_host(self.columns)]
        frame = by_node(self.nodes, confidence=on_host(self.confidence))
        frame.insert(0, "label", pd.Series(labels, frame.index, dtype=object))
        return frame


def by_node(nodes: Sequence[Hashable], **columns: Any) -> Any:
    return pd.DataFrame(columns, pd.Index(nodes, name="node", tupleize_cols=False))


def warn_unreached(reached: Array, cause: str, depth: int = 1) -> None:
    """`depth` is how many of graphssl's own calls lie between the user's line and this one."""
    total = len(reached)
    if count := total - int(reached.sum()):
        message = f"{count:,} of {total:,} nodes {cause}, and are left unlabelled."
        warnings.warn(message, UnreachedWarning, stacklevel=depth + 2)
