"""The errors and warnings that graphssl raises."""

from collections.abc import Iterable


class InputError(ValueError):
    """The graph, the points, the labels or an option cannot be used."""


class RowError(InputError):
    """One row of a table of edges is at fault. A reader of files can turn it into a line.

    Attributes:
        row: Its position, from 0.
        fault: The end of a sentence about the edge, such as "has no target."
    """

    def __init__(self, row: int, fault: str) -> None:
        super().__init__(row, fault)
        self.row, self.fault = row, fault

    def __str__(self) -> str:
        return f"The edge in row {self.row} (counting from 0) {self.fault}"


class PluginError(InputError):
    """A plugin failed to load, shares its name with another, or broke its contract."""


class SolverError(ArithmeticError):
    """A solve could not prove that its answer is the exact solution's."""


class UnreachedWarning(UserWarning):
    """No label reaches some nodes, so they have no class."""


class LabelWarning(UserWarning):
    """The labels were taken as given, and leave nothing to decide."""


class OneClassWarning(UserWarning):
    """All the labels are of one class, so `rank` is probably what is wanted."""


class FileWarning(UserWarning):
    """A file was read as it is written, which may not be what was meant."""


class PluginWarning(UserWarning):
    """An installed plugin could not be loaded."""


def listing(things: Iterable[object]) -> str:
    """The first few of `things`, for a message."""
    names = sorted(map(repr, things))
    return ", ".join(names[:20] + ["..."] * (len(names) > 20)) or "none"
