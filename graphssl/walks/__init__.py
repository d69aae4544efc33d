"""Random walks on a graph (Zhou and Schölkopf, section 3).

Every function takes a graph as `classify` does, and returns arrays in node order. A directed graph
counts as W + Wᵀ. The lazy walk follows an edge with probability `alpha`, and otherwise stays.
"""

from graphssl.walks.green import evidence, green_matrix
from graphssl.walks.lazy import return_times, stationary_distribution, transition_matrix
from graphssl.walks.times import commute_times, hitting_times

__all__ = [
    "commute_times",
    "evidence",
    "green_matrix",
    "hitting_times",
    "return_times",
    "stationary_distribution",
    "transition_matrix",
]
