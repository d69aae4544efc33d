"""Property tests for your own plugins. It needs the extra `testing`.

Its modules::

    strategies   Hypothesis strategies for graphs, point sets and labelled problems
    case         one input, and the code that rebuilds it
    running      run a plugin of each kind on a case
    properties   what every plugin must satisfy, and the theorems that one may claim
    checks       search for the smallest input that breaks a property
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
from graphssl.testing.strategies import graphs, point_sets, problems

__all__ = [
    "as_tests",
    "check",
    "check_coarsening",
    "check_interpolation",
    "check_rule",
    "check_weighting",
    "graphs",
    "point_sets",
    "problems",
    "replay",
]
