"""The public data sets in the folder that GRAPHSSL_DATA names, and in the wide suite beside it."""

import csv
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from training.data import Data, matrix

FOLDS = 3


@dataclass(frozen=True)
class Source:
    """One data set. Those of a `family` were collected together, so they share a fold."""

    name: str
    family: str
    path: Path
    credit: str
    terms: str

    @property
    def are_points(self) -> bool:
        return self.path.parent.name == "points"

    @property
    def may_train(self) -> bool:
        """Terms that forbid commercial use would pass to the weights."""
        return not re.search(r"\bNC\b", self.terms)


@cache
def sources() -> list[Source]:
    """All of them, or none if there is no data folder."""
    if not os.environ.get("GRAPHSSL_DATA"):
        return []
    data = Path(os.environ["GRAPHSSL_DATA"]).resolve()
    found = []
    for folder in data, data.parent / "suite":
        paths = {path.stem: path for path in folder.glob("*/*.npz")}
        if not paths:
            continue
        with open(folder / "SOURCES.tsv", encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                if (name := row["name"]) in paths:
                    terms = row.get("licence") or row["licence_of_host_repo"]
                    credit = row["collected_and_labelled_by"]
                    found.append(Source(name, row["family"], paths[name], credit, terms))
    return sorted(found, key=lambda source: source.name)


@cache
def fold_of_family() -> dict[str, int]:
    """The largest families first, each to the fold that has fewest sets of its kind so far."""
    families: dict[str, list[Source]] = {}
    for source in sources():
        families.setdefault(source.family, []).append(source)
    sizes, folds = np.zeros((2, FOLDS)), {}
    for family in sorted(families, key=lambda family: (-len(families[family]), family)):
        of_kind = sizes[int(families[family][0].are_points)]
        folds[family] = int(of_kind.argmin())
        of_kind[folds[family]] += len(families[family])
    return folds


@cache
def load(source: Source) -> Data:
    """As published, with any weights and direction."""
    arrays = np.load(source.path)
    y, X = arrays["y"].astype(int), arrays.get("X")
    if "X_data" in arrays:
        parts = arrays["X_data"].astype(np.float32), arrays["X_indices"], arrays["X_indptr"]
        X = csr_array(parts, shape=tuple(arrays["X_shape"]))
    elif X is not None:
        X = X.astype(np.float32)
    if source.are_points:
        return Data(y, X=X)
    ends = arrays["edges"]
    W = matrix(ends[:, 0], ends[:, 1], len(y), arrays.get("weight"))
    return Data(y, W if arrays["directed"] else W + W.T, X)
