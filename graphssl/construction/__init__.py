"""From features and points to weights.

features    read and scale the features of nodes
points      find the neighbours of points
edges       what a weighting plugin is given
weighting   run a weighting plugin
"""
