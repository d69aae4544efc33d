"""What the network is given. The rule and the training each supply these in their own arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

type Tensor = Any  # an array of NumPy, CuPy or PyTorch


class Size(NamedTuple):
    memory: int  # channels that a pair keeps between rounds, beside its log-probability
    hidden: int  # channels inside a layer
    rounds: int
    wide_hops: int  # how far beliefs also spread in a round, beyond the first two hops


# Without features the network takes most of the time and the memory, so there it is smaller.
SIZES = {
    "edges": Size(memory=5, hidden=16, rounds=2, wide_hops=0),
    "features": Size(memory=7, hidden=32, rounds=4, wide_hops=6),
}


class Weights(Protocol):
    def __call__(self, name: str, rows: int, columns: int, gain: float = 1.0) -> Tensor:
        """A matrix. Before training, its entries are random with variance gain² / columns."""


class Tile(NamedTuple):
    """What does not change between rounds, for t of the nodes."""

    rows: slice
    nodes: Tensor  # channels x t, which describe each node
    labels: Tensor  # c x t: the given labels times their weights, and 0 elsewhere
    label_weights: Tensor  # t: those summed over the classes
    possible: Tensor  # c x t or c x 1: 1 for the classes that a node may take
    witnesses: Tensor  # t: grows with the number of neighbours
    returns: Tensor  # t: the chance that a walk is back after two steps


class State(NamedTuple):
    log_probabilities: Tensor  # c x t
    memory: Tensor  # channels x c x t


class Outcome(NamedTuple):
    """Of one step on one tile."""

    state: State
    block: Tensor  # c x t, which the sweep gathers into an n x c block
    summary: Any


class Summary(NamedTuple):
    """What is known of the classes and of the task as a whole."""

    overall: Tensor  # channels x 1
    classes: Tensor  # channels x c
    checks: Tensor  # measures x inputs: how well each input foretells the given labels
    left_out: Tensor  # how many labels the inputs together foretell, and out of how many
    given: Tensor  # the m labelled rows that are here
    averaging: Tensor  # c x m, whose `total` takes the weighted mean over each class's labels
    counts: Tensor  # c: how many labels each class has


class Task(Protocol):
    """One classification, and the operations that need its whole graph."""

    kind: str  # a key of SIZES
    xp: Any  # the module of its arrays
    summary: Summary

    def relu(self, X: Tensor) -> Tensor:
        """`maximum(X, 0)`, which may overwrite X."""

    def total(self, value: Tensor) -> Tensor:
        """From a sum over the nodes that are here, that over the whole graph."""

    def sum_of_runs(self, of_run: Callable[[slice], Tensor]) -> Tensor:
        """A sum over the whole graph's nodes, from a function that takes it over a run of rows."""

    def sweep(self, step: Callable[[Tile, Any], Outcome]) -> tuple[Tensor, list[Any]]:
        """Run a step on each tile and its state, or the first time on its inputs.

        It returns the block, and the summary of each tile.
        """

    def average(self, block: Tensor, hops: int = 1, overwrite: Tensor | None = None) -> Tensor:
        """The mean of each node's neighbours' rows, taken so many times over."""

    def refit(self, excess: Tensor) -> list[Tensor]:
        """What the features foretell of an n x c block, each node from the others' rows alone."""
