"""Coarsening (Zhang and Wang, section 3). The solvers that use it are in `solvers`.

scheme      the choice of plugins and options, and one step of coarsening
hierarchy   coarsen, and the levels that it gives
settings    Multilevel, the solver's options
"""
