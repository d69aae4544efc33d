"""The formats of graph that are not tables."""

from graphssl.files.formats.reading import READABLE, read_format
from graphssl.files.formats.writing import write_format

__all__ = ["READABLE", "read_format", "write_format"]
