"""The numba loops over a sparse matrix. Importing any of them imports numba.

lanes    a row of scores as one SIMD value
kernels  the loops
chunks   run them on all cores
hashing  from names to codes
sorting  from a list of edges to a matrix
"""
