"""Coarsenings: each says which nodes go on to the next level."""
