"""The formats of graph that are not tables."""

from graphssl.files.formats.networks import naming_advice
from graphssl.files.formats.reading import READABLE, read_format
from graphssl.files.formats.writing import WRITABLE, write_format

__all__ = ["READABLE", "WRITABLE", "naming_advice", "read_format", "write_format"]
