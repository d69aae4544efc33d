"""Solve `(L + diag(shift)) U = B`, and prove that the answer is accurate in every row.

From the rule down to the arithmetic:

solve         Solve and PreparedSystem, which are what a rule calls
workspace     the last system that was prepared on a graph, kept for the next solve
look_ahead    solves for several tags as one block, before a rule asks for each
equation      divides a system into its regular and singular parts, and a right side by sign
transposed    the same for Lᵀ, under which labels are pushed along the edges
singular      components with no shift and no fixed row
nonnegative   solves in rounds, until each row is accurate relative to its own best score
far_nodes     the rows that are left for the later rounds
refinement    passes of any method, each checked against the true residual
solver        the user's choice of solver on one graph, and the methods that it makes
choice        estimates of which method is the quickest
reuse         old factors and hierarchies, under new weights
system        the matrix that a method is given, and the bound on an error

The methods, and what they are made of:

direct        a factorisation, which `superlu` makes if the matrix is sparse
iterative     runs an iteration until the error bound is met
core          what is left of a system once its nodes of low degree are eliminated
krylov        the iterations, each written once over an operator
operator      block operations in SciPy; `compiled` has them in numba, and `gpu` in CUDA
ordering      an order of the nodes that suits the processor's cache
levels        a system on every level of a hierarchy
cycle         those levels as a preconditioner
single_pass   Zhang and Wang's one pass through them
spectrum      the smoothest eigenvectors, for clustering
log           what was done, for the report
"""
