"""A stand-in for CuPy on NumPy and SciPy, so that the GPU code is tested with no card.

It follows CuPy 14, and refuses what CuPy refuses. docs/contributing.md says what it cannot check.

modules      `import cupy`, for the length of one test
array        the array: its operators, indexing and methods
functions    NumPy's functions, called on such arrays
signatures   which functions and methods CuPy has, and their parameters
sparse       cupyx.scipy.sparse
raw          RawModule, which holds each launch to the kernel's declaration in its .cu file
kernels      what each of those kernels computes, in NumPy
elementwise  ElementwiseKernel
"""
