"""A file that is being read: its bytes, its text, and the messages that name it."""

import builtins
import bz2
import codecs
import gzip
import lzma
import os
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphssl._utils.errors import FileWarning, InputError
from graphssl._utils.memory import require_memory
from graphssl._utils.options import check_count, check_flag

AnyPath = str | os.PathLike[str]
COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SWELLING = 10  # bytes of memory for a byte of text
BLOCK = 2**24


@dataclass(frozen=True)
class Dialect:
    """How a table is written. What is None is worked out, or is an error if it is ambiguous.

    Attributes:
        names: "exact" takes NA for a name, and 7 and 7.0 for two. "merged" takes those for one.
        title_lines: How many lines lie above the table.
        comments: Whether a line that starts with # or % is a comment.
    """

    delimiter: str | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    names: str | None = None
    title_lines: int | None = None
    comments: bool | None = None

    def __post_init__(self) -> None:
        for name in "header", "comments":
            check_flag(name, flag := getattr(self, name), optional=True)
            object.__setattr__(self, name, flag if flag is None else bool(flag))  # not NumPy's
        check_count("title_lines", self.title_lines or 0, 0)
        if self.names not in (None, "exact", "merged"):
            raise InputError(f"names must be 'exact' or 'merged', not {self.names!r}.")
        if self.delimiter and (len(self.delimiter.encode()) > 1 or self.delimiter in '"\r\n'):
            raise InputError(f"The delimiter must be one ASCII character, not {self.delimiter!r}.")


class Source:
    def __init__(self, path: AnyPath, dialect: Dialect | None = None) -> None:
        sheet = re.fullmatch(r"(?i)(.*\.xls[xm])#(.+)", os.fspath(path))  # book.xlsx#edges
        self.sheet: str | None = sheet[2] if sheet else None
        self.path, self.dialect = Path(sheet[1] if sheet else path), dialect or Dialect()
        name = Path(self.path.name.lower())
        self.zipped = name.suffix in COMPRESSED
        self.suffix = Path(name.stem).suffix if self.zipped else name.suffix
        self.notes: list[str] = []

    @staticmethod
    def of(path: AnyPath, dialect: Dialect | None) -> Source:
        """The command passes its own Source in place of a path, to get the notes."""
        return path if isinstance(path, Source) else Source(path, dialect)

    def __fspath__(self) -> str:
        return str(self.path)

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
        advice = "graphssl.distributed takes edge lists of any size, uncompressed or in parts."
        with self.parsing("a file"):
            require_memory(size, "Reading it", advice)

    def open(self) -> Any:
        return COMPRESSED.get(self.path.suffix.lower(), open)(self.path, "rb")

    def bytes(self) -> bytes:
        """A pipe or a compressed file does not tell its size, so that is checked as it grows."""
        blocks = []
        with self.parsing("a compressed file"), self.open() as file:
            self.require(SWELLING * (size := self.path.stat().st_size))
            while block := file.read(max(size, BLOCK) if self.zipped or not size else size):
                blocks.append(block)
                self.require(SWELLING * sum(map(len, blocks)))
        return b"".join(blocks)

    def utf8(self) -> builtins.bytes:
        data = self.bytes()
        plain = self.dialect.encoding == Dialect.encoding and data.isascii() and b"\0" not in data
        return data if plain else self._decoded(data).encode()

    def _decoded(self, data: builtins.bytes) -> str:
        encoding = self.dialect.encoding
        try:
            text = data.decode(encoding)
        except LookupError:
            raise self.error(f"there is no encoding {encoding!r}.") from None
        except UnicodeDecodeError as error:
            line = len((error.object[: error.start] + b".").splitlines())
            advice = "Save it as UTF-8 text, or give --encoding, such as cp1252 or utf-16."
            raise self.error(f"this is not {error.encoding} text. {advice}", line) from None
        if "\0" in text:
            raise self.error("it holds NUL characters. If it is text, try --encoding utf-16-le.")
        # One encoding given for several files would garble those of them that are in UTF-8.
        doubtful = not codecs.lookup(encoding).name.startswith("utf") and not data.isascii()
        if doubtful and data.decode(errors="ignore").encode() == data:
            raise self.error(
                f"it is UTF-8, not {encoding}. --encoding is for every file, unless "
                "--other-encoding names another for those beside GRAPH."
            )
        return text.replace("\ufeff", "")  # files that were joined have several byte-order marks

    def text(self) -> str:
        """With every kind of line end as a line feed."""
        text = self._decoded(self.bytes())
        return re.sub(r"\r+\n|\r", "\n", text.replace("\r\n", "\n")) if "\r" in text else text
