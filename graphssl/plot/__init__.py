"""Pictures, by matplotlib. Each function draws on `ax`, or a new figure, and returns the axes."""

from graphssl._utils.extras import needs

with needs("plot", "Drawing"):
    from graphssl.plot.drawing import hierarchy, result
    from graphssl.plot.scores import confusion, coverage, evaluation
from graphssl.plot.layouts import layout

__all__ = ["confusion", "coverage", "evaluation", "hierarchy", "layout", "result"]
