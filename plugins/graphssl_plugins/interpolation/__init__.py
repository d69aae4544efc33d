"""Interpolations: each says how the fine nodes take their values from the coarse ones."""
