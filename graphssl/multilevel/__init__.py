"""The multilevel scheme (Zhang and Wang, section 3).

scheme      the choice of plugins and options, and one step of coarsening
hierarchy   coarsen, and the levels that it gives
settings    Multilevel, the solver's options
levels      a system on every level
cycle       the levels as a preconditioner
single      the paper's single pass
spectrum    the smoothest eigenvectors, for clustering
"""
