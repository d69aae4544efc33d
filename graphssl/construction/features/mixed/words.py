"""Categories and free text, as columns of numbers. A gap, or what was never seen, is all 0."""

import numpy as np

from graphssl._utils.arrays import Sparse
from graphssl.construction.features.matrix import Features, sample_rows, unit_rows
from graphssl.construction.features.subspace import leading_directions
from graphssl.construction.features.text import (
    counted,
    is_text,
    rarity,
    tfidf,
    vocabulary_of,
    words_of,
)

LENGTH = 1.5  # of a text's row, where a number's spread is 1
TOPICS = 32  # directions that stand for a text among points, as when `from_points` denoises it


class Categories:
    """One column for each category. Rows of two different ones are 1 apart."""

    def __init__(self, cells: list[str | None]) -> None:
        self.vocabulary = vocabulary_of(self._words(cells))

    def __call__(self, cells: list[str | None]) -> Sparse:
        return counted(self._words(cells), self.vocabulary) * np.sqrt(0.5)

    @staticmethod
    def _words(cells: list[str | None]) -> list[list[str]]:
        return [[] if cell is None else [cell] for cell in cells]


class Text:
    """Tf-idf, with rows of one length.

    Args:
        compact: Keep only the leading directions, in which neighbours are better found.
        alone: Whether the table has nothing else.

    Attributes:
        as_counts: Whether it gives plain counts, which later steps will know for text.
    """

    def __init__(self, cells: list[str | None], compact: bool, alone: bool) -> None:
        words = self._words(cells)
        self.vocabulary = vocabulary_of(words)
        counts = counted(words, self.vocabulary)
        self.as_counts = alone and is_text(counts)
        self.rarity = rarity(counts) if counts.nnz else np.ones(1)
        self.directions = None
        if compact and not self.as_counts and min(counts.shape) > 2 * TOPICS:
            self.directions = leading_directions(tfidf(sample_rows(counts), self.rarity), TOPICS)

    def __call__(self, cells: list[str | None]) -> Features:
        counts = counted(self._words(cells), self.vocabulary)
        if self.as_counts:
            return counts
        X = tfidf(counts, self.rarity)
        return LENGTH * (X if self.directions is None else unit_rows(X @ self.directions))

    @staticmethod
    def _words(cells: list[str | None]) -> list[list[str]]:
        return [words_of(cell or "") for cell in cells]
