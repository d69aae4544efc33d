"""Refuse work that cannot fit, before its memory is taken."""

from graphssl.errors import InputError

ALWAYS_FITS = 2**27  # bytes; below this the system is not even asked


def require_memory(size: float, what: str, advice: str) -> None:
    """Raise an InputError unless `size` more bytes are free."""
    if size < ALWAYS_FITS:
        return
    import psutil

    free = psutil.virtual_memory().available
    if size > free:
        raise InputError(
            f"{what} would need {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            f"{advice}"
        )
