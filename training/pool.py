"""The examples that training draws from, made in seeded shards that are kept on disk."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from graphssl_plugins.propagation.auto.network.task import SIZES
from training import tasks
from training.examples import Example, examples
from training.labelling import label
from training.sources import sources

DATA_SETS = 150  # in a shard
ALIGNMENT = 64  # bytes
LABELLINGS = 2  # of each, unless it comes with its own


def shard(kind: str, seed: int, number: int, data_sets: int = DATA_SETS) -> list[Example]:
    rng = np.random.default_rng([seed, list(SIZES).index(kind), number])
    real = [source for source in sources() if source.may_train]
    found = []
    for _ in range(data_sets):
        data, family = tasks.draw(rng, kind, real)
        labellings = [label(rng, data) for _ in range(LABELLINGS if data.given is None else 1)]
        found += examples(data, family, labellings)
    # Features that say nothing at all are dropped by the rule, which leaves a task of edges.
    return [example for example in found if example.kind == kind]


def make(folder: Path, kind: str, seed: int, number: int) -> None:
    path = folder / f"{kind}-{number:03}.pickle"
    if path.exists():
        return
    # The arrays go to a file of their own, which all the processes can then map and share.
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(shard(kind, seed, number), protocol=5, buffer_callback=buffers.append)
    places = []
    with open(path.with_suffix(".arrays"), "wb") as file:
        for buffer in buffers:
            places.append(slice(file.tell(), file.tell() + buffer.raw().nbytes))
            file.write(buffer.raw())
            file.write(bytes(-file.tell() % ALIGNMENT))
    save(path, partial(pickle.dump, (pickled, places)))


def read(folder: Path, kind: str) -> list[Example]:
    found = []
    for path in sorted(folder.glob(f"{kind}-*.pickle")):
        pickled, places = pickle.loads(path.read_bytes())
        arrays = np.memmap(path.with_suffix(".arrays"), mode="c").data
        found += pickle.loads(pickled, buffers=[arrays[place] for place in places])
    return found


def save(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """A file is there whole or not at all, so a run may be stopped at any moment."""
    unfinished = path.with_suffix(".unfinished")
    with open(unfinished, "wb") as file:
        write(file)
    unfinished.replace(path)
