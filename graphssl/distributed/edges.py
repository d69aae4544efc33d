"""A Dask DataFrame, Parquet or CSV, as delayed parts that each give two ends and a weight."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.dataset import dataset

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, listing
from graphssl.files.edge_columns import Asked, describe, edge_columns
from graphssl.files.edges import check_ends, edges_of, open_edges, without_dicts
from graphssl.files.formats import READABLE
from graphssl.files.headers import WEIGHTS, end_columns, plain
from graphssl.files.layout import Layout, NoRows
from graphssl.files.names import checked_names
from graphssl.files.source import Dialect, Source
from graphssl.files.stored import PARQUET, WORKBOOKS, read_parquet
from graphssl.files.table import Table
from graphssl.graph.matrices import bad_weight

PART = 2**25  # bytes of text
SAMPLE = 2**22  # bytes, which show how a file is laid out
ROWS = 2**21  # of Parquet, in a part


@dataclass(frozen=True)
class Parts:
    frames: list[Any]  # delayed, with the columns source, target and weight
    kind: type  # of the names: int64, uint64, or object for strings
    file: Source | None = None


def read_parts(edges: Any, asked: Asked, dialect: Dialect | None) -> Parts:
    if asked.bipartite:
        raise InputError("bipartite=True works only on one machine.")
    if isinstance(edges, dd.DataFrame):
        return _frame_parts(edges, asked)
    if not isinstance(edges, str | os.PathLike):
        raise InputError(
            f"edges must be a Dask DataFrame, or a Parquet or CSV path, not {type(edges).__name__}."
        )
    file, pattern = Source.of(edges, dialect), os.fspath(edges)
    paths = [pattern] if file.path.exists() else sorted(glob.glob(pattern)) or [pattern]
    files = [Source(path, file.dialect) for path in paths]  # a pattern tells no format
    for source in files:
        if source.suffix in (*READABLE, *WORKBOOKS, ".jsonl"):
            raise source.error("Dask reads only edge lists, as text or Parquet.")
    parquet = {source.suffix in PARQUET or source.path.is_dir() for source in files}
    if len(parquet) > 1:
        raise file.error("it matches both Parquet and text files.")
    parts = (_parquet_parts if parquet.pop() else _text_parts)(files, asked)
    file.notes += dict.fromkeys(note for source in files for note in source.notes)
    return replace(parts, file=file)


def _frame_parts(edges: Any, asked: Asked) -> Parts:
    columns, weight = list(edges.columns), asked.weight
    chosen: list[Any] = [asked.source, asked.target]
    if chosen == [None, None] and (ends := end_columns(map(str, columns))):
        chosen = [columns[j] for j in ends]
    if not set(chosen) <= set(columns):
        raise InputError(
            "The edges need the columns 'source' and 'target', or those that source= and target= "
            f"name, not {listing(columns)}."
        )
    if weight is not None:
        wanted = WEIGHTS if asked.any_weight else [plain(weight)]
        chosen += [c for name in wanted for c in columns if plain(str(c)) == name][:1]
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
    kind = _name_type(kinds <= set("iu"), kinds == {"u"})
    return Parts([dask.delayed(_checked)(part) for part in edges[chosen].to_delayed()], kind)


def _name_type(are_integers: bool, are_unsigned: bool) -> type:
    if not are_integers:
        return object
    return np.uint64 if are_unsigned else np.int64


def _checked(frame: Any) -> Any:
    ends = frame.iloc[:, :2].set_axis(["source", "target"], axis=1)
    if ends.isna().any(axis=None):
        raise InputError("An edge lacks one of its two ends.")
    differ_in_sign = len({dtype.kind for dtype in ends.dtypes}) > 1
    if differ_in_sign and max(ends.max(numeric_only=True), default=0) >= 2**63:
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


def _edges(table: Table, asked: Asked, kind: type) -> Any:
    """A part of a file, by the rules of one machine."""
    roles = edge_columns(table.load(), asked)
    edges = edges_of(table, roles, asked, integers=kind is not object)
    check_ends(table, edges)
    frame = edges.to_pandas()
    for end in "source", "target":
        if kind is not object:
            with table.source.parsing("whole numbers of one type"):
                frame[end] = table.columns[roles[end]].cast(pa.from_numpy_dtype(kind)).to_numpy()
        else:
            names = list(frame[end].unique())
            if (checked := checked_names(table.source, names)) != names:
                frame[end] = frame[end].map(dict(zip(names, checked, strict=True)))
    return frame


def _parquet_parts(files: list[Source], asked: Asked) -> Parts:
    pieces: list[tuple[Source, range | None]] = []
    for source in files:
        with source.parsing("Parquet"):
            pieces += _row_groups(source)
    if not pieces:
        raise files[0].error("it has no rows.")
    first = Table.of_arrow(files[0], read_parquet(*pieces[0]))
    roles = edge_columns(first, asked)
    describe(first, roles, asked)
    types = [first.content.schema.types[roles[end]] for end in ("source", "target")]
    kind = _name_type(
        all(map(pa.types.is_integer, types)), all(map(pa.types.is_unsigned_integer, types))
    )
    common = asked, kind, {*map(plain, first.names or ())}
    return Parts([dask.delayed(_parquet_part)(*piece, *common) for piece in pieces], kind)


def _row_groups(source: Source) -> Iterator[tuple[Source, range | None]]:
    """Runs of them, in a file or in every file of a folder."""
    if source.zipped:
        yield Source(source.path.absolute(), source.dialect), None
        return
    for fragment in dataset(source.path.absolute()).get_fragments():
        start, rows, groups = 0, 0, fragment.row_groups
        for stop, group in enumerate(groups, 1):
            rows += group.num_rows
            if rows >= ROWS or (rows and stop == len(groups)):
                yield Source(fragment.path, source.dialect), range(start, stop)
                start, rows = stop, 0


def _parquet_part(
    source: Source, groups: range | None, asked: Asked, kind: type, names: set[str]
) -> Any:
    table = Table.of_arrow(source, read_parquet(source, groups))
    if differ := (names ^ {*map(plain, table.names or ())}) - {""}:
        raise source.error(f"it differs from the first file in {listing(differ)}.")
    return _edges(table, asked, kind)


class _Excerpt(Source):
    """The lines of a file that start in a range of its bytes."""

    def __init__(self, file: Source, start: int, size: int) -> None:
        super().__init__(file.path.absolute(), file.dialect)
        self.start, self.size = start, size

    def error(self, cause: str, line: int | None = None, unit: str = "line") -> InputError:
        return super().error(
            cause, line, f"after byte {self.start:,}, {unit}" if self.start else unit
        )

    def read(self, swelling: int = 0) -> bytes:
        with self.parsing("text"), self.open() as file:
            if self.start:
                file.seek(self.start - 1)
                file.readline(PART + SAMPLE)
            left = self.start + self.size - file.tell()
            lines = file.read(left - 1) + file.readline(SAMPLE) if left > 0 else b"\n"
            if not lines.endswith(b"\n") and file.read(1):
                raise self.error(
                    "Dask cuts files at line feeds, and finds none. Convert its line ends."
                )
            return bytes(lines)


def _text_parts(files: list[Source], asked: Asked) -> Parts:
    frames = []
    for source in files:
        with source.parsing("text"):
            if ",\n".encode(source.dialect.encoding)[-2:] != b",\n":
                raise InputError(
                    "Dask cuts files at line ends, and cannot in this encoding. Use UTF-8."
                )
            size = source.path.stat().st_size
        try:
            top = open_edges(_Excerpt(source, 0, SAMPLE), asked)
        except NoRows:
            if size < SAMPLE:
                continue
            raise
        describe(top, edge_columns(top, asked), asked)  # a fault is found now, and not on a worker
        source.notes += top.source.notes
        if source.zipped:  # which can only be read from its start, and so is one part
            first, rest = Source(source.path.absolute(), source.dialect), []
        else:
            first, *rest = (_Excerpt(source, start, PART) for start in range(0, size, PART))
        frames.append(dask.delayed(_text_part)(first, top.layout, asked))
        below = dask.delayed(replace(top.layout, above=(), start=0), traverse=False)
        frames += [dask.delayed(_text_part)(part, below, asked) for part in rest]
    return Parts(frames, object)


def _text_part(source: Source, layout: Layout, asked: Asked) -> Any:
    try:
        return _edges(Table(source, without_dicts(source.utf8()), layout), asked, object)
    except NoRows:
        return pd.DataFrame({"source": [], "target": []}, dtype=object)


def hashes(names: Array) -> Array:
    """Which decide where nodes live. Different integers never share one."""
    return np.asarray(pd.util.hash_array(names, categorize=names.dtype == object))
