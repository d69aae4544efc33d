"""Results to files, which are written whole or not at all."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from graphssl._utils.arrays import on_host
from graphssl._utils.errors import InputError, listing
from graphssl.files.formats import write_format
from graphssl.files.formulas import escaped
from graphssl.files.source import AnyPath
from graphssl.inference.labelling import Labelling

Writer = Callable[[Iterable[Labelling], Path, Any], None]  # a result from Dask comes in parts
NETWORKS = ".graphml", ".gexf"
COLUMNS = "node", "label", "confidence"
_needs_quotes = re.compile(r'[",;|\t\r\n]|^[#% ]| $').search


@contextmanager
def whole(path: AnyPath) -> Iterator[Path]:
    """A place to write, which takes the place of `path` only if all goes well."""
    target = Path(os.path.realpath(path))
    try:
        with tempfile.TemporaryDirectory(prefix=".graphssl-", dir=target.parent) as folder:
            yield (draft := Path(folder, Path(path).name))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: it cannot be written: {error.strerror or error}.") from None


def write_result(result: Labelling, path: AnyPath, G: Any = None) -> None:
    """Write each node's label and confidence, in the format that the suffix names.

    That is .csv, .jsonl, .parquet, .graphml or .gexf. The last two are the graph G, with the node
    attributes predicted and confidence.
    """
    write = writer(path)
    with whole(path) as draft:
        write([result], draft, G)


def writer(path: AnyPath) -> Writer:
    if (suffix := Path(path).suffix.lower()) not in WRITERS:
        raise InputError(f"{path}: the output's name must end in one of {listing(WRITERS)}.")
    return WRITERS[suffix]


def csv_cell(value: object) -> str:
    text = "" if value is None else escaped(str(value))
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def write_csv(parts: Iterable[Labelling], file: BinaryIO) -> None:
    header = ",".join(COLUMNS) + "\n"
    for result in parts:
        names = list(map(str, result.nodes))
        if not "".join(names).isalnum():
            names = list(map(csv_cell, names))
        labels = map([*map(csv_cell, result.classes), ""].__getitem__, result.columns.tolist())
        rows = zip(names, labels, result.confidence.tolist(), strict=True)
        file.write((header + "".join(map("%s,%s,%.6g\n".__mod__, rows))).encode())
        header = ""


def _csv(parts: Iterable[Labelling], path: Path, G: Any) -> None:
    with open(path, "wb") as file:
        write_csv(parts, file)


def _classes(result: Labelling) -> list[Any]:
    """Of one plain type, as typed formats need."""
    plain = len(set(map(type, result.classes))) == 1 and isinstance(
        result.classes[0], str | int | float
    )
    return list(result.classes if plain else map(str, result.classes))


def _columns(result: Labelling) -> tuple[list[str], list[Any], list[float]]:
    labels = list(map([*_classes(result), None].__getitem__, result.columns.tolist()))
    return list(map(str, result.nodes)), labels, on_host(result.confidence).tolist()


def _json_lines(parts: Iterable[Labelling], path: Path, G: Any) -> None:
    with open(path, "w", encoding="utf-8") as file:
        for result in parts:
            for row in zip(*_columns(result), strict=True):
                print(json.dumps(dict(zip(COLUMNS, row, strict=True))), file=file)


def _parquet(parts: Iterable[Labelling], path: Path, G: Any) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    parts = iter(parts)
    first = next(parts)
    types = pa.string(), pa.array(_classes(first)).type, pa.float64()
    schema = pa.schema(zip(COLUMNS, types, strict=True))
    with pq.ParquetWriter(path, schema) as file:
        for result in chain([first], parts):
            file.write_table(pa.table(list(_columns(result)), schema=schema))


def _network(parts: Iterable[Labelling], path: Path, G: Any) -> None:
    (result,) = parts
    _, labels, confidence = _columns(result)
    write_format(G, path, result.nodes, {"predicted": labels, "confidence": confidence})


WRITERS: dict[str, Writer] = {
    ".csv": _csv,
    ".jsonl": _json_lines,
    ".parquet": _parquet,
    ".graphml": _network,
    ".gexf": _network,
}
