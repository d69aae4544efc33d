"""Which of the first rows are titles. A row that could be data is never taken for one."""

from graphssl.files.delimiters import DELIMITERS
from graphssl.files.headers import Rules, shape
from graphssl.files.records import Record, cells_of, is_number, recurs, usual_width
from graphssl.files.source import Source

TITLES = 12  # rows, at most


class Titles:
    """A title is above a known header, or is one cell, or is words above nothing but numbers."""

    def __init__(self, source: Source, data: bytes, rows: list[Record]) -> None:
        self.source, self.data = source, data
        self.top = rows[:-1][:TITLES]
        self.body = rows[len(rows) // 2 :]
        self.width = usual_width(self.body)

    def find(self, rules: Rules) -> list[Record]:
        header = None if self.source.dialect.header is False else self._known_header(rules)
        if header is None:
            titles = self._unlike_the_body()
            doubtful = list(filter(self._is_row_with_another_delimiter, titles))
        else:
            titles = self.top[:header]
            wide = [row for row in titles if len(row.cells) >= max(self.width, 2)]
            doubtful = [row for row in wide if self._like_data(row.cells, row)]
        if doubtful:
            raise self.source.error(
                f"{doubtful[0].text!r} may be a title, or a row written unlike the rest. Mend the "
                f"row, or give --title-lines {titles[-1].last_line} (beside GRAPH, "
                "--other-title-lines).",
                doubtful[0].last_line,
            )
        return titles

    def _known_header(self, rules: Rules) -> int | None:
        """Its position. A title may have a header's words too, so the first wide row wins."""
        known = [k for k, row in enumerate(self.top) if rules.known(row.cells)]
        known = [k for k in known if k == 0 or not any(map(is_number, self.top[k].cells))]
        return min(known, key=lambda k: len(self.top[k].cells) < self.width, default=None)

    def _unlike_the_body(self) -> list[Record]:
        only_numbers = all(is_number(cell) for row in self.body for cell in row.cells)
        titles = []
        for row in self.top:
            is_misfit = len(row.cells) != self.width
            is_title = self._is_alone(row) or (is_misfit and (only_numbers or row.is_marked))
            if not is_title or self._like_data(row.cells, row):
                break
            titles.append(row)
        return titles

    def _is_alone(self, row: Record) -> bool:
        """Whether it is one cell above wider rows. `ann,` may be a node with no label, though."""
        if len(row.cells) > 1 or self.width == 1:
            return False
        return row.cells == [row.text] or all(len(other.cells) > 1 for other in self.body)

    def _is_row_with_another_delimiter(self, row: Record) -> bool:
        readings = filter(all, (cells_of(row.text, delimiter) for delimiter in DELIMITERS))
        fitting = [cells for cells in readings if 1 < len(cells) <= max(self.width, 3)]
        return self._is_alone(row) and any(self._like_data(cells, row) for cells in fitting)

    def _like_data(self, cells: list[str], row: Record) -> bool:
        """Whether cells are numbers, are ids like the last row's, or name what comes again."""
        if all(map(is_number, cells[:2])):
            return True
        shapes = set(map(shape, cells[:2]))
        are_ids = all("0" in form for form in shapes)
        if are_ids and shapes == set(map(shape, self.body[-1].cells[:2])):
            return True
        return any(recurs(name, self.data, row) for name in cells[:4] if not is_number(name))
