"""Train the default rule, and write the weights that ship. Run it again to resume."""

import argparse
import os
import sys
from pathlib import Path

from graphssl_plugins.propagation.auto.weights import SHIPPED
from training.run import HERE, Settings, train
from training.sources import sources

SHARDS = {"features": 26, "edges": 48}
STEPS = {"features": 4500, "edges": 7500}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="a factor on examples and steps")
    parser.add_argument("--processes", type=int, default=2, help="that train at a time")
    parser.add_argument("--scratch", type=Path, default=HERE / "scratch", help="takes 18 GB")
    parser.add_argument("--out", type=Path, help="a folder to write to, in place of what ships")
    parser.add_argument("--folds", action="store_true", help="train the benchmarks' weights too")
    given = parser.parse_args()
    if not (given.effort > 0 and given.processes > 0 and given.seed >= 0):
        parser.error("--effort and --processes must be above 0, and --seed 0 or more")
    if not sources():
        print("GRAPHSSL_DATA names no data, so this trains on generated tasks alone.", flush=True)

    # The matrices are too small to gain from threads, and one thread always sums in one order.
    os.environ |= dict.fromkeys(
        ["GRAPHSSL_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"
    )
    shards, steps = (
        {kind: max(round(count * given.effort), 1) for kind, count in usual.items()}
        for usual in (SHARDS, STEPS)
    )
    shipped = given.out / SHIPPED.name if given.out else SHIPPED
    try:
        settings = Settings(given.seed, shards, steps, given.folds)
        train(settings, given.scratch, shipped, given.out or HERE / "results", given.processes)
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command goes on from here.")
    print(f"Wrote {shipped}.")


if __name__ == "__main__":
    main()
