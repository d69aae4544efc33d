"""Which nodes to label next.

task.py       `suggest`
positions.py  a place for each node, near those that are likely to share its class
covering.py   the choice of places that are near to the most others
"""
