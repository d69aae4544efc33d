"""A whole run: make the examples, fit each network, and write the weights with their record."""

import hashlib
import json
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from math import ceil
from pathlib import Path

import numpy as np
import torch

from graphssl import Array
from graphssl_plugins.propagation.auto import weights
from training import pool
from training.calibration import calibrate
from training.fitting import Fit
from training.sources import FOLDS, fold_of_family, sources

HERE = Path(__file__).parent
FOLD_SHARE = 0.6  # of the steps, for the networks that only the benchmarks use
SAVE_EVERY = 200  # steps


@dataclass(frozen=True)
class Settings:
    """The numbers of shards and of steps are for each kind of network."""

    seed: int
    shards: dict[str, int]
    steps: dict[str, int]
    folds: bool  # whether to train the networks that the benchmarks use, too


def train(settings: Settings, scratch: Path, shipped: Path, out: Path, processes: int) -> None:
    """Write the weights to `shipped`, and their record and each fold's weights to `out`."""
    folder = scratch / _fingerprint(settings)
    folder.mkdir(parents=True, exist_ok=True)
    left_out = [None, *range(FOLDS)] if sources() and settings.folds else [None]
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as workers:
        shards = [
            workers.submit(pool.make, folder, kind, settings.seed, number)
            for kind, count in settings.shards.items()
            for number in range(count)
        ]
        for done, shard in enumerate(shards, 1):
            shard.result()
            print(f"examples: shard {done} of {len(shards)}", flush=True)
        fits = {
            fold: [workers.submit(_fit, folder, settings, kind, fold) for kind in settings.steps]
            for fold in left_out
        }
        found = {
            fold: {name: matrix for fit in of_kinds for name, matrix in fit.result().items()}
            for fold, of_kinds in fits.items()
        }

    out.mkdir(parents=True, exist_ok=True)
    for stale in out.glob("without-fold-*.npz"):  # they would pass for this run's
        stale.unlink()
    for fold, matrices in found.items():
        path = shipped if fold is None else out / f"without-fold-{fold}.npz"
        pool.save(path, partial(np.savez, **matrices))  # type: ignore[arg-type]
    record = _record(settings, shipped)
    pool.save(out / "record.json", lambda file: file.write(record.encode()))


def _fit(folder: Path, settings: Settings, kind: str, fold: int | None) -> dict[str, Array]:
    """One network's matrices, from the examples that owe nothing to a family of this fold."""
    name = kind if fold is None else f"{kind}-without-fold-{fold}"
    checkpoint, finished = folder / f"{name}.pt", folder / f"{name}.npz"
    if finished.exists():
        return dict(np.load(finished))
    torch.set_flush_denormal(True)
    unseen = {family for family, its in fold_of_family().items() if its == fold}
    examples = [example for example in pool.read(folder, kind) if example.family not in unseen]
    steps = ceil(settings.steps[kind] * (1 if fold is None else FOLD_SHARE))
    fit = Fit(examples, steps, settings.seed)
    if checkpoint.exists():
        fit.restore(torch.load(checkpoint))
    while fit.step < fit.steps:
        started = time.perf_counter()
        losses = [fit.advance() for _ in range(min(SAVE_EVERY, fit.steps - fit.step))]
        pool.save(checkpoint, partial(torch.save, fit.state()))
        seconds = time.perf_counter() - started
        progress = f"step {fit.step} of {fit.steps}, loss {np.mean(losses):.3f}, {seconds:.0f} s"
        print(f"{name}: {progress}", flush=True)
    calibrate(fit.parameters, examples, settings.seed)
    print(f"{name}: calibrated", flush=True)
    # Half precision halves the file.
    matrices = {f"{kind}.{key}": matrix.astype(np.float16) for key, matrix in fit.arrays().items()}
    pool.save(finished, partial(np.savez, **matrices))  # type: ignore[arg-type]
    return matrices


def _fingerprint(settings: Settings) -> str:
    """Of the settings, the data sets' names and the code, so that a run resumes only itself."""
    digest = hashlib.sha256(repr([settings, [source.name for source in sources()]]).encode())
    for path in sorted([*HERE.rglob("*.py"), *weights.SHIPPED.parent.rglob("*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def _record(settings: Settings, shipped: Path) -> str:
    data = [
        {
            "name": source.name,
            "fold": fold_of_family()[source.family],
            "collected and labelled by": source.credit,
            "terms": source.terms,
        }
        for source in sources()
        if source.may_train
    ]
    record = {
        "sha256": hashlib.sha256(shipped.read_bytes()).hexdigest(),
        "settings": asdict(settings),
        "versions": {name: version(name) for name in ("numpy", "scipy", "torch")},
        "trained on": ["generated tasks", *data],
    }
    return json.dumps(record, indent=1, ensure_ascii=False) + "\n"
