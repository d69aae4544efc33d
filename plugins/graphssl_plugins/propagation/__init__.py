"""Rules: each says which system to solve, and leaves how to `solve`."""
