"""The checked graph, and the ways to make one from weights.

affinity    AffinityGraph, which every rule and solver works on
traversal   components, reachability and bandwidth, by breadth-first search
nodes       checks on the names and their order
matrices    from a sparse matrix; every graph is checked here
networks    from a NetworkX graph
tables      from a table of edges
edge_types  weights for the kinds of edge
inputs      from whichever of these the user gave
"""
