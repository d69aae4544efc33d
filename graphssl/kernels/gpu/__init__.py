"""What a GPU needs besides the core's own array code, which CuPy runs as it is.

Importing this imports CuPy, or raises an InputError that says how to get it.

card        kernels and uploads
graphs      symmetry and components
neighbours  distances, and candidates for the nearest

operator.cu has the kernels of `solvers.gpu`.
"""

from graphssl._utils.errors import InputError

try:
    import cupy

    cupy.cuda.runtime.getDeviceCount()
except (ImportError, RuntimeError) as error:
    raise InputError(
        "solver='gpu' needs an NVIDIA GPU and CuPy: pip install cupy-cuda13x, or cupy-cuda12x for "
        f"CUDA 12. Here: {str(error).strip().splitlines()[0]}"
    ) from error
