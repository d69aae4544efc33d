"""A disk cache for compiled code, whose failures cost only the time to compile again.

numba's own raises when the disk is full or a file is cut short, and it runs whatever machine code
a damaged file holds. It has no setting for either, so this extends its classes.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


class OptionalCache(FunctionCache):  # type: ignore[misc]
    """The compiled versions of one function. An "overload" is the one for some argument types."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _ChecksummedFiles(self._cache_file)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise nearly anything
            with suppress(OSError):
                self.flush()  # saving reads the index too, so it needs a sound one
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # The disk may be full or read-only, and then a damaged index is also still there.
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _ChecksummedFiles:
    """numba's index and data files, with a checksum beside each entry."""

    def __init__(self, files: Any) -> None:
        self.files = files

    def save(self, key: Any, entry: Any) -> None:
        pickled = dumps(entry)
        self.files.save(key, (zlib.crc32(pickled), pickled))

    def load(self, key: Any) -> Any:
        """The entry, or None if it is missing or damaged."""
        stored = self.files.load(key)
        if stored is None:
            return None
        checksum, pickled = stored
        return pickle.loads(pickled) if zlib.crc32(pickled) == checksum else None

    def flush(self) -> None:
        self.files.flush()
