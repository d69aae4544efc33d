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
from typing import Any, NamedTuple

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from graphssl._utils.arrays import on_host
from graphssl._utils.errors import InputError, listing
from graphssl.files.formats import write_format
from graphssl.files.formulas import escaped
from graphssl.files.source import AnyPath
from graphssl.inference.labelling import Labelling

NETWORKS = ".graphml", ".gexf"
CLASSES = "label", "second_label"  # the columns that hold them
_needs_quotes = re.compile(r'[",;|\t\r\n]|^[#% ]| $').search


class Output(NamedTuple):
    """The rows of a result, or of one part of it, as they come from Dask."""

    nodes: Any
    columns: dict[str, list[Any]]  # label, confidence and any others, with None for an empty cell
    kind: type  # of the classes


Writer = Callable[[Iterable[Output], Path, Any], None]


@contextmanager
def whole(path: AnyPath) -> Iterator[Path]:
    """A place to write, which takes the place of `path` only if all goes well."""
    target = Path(os.path.realpath(path))
    try:
        with tempfile.TemporaryDirectory(prefix=".graphssl-", dir=target.parent) as folder:
            draft = Path(folder, Path(path).name)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: it cannot be written: {error.strerror or error}.") from None


def write_result(
    result: Labelling, path: AnyPath, G: Any = None, *, runner_up: bool = False
) -> None:
    """Write each node's label and confidence, in the format that the suffix names.

    That is .csv, .jsonl, .parquet, .graphml or .gexf. The last two are the graph G, with the node
    attributes predicted and confidence.

    Args:
        runner_up: Add the second most probable class, and its probability.
    """
    write = writer(path)
    with whole(path) as draft:
        write([output_of(result, runner_up)], draft, G)


def writer(path: AnyPath) -> Writer:
    if (suffix := Path(path).suffix.lower()) not in WRITERS:
        raise InputError(f"{path}: the output's name must end in one of {listing(WRITERS)}.")
    return WRITERS[suffix]


def output_of(result: Any, runner_up: bool = False) -> Output:
    for what, names in ("nodes", result.nodes), ("classes", result.classes):
        if len(set(map(type, names))) > 1 and len(set(map(str, names))) < len(names):
            raise InputError(f"Two {what} would be written alike, as 1 and '1' are. Rename one.")
    kinds = set(map(type, result.classes))  # typed formats need one plain type
    kind = kinds.pop() if kinds in ({int}, {float}, {bool}) else str
    classes = np.array([*map(kind, result.classes), None], object)
    best = on_host(result.columns)
    columns = {"label": classes[best].tolist(), "confidence": on_host(result.confidence).tolist()}
    if runner_up:
        P = np.array(on_host(result.probabilities))
        first = np.where(best < 0, P.argmax(axis=1), best)  # a node may have abstained
        P[np.arange(len(P)), first] = 0
        chances = np.where(on_host(result.reached), P.max(axis=1), 0.0)
        columns["second_label"] = classes[np.where(chances > 0, P.argmax(axis=1), -1)].tolist()
        columns["second_probability"] = chances.tolist()
    return Output(result.nodes, columns, kind)


def _kind(values: list[Any]) -> type:
    """The type of a column's cells."""
    return next((type(value) for value in values if value is not None), str)


def csv_cell(value: object) -> str:
    text = "" if value is None else escaped(str(value))
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def csv_blocks(parts: Iterable[Output]) -> Iterator[bytes]:
    for k, (nodes, columns, _) in enumerate(parts):
        if k == 0:
            yield (",".join(map(csv_cell, ["node", *columns])) + "\n").encode()
        names = list(map(str, nodes))
        cells = [names if "".join(names).isalnum() else map(csv_cell, names)]
        for name, values in columns.items():
            if name not in CLASSES and _kind(values) is float:
                cells.append(["" if value is None else f"{value:.6g}" for value in values])
            else:
                cell_of = {value: csv_cell(value) for value in set(values)}
                cells.append([cell_of[value] for value in values])
        yield "\n".join([*map(",".join, zip(*cells, strict=True)), ""]).encode()


def _csv(parts: Iterable[Output], path: Path, G: Any) -> None:
    with open(path, "wb") as file:
        file.writelines(csv_blocks(parts))


def _json_lines(parts: Iterable[Output], path: Path, G: Any) -> None:
    with open(path, "w", encoding="utf-8") as file:
        for nodes, columns, _ in parts:
            for row in zip(map(str, nodes), *columns.values(), strict=True):
                print(json.dumps(dict(zip(["node", *columns], row, strict=True))), file=file)


def _parquet(parts: Iterable[Output], path: Path, G: Any) -> None:
    parts = iter(parts)
    first = next(parts)
    kinds = {"node": str} | {
        name: first.kind if name in CLASSES else _kind(values)
        for name, values in first.columns.items()
    }
    schema = pa.schema((name, pa.scalar(kind()).type) for name, kind in kinds.items())
    with pq.ParquetWriter(path, schema) as file:
        for nodes, columns, _ in chain([first], parts):
            file.write_table(pa.table({"node": list(map(str, nodes))} | columns, schema=schema))


def _network(parts: Iterable[Output], path: Path, G: Any) -> None:
    ((nodes, columns, _),) = parts
    others = dict(columns)
    write_format(G, path, nodes, {"predicted": others.pop("label")} | others)


WRITERS: dict[str, Writer] = {".csv": _csv, ".jsonl": _json_lines, ".parquet": _parquet}
WRITERS |= dict.fromkeys(NETWORKS, _network)
