"""The hot loops: `compiled` has those for numba, and `gpu` those for CUDA."""
