"""Results to files, which are written whole or not at all."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from graphssl.arrays import on_host
from graphssl.errors import InputError, listing
from graphssl.files.formulas import escaped
from graphssl.files.source import AnyPath
from graphssl.labelling import Labelling
from graphssl.networks import is_network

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
        write(result, draft, G)


def writer(path: AnyPath) -> Callable[[Labelling, Path, Any], object]:
    if (suffix := Path(path).suffix.lower()) not in WRITERS:
        raise InputError(f"{path}: the output's name must end in one of {listing(WRITERS)}.")
    return WRITERS[suffix]


def csv_cell(value: object) -> str:
    text = "" if value is None else escaped(str(value))
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def as_csv(result: Labelling) -> str:
    names = list(map(str, result.nodes))
    if not "".join(names).isalnum():
        names = list(map(csv_cell, names))
    labels = map([*map(csv_cell, result.classes), ""].__getitem__, result.columns.tolist())
    rows = map("%s,%s,%.6g\n".__mod__, zip(names, labels, result.confidence.tolist(), strict=True))
    return ",".join(COLUMNS) + "\n" + "".join(rows)


def _columns(result: Labelling) -> tuple[list[str], list[Any], list[float]]:
    classes = result.classes
    if len(set(map(type, classes))) > 1 or not isinstance(classes[0], str | int | float):
        classes = list(map(str, classes))
    labels = list(map([*classes, None].__getitem__, result.columns.tolist()))
    return list(map(str, result.nodes)), labels, on_host(result.confidence).tolist()


def _json_lines(result: Labelling, path: Path, G: Any) -> None:
    records = (dict(zip(COLUMNS, row, strict=True)) for row in zip(*_columns(result), strict=True))
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")


def _parquet(result: Labelling, path: Path, G: Any) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table(list(_columns(result)), COLUMNS), path)


def _network(result: Labelling, path: Path, G: Any) -> None:
    import networkx as nx

    if G is None:
        raise InputError(f"A {path.suffix} file holds the graph, so write_result needs G.")
    G = G if is_network(G) else G.to_networkx()
    gexf, H = path.suffix.lower() == ".gexf", type(G)()

    def flat(attributes: dict[Any, Any]) -> dict[Any, Any]:
        nested = {"viz"} if gexf else set()
        return {
            k: v for k, v in attributes.items() if isinstance(v, str | int | float) or k in nested
        }

    for node, (_, label, confidence) in zip(
        result.nodes, zip(*_columns(result), strict=True), strict=True
    ):
        H.add_nodes_from(
            [(node, flat(G.nodes[node] | {"predicted": label, "confidence": confidence}))]
        )
    H.add_edges_from((u, v, flat(attributes)) for u, v, attributes in G.edges(data=True))
    (nx.write_gexf if gexf else nx.write_graphml_xml)(H, path)
    if found := re.search(rb"[\0-\x08\x0b\x0c\x0e-\x1f]", path.read_bytes()):
        raise InputError(f"XML cannot hold the character {found[0].decode()!r}. Write CSV instead.")


WRITERS: dict[str, Callable[[Labelling, Path, Any], object]] = {
    ".csv": lambda result, path, G: path.write_bytes(as_csv(result).encode()),
    ".jsonl": _json_lines,
    ".parquet": _parquet,
    ".graphml": _network,
    ".gexf": _network,
}
