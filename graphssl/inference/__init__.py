"""From a posed problem to a result.

settings      a rule, its options and its solver
problem       those, with a graph and its labels; running the rule gives an answer
rowwise       run a rule on only some of the rows, as Dask does
report        how an answer was reached
labelling     a class for each node, and the ways to read it
result        what `classify` returns. It hands its work to the modules below
calibration   probabilities, and confidence that is the chance of being right
explanation   which labels a class rests on
influence     how much each label has to do with one node
contradiction which labels the others speak against
prediction    classes for new nodes
newcomers     new nodes by name, as a matrix of weights
overview      a result as a small table
"""
