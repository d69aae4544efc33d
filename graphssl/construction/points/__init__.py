"""From points to a graph.

building        from_points
space           rescale and denoise
neighbourhoods  who is joined to whom: the k nearest, a ball, everyone, or the user's own
copies          find identical rows
places          link them so that none is a hub
knots           join nearly identical rows to their surroundings
search          which search runs: a KD-tree, exact (over products and tiles), ball or hnsw
features        the points as a rule sees them
fitted          join new points to a finished graph
"""
