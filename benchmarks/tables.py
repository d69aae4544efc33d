"""From a CSV file to a graph or to points, beside pandas."""

import csv
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.measure import duration, in_new_process, race, reset_peak, resident, table
from graphssl import files, from_edges
from graphssl.graph.tables.assembly import UNCOMPILED


def reading():
    header = "File", "graphssl", "pandas", "Ratio", "With the matrix", "Ratio", "Memory"
    return table(header, _rows())


def _rows():
    rng = np.random.default_rng(0)
    edges = pd.DataFrame(rng.integers(0, 200_000, (2_000_000, 2)), columns=["source", "target"])
    named = "user" + edges.astype(str)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for title, frame, quoting in (
            ("Edges, integers", edges, csv.QUOTE_MINIMAL),
            ("Edges, names", named, csv.QUOTE_MINIMAL),
            ("Edges, quoted names", named, csv.QUOTE_ALL),
        ):
            frame.to_csv(path, index=False, quoting=quoting)
            yield _row(title, path, files.read_graph, _factorized, _matrix)
        points = pd.DataFrame(rng.normal(size=(100_000, 50))).add_prefix("x")
        points.to_csv(path, index=False)
        yield _row("Points", path, files.read_points, lambda path: pd.read_csv(path).to_numpy())


def _row(title, path, read, *peers):
    (ours, *theirs), _ = race(*(partial(job, path) for job in (read, *peers)))
    cells = [cell for t in theirs for cell in (duration(t), f"{t / ours:.2f}x")]
    swelling = in_new_process(_peak, read, path) / path.stat().st_size
    return title, duration(ours), *[*cells, "", ""][:4], f"{swelling:.1f}x"


def _factorized(path):
    edges = pd.read_csv(path)
    return pd.factorize(pd.concat([edges.source, edges.target]))


def _matrix(path):
    codes, names = _factorized(path)
    W = sparse.csr_array((np.ones(len(codes) // 2), codes.reshape(2, -1)), (len(names),) * 2)
    return W + W.T


def _peak(read, path):
    ends = np.arange(UNCOMPILED).astype(str)
    from_edges({"source": ends, "target": ends[::-1]})  # loading numba is no cost of the file
    reset_peak()
    before = resident()
    read(path)
    return resident("VmHWM") - before
