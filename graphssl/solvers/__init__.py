"""Solve `(L + diag(shift)) U = B`, and prove that the answer is accurate in every row.

solve         what a rule calls: fixed rows and signed right sides
floating      components with no shift and no fixed row
rounds        rows that are too small to resolve beside the others are solved again
refinement    passes of any method, each checked against the true residual
choice        which methods to try
direct        a sparse factorisation
iterative     runs an iteration (krylov) over an operator (operator, compiled, gpu)
levels        a system on every level of a hierarchy
cycle         those levels as a preconditioner
single_pass   Zhang and Wang's one pass through them
spectrum      the smoothest eigenvectors, for clustering
"""
