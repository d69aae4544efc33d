"""What a plugin must satisfy. Each property is a function of a plugin and a case that may raise.

Its modules::

    catalogue    which properties a plugin is held to, and on which inputs
    assertions   when two answers count as equal
    general      of every kind of plugin
    weightings   of weightings
    multilevel   of coarsenings and interpolations
    scores       theorems about a rule's scores
    symmetry     a rule ignores the classes' names and the nodes' order
    reach        a rule's labels travel in its direction, and all the way
    rows         a rule works row by row
"""
