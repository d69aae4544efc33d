"""A line that starts with # or % is a comment, unless it has the cells of a row."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.tables import from_numpy
from graphssl.files.layout import Layout
from graphssl.files.records import COMMENT, MARKED, QUOTED, cells_of, is_number, matches
from graphssl.files.source import Source


def find_comments(source: Source, records: Any, lines: Array, layout: Layout) -> Array:
    """A mask of the records that are comments."""
    marked = matches(records, f"^{MARKED}")
    if source.dialect.comments is not None:
        return marked & source.dialect.comments
    rows = np.flatnonzero(marked)
    texts = zip(rows.tolist(), records.take(from_numpy(rows)).to_pylist(), strict=True)
    fitting = {row: text for row, text in texts if _could_be_row(text, layout)}
    if not fitting:
        return marked

    delimiter = str(layout.delimiter)
    names = _sure_names(records, marked, delimiter)
    # Between spaces any words have the cells of a row, so only a file of hashtags is clear.
    is_clear = delimiter != " " or len(fitting) > len(records) / 2
    numeric = layout.numeric(0)
    comments = marked.copy()
    for row, text in fitting.items():
        name = cells_of(text, delimiter)[0]
        bare, is_spaced = name.lstrip("#% "), re.match(COMMENT, text)
        is_marked_number = numeric and is_number(bare)
        is_marked_node = is_marked_number or bare in names
        if name in names or (is_clear and not is_spaced and not is_marked_node):
            comments[row] = False
        elif (is_spaced and is_marked_node) or (delimiter == " " and is_marked_number):
            comments[row] = True  # a row that was commented out
        else:
            raise source.error(
                f"{name!r} may start a comment or be a name. Put quotation marks around a name, "
                "or give --comments or --no-comments.",
                int(lines[row]),
            )
    return comments


def _could_be_row(text: str, layout: Layout) -> bool:
    # Any prose would fit a table of one column or of spaced words, so there the fit shows nothing.
    fits_anything = layout.width == 1 or layout.delimiter == " "
    if re.match(COMMENT, text) and (fits_anything or ", " in re.sub(QUOTED, "", text)):
        return False
    cells = cells_of(text, str(layout.delimiter))
    return len(cells) >= min(layout.width, 2) and not any(cells[layout.width :])


def _sure_names(records: Any, marked: Array, delimiter: str) -> set[str]:
    """Those in the first two columns, but for the starts of the `marked` lines."""
    cells = pc.split_pattern(records, delimiter, max_splits=2)
    unmarked = cells.take(from_numpy(np.flatnonzero(~marked)))
    firsts, seconds = pc.list_slice(unmarked, 0, 1), pc.list_slice(cells, 1, 2)
    names = pa.concat_arrays([firsts.flatten(), seconds.flatten()])
    return set(pc.utf8_trim(names, ' "').unique().to_pylist())
