"""A Dask DataFrame, Parquet or CSV, as delayed parts that each give two ends and a weight."""

import glob
import gzip
import os
from collections.abc import Hashable
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from pyarrow.dataset import dataset

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, listing
from graphssl.files.edges import edge_columns, edge_table, edge_weights, end_columns
from graphssl.files.formats import READABLE
from graphssl.files.headers import NoRows
from graphssl.files.source import Dialect, Source
from graphssl.files.table import PARQUET, plain
from graphssl.graph.matrices import bad_weight

PART, SAMPLE = 2**25, 2**16  # bytes of text


@dataclass(frozen=True)
class Parts:
    frames: list[Any]  # delayed, with the columns source, target and weight
    kind: type  # of the names: int64, uint64, or object for strings


def read_parts(edges: Any, weight: Hashable | None, dialect: Dialect | None) -> Parts:
    if isinstance(edges, str | os.PathLike):
        source, pattern = Source(edges, dialect), os.fspath(edges)
        paths = [pattern] if source.path.exists() else sorted(glob.glob(pattern)) or [pattern]
        if source.suffix in (*READABLE, ".jsonl"):
            raise source.error("Dask reads only edge lists, as text or Parquet.")
        if source.suffix not in PARQUET and not source.path.is_dir():
            return _text_parts(source, paths, None if weight is None else str(weight))
        with source.parsing("Parquet"):
            edges = _parquet(source, paths)
    if not isinstance(edges, dd.DataFrame):
        raise InputError(
            f"edges must be a Dask DataFrame, or a Parquet or CSV path, not {type(edges).__name__}."
        )
    columns = list(edges.columns)
    if (ends := end_columns(map(str, columns))) is None:
        raise InputError(
            f"The edges need the columns 'source' and 'target', not {listing(columns)}."
        )
    chosen = [columns[j] for j in ends]
    chosen += [c for c in columns if weight is not None and plain(str(c)) == plain(str(weight))][:1]
    if weight not in (None, "weight") and len(chosen) < 3:
        raise InputError(f"The edges have no column {weight!r}, only {listing(columns)}.")
    unknown = [c for c in chosen[:2] if edges[c].dtype == "category" and not edges[c].cat.known]
    if unknown:
        raise InputError(
            f"Give the column {unknown[0]!r} its own type, and not unknown categories."
        )
    types = [getattr(t, "categories", pd.Index([], t)).dtype for t in edges.dtypes[chosen[:2]]]
    kinds = {t.kind for t in types}
    if not (kinds <= set("iu") or kinds <= set("OU")):
        found = " and ".join(map(str, types))
        raise InputError(f"source and target must both be integers or both strings, not {found}.")
    kind = np.uint64 if kinds == {"u"} else np.int64 if "i" in kinds else object
    return Parts([dask.delayed(_checked)(part) for part in edges[chosen].to_delayed()], kind)


def _parquet(source: Source, paths: list[str]) -> Any:
    """Dask would go by the first file's columns alone."""
    files = list(dataset(paths if len(paths) > 1 else paths[0]).get_fragments())
    for file in files:
        if differ := set(file.physical_schema.names) ^ set(files[0].physical_schema.names):
            raise source.error(f"{file.path} differs from the first file in {listing(differ)}.")
    return dd.read_parquet([file.path for file in files], index=False, dtype_backend="pyarrow")


def _checked(frame: Any) -> Any:
    ends = frame.iloc[:, :2].set_axis(["source", "target"], axis=1)
    if ends.isna().any(axis=None):
        raise InputError("An edge lacks one of its two ends.")
    if (
        len({t.kind for t in ends.dtypes}) > 1
        and max(ends.max(numeric_only=True), default=0) >= 2**63
    ):
        raise InputError("Names of 2**63 or more need source and target both to be unsigned.")
    if frame.shape[1] < 3 or not len(frame):
        return ends
    given = frame.iloc[:, 2]
    if given.dtype.kind in "biuf":  # a null is a missing weight, and NaN a bad one
        weights = (given if isinstance(given.dtype, np.dtype) else given.fillna(1)).to_numpy(float)
    else:
        weights = np.array([w if isinstance(w, Real | Decimal) else np.nan for w in given], float)
    if not (valid := (weights >= 0) & (weights < np.inf)).all():
        row = [int(valid.argmin())]
        raise bad_weight(*(frame.iloc[row, j].tolist()[0] for j in range(3)))
    return ends.assign(weight=weights)


class _Excerpt(Source):
    """Part of a text file, read as one machine would read it."""

    def __init__(self, name: str, dialect: Dialect, content: bytes) -> None:
        super().__init__(name, dialect)
        self.content = content

    def bytes(self) -> bytes:
        return self.content


def _text_parts(source: Source, paths: list[str], weight: str | None) -> Parts:
    frames = []
    if ",\n".encode(source.dialect.encoding)[-2:] != b",\n":
        raise source.error("Dask cuts files at line ends, and cannot in this encoding. Use UTF-8.")
    for path in paths:
        with Source(path).parsing("text"):
            head = _piece(path, 0, SAMPLE)
            sizes = (
                [(0, None)]
                if source.zipped
                else [(k, PART) for k in range(0, os.path.getsize(path) or 1, PART)]
            )
        first, *rest = (dask.delayed(_piece)(os.path.abspath(path), *place) for place in sizes)
        try:
            table = edge_table(_Excerpt(path, source.dialect, head))
        except NoRows:
            if len(head) < SAMPLE:
                continue
            raise
        edge_columns(table, weight)  # a missing one is an error now, and not on a worker
        dialect = replace(source.dialect, delimiter=table.delimiter, header=bool(table.names))
        top = b"".join(head.splitlines(keepends=True)[: table.lines[0] - 1])
        frames.append(dask.delayed(_parsed)(path, dialect, b"", first, weight))
        for k, content in enumerate(rest, 2):
            frames.append(dask.delayed(_parsed)(f"{path}, part {k}", dialect, top, content, weight))
    return Parts(frames, object)


def _piece(path: str, start: int, size: int | None) -> bytes:
    """The lines that start in about this range of bytes. A gzipped file is read only from 0."""
    with (gzip.open if Source(path).zipped else open)(path, "rb") as file:
        if start:
            file.seek(start - 1)
            file.readline()
        if size is None:
            return bytes(file.read())
        left = start + size - file.tell()
        return bytes(file.read(left - 1) + file.readline()) if left > 0 else b""


def _parsed(name: str, dialect: Dialect, top: bytes, content: bytes, weight: str | None) -> Any:
    try:
        table = edge_table(_Excerpt(name, dialect, top + content))
    except NoRows:
        return pd.DataFrame({"source": [], "target": []}, dtype=object)
    a, b, w = edge_columns(table, weight)
    frame = pd.DataFrame({"source": table.texts(a), "target": table.texts(b)}, dtype=object)
    if (blank := (frame == "").any(axis=1)).any():
        raise table.error("this edge lacks one of its two ends.", int(blank.argmax()))
    return frame if w is None else frame.assign(weight=edge_weights(table, w))


def hashes(names: Array) -> Array:
    """Which decide where nodes live. Different integers never share one."""
    return np.asarray(pd.util.hash_array(names, categorize=names.dtype == object))
