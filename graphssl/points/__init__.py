"""From points to neighbours.

features      read and check a matrix of features
distances     exact distances between given pairs
copies        identical rows
neighbours    who is joined to whom: the k nearest, a ball, everyone, or the user's own
nearest       the searches for the k nearest (tiles, hnsw), and the check of their candidates
ball          the search within a radius
"""
