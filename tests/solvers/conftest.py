import pytest

from graphssl.multilevel.hierarchy import Hierarchy
from graphssl.solvers.direct import Direct
from graphssl.solvers.ordering import Ordering


@pytest.fixture
def made(monkeypatch):
    """Counts how many of each costly thing the solvers set up."""
    counts = dict.fromkeys(["factors", "hierarchies", "orderings"], 0)

    def count(name, kind):
        original = kind.__init__

        def counted(self, *arguments):
            counts[name] += 1
            original(self, *arguments)

        monkeypatch.setattr(kind, "__init__", counted)

    for name, kind in zip(counts, (Direct, Hierarchy, Ordering), strict=True):
        count(name, kind)
    return counts
