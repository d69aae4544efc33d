"""Property tests for your own plugins. It needs the extra `testing`.

Its modules::

    checks       the functions that a plugin's author calls
    strategies   Hypothesis strategies for graphs, point sets and labelled problems
    shapes       the paths, rings, stars and meshes that serve as large graphs
    case         one input, and the code that rebuilds it
    inputs       the cases on which properties are tried
    running      run a plugin of each kind on a case
    properties   what every plugin must satisfy, and what one may declare or claim
    search       find the smallest case that breaks a property
    message      say what went wrong, and how to see it again
"""

from graphssl._utils.extras import needs

with needs("testing", "Testing a plugin"):
    import hypothesis  # noqa: F401

from graphssl.testing.checks import (
    as_tests,
    check,
    check_coarsening,
    check_interpolation,
    check_rule,
    check_weighting,
    replay,
)
from graphssl.testing.strategies import (
    graphs,
    long_paths,
    meshes,
    point_sets,
    problems,
    unequal_stars,
)

__all__ = [
    "as_tests",
    "check",
    "check_coarsening",
    "check_interpolation",
    "check_rule",
    "check_weighting",
    "graphs",
    "long_paths",
    "meshes",
    "point_sets",
    "problems",
    "replay",
    "unequal_stars",
]
