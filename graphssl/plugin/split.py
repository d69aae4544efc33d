"""What a coarsening returns, and an interpolation is given."""

from dataclasses import dataclass

from graphssl._utils.arrays import Array


@dataclass(frozen=True, eq=False)
class Split:
    """A graph's nodes, divided into coarse and fine ones.

    Attributes:
        coarse: A mask of the n nodes: True for those that go on to the next level.
        aggregates: For each node, the row of the coarse node that it joins: itself or a neighbour.
    """

    coarse: Array
    aggregates: Array | None = None
