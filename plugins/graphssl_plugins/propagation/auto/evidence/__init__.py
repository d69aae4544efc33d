"""All that is known of each node and class before any beliefs are passed. None of it is trained.

labels.py        the given labels, and the classes that each component has
tempering.py     keeps very heavy edges from drowning the others
walks.py         four random walks from the labels
leans.py         which way each walk leans at a node
gaps.py          regions with too few labels, which may be a class that nobody labelled
roles.py         each node's place in the graph, such as its degree
regression.py    ridge regression, with leave-one-out predictions
anchors.py       the same with a kernel
descriptions.py  the nodes' features, or the points, in several bases
fits.py          regressions on those
checks.py        how well each input foretells the given labels
summary.py       the classes and the task as a whole
gathering.py     all of these, as the network's inputs
"""
