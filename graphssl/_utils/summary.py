"""A small table, for a terminal or a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Summary:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        first, *rest = (
            max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)
        )
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, rest, strict=True)])
            for name, *cells in (self.header, *self.rows)
        ]
        return "\n  ".join([self.title, *lines, *self.notes])

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(row("td", cells) for cells in self.rows)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        head = f"<caption>{escape(self.title)}</caption><thead>{row('th', self.header)}</thead>"
        return f"<table>{head}<tbody>{body}</tbody></table>{notes}"


class Tabulated:
    """Something that shows itself as a `Summary`."""

    def _summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self._summary())

    def _repr_html_(self) -> str:
        return self._summary().html()
