"""Standard output, which takes all of what is written or makes the command fail."""

import os
import sys
from collections.abc import Iterable


def emit(blocks: Iterable[bytes]) -> None:
    stream = sys.stdout.buffer
    try:
        for block in blocks:
            rest = memoryview(block)
            while rest:  # an unbuffered stream may take only a part, and says how much
                rest = rest[stream.write(rest) or 0 :]
        stream.flush()
    except OSError:
        # Python would try the rest again on its way out, complain, and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def show(text: object) -> None:
    """Text for a person, in the terminal's encoding."""
    emit([f"{text}\n".encode(sys.stdout.encoding, "backslashreplace")])
