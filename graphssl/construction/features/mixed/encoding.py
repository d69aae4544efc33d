"""A table as one matrix, by a map that is fitted once and then applied to new rows too."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, issparse

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, listing
from graphssl._utils.tables import Column, Frame
from graphssl.construction.features.columns import ColumnScaling
from graphssl.construction.features.matrix import Features, not_finite, sample_rows
from graphssl.construction.features.mixed.cells import as_days, as_numbers, as_texts
from graphssl.construction.features.mixed.gaps import Gaps
from graphssl.construction.features.mixed.kinds import Kind, is_id_name, kind_of
from graphssl.construction.features.mixed.words import Categories, Text

NUMERIC = Kind.NUMBER, Kind.BOOLEAN, Kind.DATE
DENSE = 256  # columns of categories and words, up to which the matrix is dense


class Cells(NamedTuple):
    """The columns that are used.

    Attributes:
        numbers: Those of numbers, booleans and dates, side by side, with NaN for a gap.
        texts: The others, by name, with None for a gap.
    """

    numbers: Features
    texts: dict[Hashable, list[str | None]]

    def filled_rows(self) -> Array:
        """Mark the rows that are not all gaps."""
        if issparse(self.numbers):
            return np.ones(self.numbers.shape[0], bool)
        filled: Array = ~np.isnan(self.numbers).all(axis=1)
        for texts in self.texts.values():
            filled |= np.array([text is not None for text in texts], bool)
        return filled


def fit_table(
    table: Any, nodes: Sequence[Hashable], rescale: bool, compact: bool
) -> tuple[Features, Array, TableEncoding]:
    """A table's matrix, a mask of its rows that are not all gaps, and the map for new rows.

    Args:
        nodes: The names of the rows, for errors.
        rescale: Whether the numbers of a mixed table are scaled.
        compact: Whether each text of a mixed table is cut down to a few directions.
    """
    frame = Frame(table)
    kinds = _kinds(frame)
    cells = _cells(frame, frame.names, kinds, nodes)
    encoding = TableEncoding(frame.names, kinds, cells, rescale, compact)
    return encoding.matrix(cells), cells.filled_rows(), encoding


class TableEncoding:
    """How each column of a table is taken.

    A table of numbers alone, or of one rich text, becomes the matrix that the user could have
    given, and is scaled later as that would be. Any other `is_mixed`, and is scaled here.

    Attributes:
        descriptions: For the report, what was made of each column.
    """

    def __init__(
        self,
        names: list[Hashable],
        kinds: dict[Hashable, Kind],
        cells: Cells,
        rescale: bool,
        compact: bool,
    ) -> None:
        self.names, self.kinds = names, kinds
        has_numbers = cells.numbers.shape[1] > 0
        alone = len(cells.texts) == 1 and not has_numbers
        self.words: dict[Hashable, Text | Categories] = {
            name: Categories(texts) if kinds[name] is Kind.CATEGORY else Text(texts, compact, alone)
            for name, texts in cells.texts.items()
        }
        self.is_mixed = not all(isinstance(e, Text) and e.as_counts for e in self.words.values())
        self.descriptions = self._described(cells)
        self.gaps = Gaps(cells.numbers)
        self.scaling = None
        if self.is_mixed and rescale and has_numbers:
            given = self.gaps.filled(sample_rows(cells.numbers[cells.filled_rows()]))
            self.scaling = ColumnScaling(given, keep_zeros=False, as_table=True)

    @property
    def takes_matrices(self) -> bool:
        """Whether the table was plain numbers, so that new rows may be too."""
        return set(self.kinds.values()) <= {Kind.NUMBER, Kind.BOOLEAN}

    def __call__(self, table: Any, nodes: Sequence[Hashable]) -> Features:
        """New rows, with their columns in any order. Those that were left out may be absent."""
        frame = Frame(table)
        if len(frame.names) == len(self.names) == 1 and self.words:  # texts need no column's name
            return self.matrix(
                Cells(np.empty((len(nodes), 0)), {self.names[0]: as_texts(frame[frame.names[0]])})
            )
        used = {name for name, kind in self.kinds.items() if kind in NUMERIC or name in self.words}
        if differ := (used - set(frame.names)) | (set(frame.names) - set(self.names)):
            raise InputError(f"The new and the fitted points differ in columns: {listing(differ)}.")
        return self.matrix(_cells(frame, self.names, self.kinds, nodes))

    def matrix(self, cells: Cells) -> Features:
        numbers = self.gaps.filled(cells.numbers)
        if not self.words:
            return numbers
        blocks, gap = [numbers], 1.0
        if self.scaling is not None:
            blocks, gap = [self.scaling(numbers)], self.scaling.category_gap
        for name, encoder in self.words.items():
            block = encoder(cells.texts[name])
            blocks.append(gap * block if isinstance(encoder, Categories) else block)
        if sum(block.shape[1] for block in blocks if issparse(block)) > DENSE:
            return hstack(list(map(csr_array, blocks)), format="csr")
        return np.hstack([block.toarray() if issparse(block) else block for block in blocks])

    def _described(self, cells: Cells) -> dict[Hashable, str]:
        numeric = [name for name in self.names if self.kinds[name] in NUMERIC]
        gaps = {name: texts.count(None) for name, texts in cells.texts.items()}
        if not issparse(cells.numbers):
            gaps |= dict(zip(numeric, np.isnan(cells.numbers).sum(axis=0).tolist(), strict=True))
        descriptions = {}
        for name, kind in self.kinds.items():
            text = str(kind)
            if name in self.words:
                unit = "words" if kind is Kind.TEXT else "values"
                text += f" of {len(self.words[name].vocabulary):,} {unit}"
            descriptions[name] = text + (f", {gaps[name]:,} missing" if gaps.get(name) else "")
        return descriptions


def _kinds(frame: Frame) -> dict[Hashable, Kind]:
    if _is_plain(frame) and not any(map(is_id_name, frame.names)) and _has_no_empty_column(frame):
        dtypes = zip(frame.names, frame.table.dtypes, strict=True)
        return {name: Kind.BOOLEAN if dtype.kind == "b" else Kind.NUMBER for name, dtype in dtypes}
    kinds = {name: kind_of(name, frame[name]) for name in frame.names}
    if len(kinds) == 1 and Kind.EMPTY not in kinds.values() and frame.holds_objects(frame.names[0]):
        ((name, kind),) = kinds.items()  # which was given for what it says, and so is no id
        return {name: kind if kind in NUMERIC else Kind.TEXT}
    if set(kinds.values()) <= {Kind.ID, Kind.EMPTY}:
        raise InputError(
            "The table has no column of features: "
            + (", ".join(f"{name!r} is {kind}" for name, kind in kinds.items()) or "it is empty")
            + "."
        )
    return kinds


def _cells(
    frame: Frame, names: list[Hashable], kinds: dict[Hashable, Kind], nodes: Sequence[Hashable]
) -> Cells:
    numeric = [name for name in names if kinds[name] in NUMERIC]
    if _is_plain(frame) and frame.names == numeric and Kind.DATE not in kinds.values():
        numbers = _plain_numbers(frame.table)
    else:
        numbers = np.empty((len(nodes), len(numeric)))
        for j, name in enumerate(numeric):
            numbers[:, j] = _numbers(name, frame[name], kinds[name])
    if not issparse(numbers) and (infinite := np.isinf(numbers)).any():
        row, j = np.argwhere(infinite)[0]
        raise not_finite(numbers[row, j], nodes[row], numeric[j])
    wordy = (name for name in names if kinds[name] in (Kind.CATEGORY, Kind.TEXT))
    return Cells(numbers, {name: as_texts(frame[name]) for name in wordy})


def _numbers(name: Hashable, column: Column, kind: Kind) -> Array:
    numbers = as_days(column) if kind is Kind.DATE else as_numbers(column)
    if numbers is None:
        raise InputError(f"The column {name!r} was fitted as a {kind}, and now holds other things.")
    return numbers


def _is_plain(frame: Frame) -> bool:
    """Whether it is a pandas table of numbers, which is converted at once, however wide it is."""
    table = frame.table
    return hasattr(type(table), "iloc") and all(dtype.kind in "biuf" for dtype in table.dtypes)


def _has_no_empty_column(frame: Frame) -> bool:
    table = frame.table
    return bool(table.iloc[0].notna().all() or table.notna().any().all())


def _plain_numbers(table: Any) -> Features:
    if all(getattr(dtype, "fill_value", None) == 0 for dtype in table.dtypes):
        return table.sparse.to_coo()
    return table.to_numpy(float, na_value=np.nan)
