"""Refuse work that cannot fit, before its memory is taken."""

from graphssl._utils.errors import InputError

ALWAYS_FITS = 2**27  # bytes; below this the system is not even asked


def require_memory(size: float, what: str, advice: str, gpu: bool = False) -> None:
    """Raise an InputError unless `size` more bytes are free."""
    if size >= ALWAYS_FITS and size > (free := _free_bytes(gpu)):
        raise InputError(
            f"{what} would need {size / 1e9:,.1f} GB of {'GPU ' * gpu}memory, "
            f"and {free / 1e9:,.1f} GB is free. {advice}"
        )


def _free_bytes(gpu: bool) -> int:
    if gpu:
        import cupy

        return int(cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes())
    import psutil

    return int(psutil.virtual_memory().available)
