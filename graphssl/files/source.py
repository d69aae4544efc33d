"""A file that is being read."""

import gzip
import os
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from graphssl._utils.errors import FileWarning, InputError
from graphssl._utils.memory import require_memory
from graphssl._utils.options import check_flag

AnyPath = str | os.PathLike[str]
SWELLING = 12  # bytes of memory for a byte of text
BLOCK = 2**26


@dataclass(frozen=True)
class Dialect:
    """How a table is written. What is None is worked out, or is an error if it is ambiguous."""

    delimiter: str | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    names: str | None = None

    def __post_init__(self) -> None:
        check_flag("header", self.header, optional=True)


class Source:
    def __init__(self, path: AnyPath, dialect: Dialect | None = None) -> None:
        self.path, self.dialect = Path(path), dialect or Dialect()
        name = self.path.name.lower()
        self.suffix, self.zipped = Path(name.removesuffix(".gz")).suffix, name.endswith(".gz")
        self.notes: list[str] = []

    def note(self, fact: str) -> None:
        """Record how the file was read, for the command's summary."""
        self.notes.append(fact)

    def error(self, cause: str, line: int | None = None, unit: str = "line") -> InputError:
        return InputError(f"{self.path}{'' if line is None else f', {unit} {line}'}: {cause}")

    def warn(self, cause: str) -> None:
        warnings.warn(f"{self.path}: {cause}", FileWarning, stacklevel=2)

    def warn_of_twins(self, names: Collection[str], what: str) -> None:
        """Names that differ only in case, or in how an accent is coded, stay different."""
        text = "\0".join(names)
        folded = unicodedata.normalize("NFKC", text).casefold()
        if folded != text and len(set(keys := folded.split("\0"))) < len(names) == len(keys):
            first = dict(zip(keys, names, strict=True))
            a, b = next((a, first[k]) for a, k in zip(names, keys, strict=True) if a != first[k])
            self.warn(f"{a!r} and {b!r} look alike, and are read as different {what}.")

    @contextmanager
    def parsing(self, kind: str) -> Iterator[None]:
        """Other libraries' readers raise anything at all on a broken file."""
        try:
            yield
        except Exception as error:
            if isinstance(error, InputError) and str(error).startswith(str(self.path)):
                raise
            if isinstance(error, InputError) or getattr(error, "strerror", None):
                raise self.error(getattr(error, "strerror", None) or str(error)) from None
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            raise self.error(f"it cannot be read as {kind}: {cause or repr(error)}") from None

    def require(self, size: float) -> None:
        require_memory(size, "Reading it", "graphssl.distributed takes edge lists of any size.")

    def bytes(self) -> bytes:
        blocks: list[bytes] = []
        with self.parsing("gzip"), (gzip.open if self.zipped else open)(self.path, "rb") as file:
            self.require(SWELLING * (size := self.path.stat().st_size))
            while block := file.read(size + 2**16 if size and not self.zipped else BLOCK):
                blocks.append(block)
                self.require(SWELLING * sum(map(len, blocks)))
        return b"".join(blocks)

    def text(self) -> str:
        """With every kind of line end as a line feed."""
        try:
            text = self.bytes().decode(self.dialect.encoding)
        except LookupError:
            raise self.error(f"there is no encoding {self.dialect.encoding!r}.") from None
        except UnicodeDecodeError as error:
            line = len((error.object[: error.start] + b".").splitlines())
            advice = "Save it as UTF-8 text, or give --encoding, such as cp1252 or utf-16."
            raise self.error(f"this is not {error.encoding} text. {advice}", line) from None
        if "\0" in text:
            raise self.error("this is not text in one-byte characters. Try --encoding utf-16-le.")
        return re.sub(r"\r+\n|\r", "\n", text.replace("\r\n", "\n")) if "\r" in text else text
