"""What one run of a rule has done, for its report."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graphssl._utils.arrays import Array
from graphssl._utils.progress import Progress


class SolvedSystem(NamedTuple):
    """As much of a system as it takes to explain its solution."""

    source_sizes: Array  # the sum of the absolute values in each row of the right side
    shift: Array
    fixed: Array
    weights: Array | None  # None for the graph's own


@dataclass
class Log:
    progress: Progress
    methods: list[str] = field(default_factory=list)
    solves: int = 0
    last_system: SolvedSystem | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    kept_options: dict[str, Any] = field(default_factory=dict)
    iterated: bool = False  # whether the rule ran an iteration of its own, or solved on a part
    converged: bool | None = None  # as the rule itself says

    def clear(self) -> None:
        vars(self).update(vars(Log(self.progress)))

    def used(self, method: str) -> None:
        if method not in self.methods:
            self.methods.append(method)
