"""A Dask DataFrame, Parquet or CSV, as delayed parts that each give two ends and a weight."""

import glob
import os
from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.bytes import read_bytes

from graphssl.arrays import Array
from graphssl.errors import InputError, listing
from graphssl.files.edges import edge_columns, edge_table, edge_weights, end_columns
from graphssl.files.source import Dialect, Source
from graphssl.files.table import PARQUET, plain
from graphssl.matrices import bad_weight

PART = 2**25  # bytes of text


@dataclass(frozen=True)
class Parts:
    frames: list[Any]  # delayed, with the columns source, target and weight
    integers: bool  # or else strings


def read_parts(edges: Any, weight: Hashable | None, dialect: Dialect | None) -> Parts:
    if isinstance(edges, str | os.PathLike):
        source = Source(edges, dialect)
        if source.suffix not in PARQUET and not source.path.is_dir():
            return _text_parts(source, os.fspath(edges), None if weight is None else str(weight))
        with source.parsing("Parquet"):
            edges = dd.read_parquet(os.fspath(edges), dtype_backend="pyarrow")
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
    kinds = [getattr(t, "categories", pd.Index([], t)).dtype.kind for t in edges.dtypes[chosen[:2]]]
    if not (set(kinds) <= set("iu") or set(kinds) <= set("OU")):
        found = " and ".join(map(str, edges.dtypes[chosen[:2]]))
        raise InputError(f"source and target must both be integers or both strings, not {found}.")
    return Parts(
        [dask.delayed(_checked)(part) for part in edges[chosen].to_delayed()], kinds[0] in "iu"
    )


def _checked(frame: Any) -> Any:
    ends = frame.iloc[:, :2].set_axis(["source", "target"], axis=1)
    if ends.isna().any(axis=None):
        raise InputError("An edge lacks one of its two ends.")
    if frame.shape[1] < 3 or not len(frame):
        return ends
    given = frame.iloc[:, 2]
    weights = np.full(len(frame), np.nan)
    if given.dtype.kind in "biuf":  # a null is a missing weight, and NaN a bad one
        weights = (given if isinstance(given.dtype, np.dtype) else given.fillna(1)).to_numpy(float)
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


def _text_parts(source: Source, pattern: str, weight: str | None) -> Parts:
    frames = []
    for path in sorted(glob.glob(pattern)) or [pattern]:
        with Source(path).parsing("text"):
            options = (
                {"compression": "gzip", "blocksize": None} if source.zipped else {"blocksize": PART}
            )
            head, (first, *rest) = _pieces(path, options)
        table = edge_table(_Excerpt(path, source.dialect, head))
        edge_columns(table, weight)  # a missing one is an error now, and not on a worker
        dialect = replace(source.dialect, delimiter=table.delimiter, header=bool(table.names))
        top = b"".join(head.splitlines(keepends=True)[: table.lines[0] - 1])
        frames.append(dask.delayed(_parsed)(path, dialect, b"", first, weight))
        for k, content in enumerate(rest, 2):
            frames.append(dask.delayed(_parsed)(f"{path}, part {k}", dialect, top, content, weight))
    return Parts(frames, integers=False)


def _pieces(path: str, options: dict[str, Any]) -> tuple[bytes, list[Any]]:
    head, (pieces,) = read_bytes(Path(path).resolve().as_posix(), b"\n", sample=2**16, **options)
    return head, pieces or [b""]


def _parsed(name: str, dialect: Dialect, top: bytes, content: bytes, weight: str | None) -> Any:
    if not content.strip():
        return pd.DataFrame({"source": [], "target": []}, dtype=object)
    table = edge_table(_Excerpt(name, dialect, top + content))
    a, b, w = edge_columns(table, weight)
    frame = pd.DataFrame({"source": table.texts(a), "target": table.texts(b)}, dtype=object)
    if (blank := (frame == "").any(axis=1)).any():
        raise table.error("this edge lacks one of its two ends.", int(blank.argmax()))
    return frame if w is None else frame.assign(weight=edge_weights(table, w))


def hashes(names: Array) -> Array:
    """Which decide where nodes live. Different integers never share one."""
    return np.asarray(pd.util.hash_array(names, categorize=names.dtype == object))
