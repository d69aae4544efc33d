"""A file that is being read: its bytes, its text, and the messages that name it."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import warnings
from collections.abc import Iterator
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
            if (flag := getattr(self, name)) is not None:
                check_flag(name, flag, optional=True)
                object.__setattr__(self, name, bool(flag))  # NumPy's False is not False
        check_count("title_lines", self.title_lines or 0, 0)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.names not in (None, "exact", "merged"):
            raise InputError(f"names must be 'exact' or 'merged', not {self.names!r}.")
        if self.delimiter and (len(self.delimiter.encode()) > 1 or self.delimiter in '"\r\n'):
            raise InputError(f"The delimiter must be one ASCII character, not {self.delimiter!r}.")


class Source:
    def __init__(self, path: AnyPath, dialect: Dialect | None = None) -> None:
        self.dialect = dialect or Dialect()
        self.path = Path(path)
        self.sheet: str | None = None
        if found := re.fullmatch(r"(?i)(.*\.xls[xm])#(.+)", os.fspath(path)):  # book.xlsx#edges
            self.path, self.sheet = Path(found[1]), found[2]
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
        place = self.path if line is None else f"{self.path}, {unit} {line}"
        return InputError(f"{place}: {cause}")

    def warn(self, cause: str) -> None:
        warnings.warn(f"{self.path}: {cause}", FileWarning, stacklevel=2)

    @contextmanager
    def parsing(self, kind: str) -> Iterator[None]:
        """Other libraries' readers raise anything at all on a broken file."""
        try:
            yield
        except InputError as error:
            if str(error).startswith(str(self.path)):
                raise
            raise self.error(str(error)) from None
        except KeyError as error:
            raise self.error(f"it cannot be read as {kind}: it has no {error}") from None
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                raise self.error(error.strerror) from None
            raise self.error(f"it cannot be read as {kind}: {str(error) or repr(error)}") from None

    def require(self, size: float) -> None:
        advice = "graphssl.distributed takes edge lists of any size, uncompressed or in parts."
        with self.parsing("a file"):
            require_memory(size, "Reading it", advice)

    def open(self) -> Any:
        return COMPRESSED.get(self.path.suffix.lower(), open)(self.path, "rb")

    def read(self, swelling: int = SWELLING) -> bytes:
        """The bytes, if there is room for `swelling` times as many."""
        blocks = []
        with self.parsing("a compressed file"), self.open() as file:
            self.require(swelling * self.path.stat().st_size)
            if self.path.is_file() and not self.zipped:
                return bytes(file.read())
            while block := file.read(BLOCK):  # the size is not known, so it is checked as it grows
                blocks.append(block)
                self.require(swelling * sum(map(len, blocks)))
        return b"".join(blocks)

    def utf8(self, swelling: int = SWELLING) -> bytes:
        data = self.read(swelling)
        if self.dialect.encoding == Dialect.encoding and data.isascii() and b"\0" not in data:
            return data
        return self._decoded(data).encode()

    def text(self, swelling: int = SWELLING) -> str:
        return with_line_feeds(self.utf8(swelling)).decode()

    def _decoded(self, data: bytes) -> str:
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


def with_line_feeds(text: bytes) -> bytes:
    """In place of every kind of line end."""
    if b"\r" not in text:
        return text
    return re.sub(rb"\r+\n|\r", b"\n", text.replace(b"\r\n", b"\n"))
