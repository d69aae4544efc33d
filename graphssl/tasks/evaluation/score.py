"""How one rule fared on the labels that were hidden from it."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from graphssl._utils.arrays import Array
from graphssl._utils.summary import Summary, Tabulated


class Hidden(NamedTuple):
    """For each hidden label: its column, the column guessed or -1, and the guess's confidence."""

    truth: Array
    guesses: Array
    confidence: Array

    @property
    def right(self) -> Array:
        right: Array = self.truth == self.guesses
        return right


class Coverage(NamedTuple):
    """For each `min_confidence`, the share of the labels that get a class, and their accuracy."""

    confidence: Array  # from the highest down
    coverage: Array
    accuracy: Array


@dataclass(frozen=True, repr=False, eq=False)
class Score(Tabulated):
    """One rule's results on the hidden labels. One that no other label reaches counts as wrong.

    Attributes:
        classes: The order of the rows and columns of `confusion`.
        expected_accuracy: An estimate of the accuracy on the unlabelled nodes, if there are any.
        seconds: That a fold took.
    """

    classes: list[Hashable]
    hidden: Hidden
    expected_accuracy: float
    seconds: float

    @property
    def accuracy(self) -> float:
        return float(self.hidden.right.mean())

    @property
    def error(self) -> float:
        """The standard error of the accuracy."""
        right = self.hidden.right
        hedged = (right.sum() + 1) / (len(right) + 2)  # so that 10 out of 10 still has an error
        return float(np.sqrt(hedged * (1 - hedged) / len(right)))

    @property
    def balanced(self) -> float:
        """The mean of the classes' recalls."""
        return float(np.mean(list(self.recall.values())))

    @property
    def macro_f1(self) -> float:
        return float(np.mean(list(self.f1.values())))

    @property
    def unreached(self) -> int:
        return int((self.hidden.guesses < 0).sum())

    @cached_property
    def confusion(self) -> Array:
        """c x c counts, with a row for each true class and a column for each class given."""
        truth, guesses, _ = self.hidden
        c = len(self.classes)
        return np.bincount((truth * c + guesses)[guesses >= 0], minlength=c * c).reshape(c, c)

    @cached_property
    def support(self) -> dict[Hashable, int]:
        """How many of each class's labels were hidden. A class with none has no measures."""
        counts = np.bincount(self.hidden.truth, minlength=len(self.classes)).tolist()
        return {name: count for name, count in zip(self.classes, counts, strict=True) if count}

    @cached_property
    def precision(self) -> dict[Hashable, float]:
        """Of the labels that were given each class, the share that has it, or 0 if none was."""
        return self._by_class(self._hits / np.maximum(self._given, 1))

    @cached_property
    def recall(self) -> dict[Hashable, float]:
        """Of each class's labels, the share that got it back."""
        return self._by_class(self._hits / np.maximum(self._true, 1))

    @cached_property
    def f1(self) -> dict[Hashable, float]:
        return self._by_class(2 * self._hits / np.maximum(self._given + self._true, 1))

    @cached_property
    def coverage(self) -> Coverage:
        """Accuracy against coverage, at each confidence that a hidden label had."""
        truth, guesses, confidence = self.hidden
        reached = guesses >= 0
        negated, level = np.unique(-confidence[reached], return_inverse=True)
        kept = np.bincount(level).cumsum()
        right = np.bincount(level, self.hidden.right[reached]).cumsum()
        return Coverage(-negated, kept / len(truth), right / kept)

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by class, with its precision, recall, f1 and support."""
        names = "precision", "recall", "f1", "support"
        index = pd.Index(list(self.support), name="class", tupleize_cols=False)
        return pd.DataFrame({name: list(getattr(self, name).values()) for name in names}, index)

    @property
    def _hits(self) -> Array:
        return np.bincount(self.hidden.truth, self.hidden.right, len(self.classes))

    @property
    def _true(self) -> Array:
        return np.bincount(self.hidden.truth, minlength=len(self.classes))

    @property
    def _given(self) -> Array:
        return np.bincount(self.hidden.guesses + 1, minlength=len(self.classes) + 1)[1:]

    def _by_class(self, values: Array) -> dict[Hashable, float]:
        pairs = zip(self.classes, values.tolist(), strict=True)
        return {name: value for name, value in pairs if name in self.support}

    def _summary(self) -> Summary:
        measures = self.precision, self.recall, self.f1
        rows = [
            (str(name), *(f"{measure[name]:.1%}" for measure in measures), f"{count:,}")
            for name, count in self.support.items()
        ]
        title = f"Score: {self.accuracy:.1%} of {len(self.hidden.truth):,} hidden labels are right"
        return Summary(title, ("class", "precision", "recall", "F1", "labels"), rows)
