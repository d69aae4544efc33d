"""The errors and warnings that graphssl raises."""

from collections.abc import Iterable


class InputError(ValueError):
    """The graph, the points, the labels or an option cannot be used."""


class PluginError(InputError):
    """A plugin failed to load, shares its name with another, or broke its contract."""


class SolverError(ArithmeticError):
    """A solve could not prove that its answer is the exact solution's."""


class UnreachedWarning(UserWarning):
    """No label reaches some nodes, so they have no class."""


class LabelWarning(UserWarning):
    """The labels were taken as given, and leave nothing to decide."""


class FileWarning(UserWarning):
    """A file was read as it is written, which may not be what was meant."""


class PluginWarning(UserWarning):
    """An installed plugin could not be loaded."""


def listing(things: Iterable[object]) -> str:
    """The first few of `things`, for a message."""
    names = sorted(map(repr, things))
    return ", ".join(names[:20] + ["..."] * (len(names) > 20)) or "none"
