"""Refuse work that cannot fit, before its memory is taken."""

lazy import psutil

from graphssl._utils import cgroups
from graphssl._utils.errors import InputError

ALWAYS_FITS = 2**27  # bytes; below this the system is not even asked


def require_memory(size: float, what: str, advice: str, gpu: bool = False) -> None:
    """Raise an InputError unless `size` more bytes are free, within any container's limit.

    Args:
        what: The work, as the subject of the message: "The complete graph".
        advice: A sentence that says what to do instead.
    """
    if size < ALWAYS_FITS:
        return
    free = _free_gpu_bytes() if gpu else _free_host_bytes()
    if size > free:
        memory = "GPU memory" if gpu else "memory"
        raise InputError(
            f"{what} would need {size / 1e9:,.1f} GB of {memory}, "
            f"and {free / 1e9:,.1f} GB is free. {advice}"
        )


def _free_host_bytes() -> int:
    return int(min(psutil.virtual_memory().available, cgroups.memory_headroom()))


def _free_gpu_bytes() -> int:
    import cupy

    unallocated, _ = cupy.cuda.runtime.memGetInfo()
    # CuPy keeps the blocks of deleted arrays for reuse, and the driver counts those as taken.
    return int(unallocated + cupy.get_default_memory_pool().free_bytes())
