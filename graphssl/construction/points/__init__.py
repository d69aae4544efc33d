"""From points to a graph.

building        from_points
space           rescale and denoise
neighbourhoods  who is joined to whom: the k nearest, a ball, everyone, or the user's own
copies          identical rows
search          which search runs: a KD-tree, exact (over products and tiles), ball or hnsw
fitted          join new points to a finished graph
"""
