import pytest

from graphssl.multilevel.hierarchy import Hierarchy
from graphssl.solvers import ordering
from graphssl.solvers.direct import Direct


@pytest.fixture
def made(monkeypatch):
    """Counts how many of each costly thing the solvers set up."""
    counts = {}

    def count(thing, owner, name):
        counts[thing], original = 0, getattr(owner, name)

        def counted(*arguments):
            counts[thing] += 1
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)

    count("factors", Direct, "__init__")
    count("hierarchies", Hierarchy, "__init__")
    count("orderings", ordering, "_local_order")
    return counts
