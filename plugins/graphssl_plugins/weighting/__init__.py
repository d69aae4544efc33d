"""Weightings: each is given a block of edges, and returns one weight an edge."""
