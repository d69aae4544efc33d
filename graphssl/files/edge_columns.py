"""Which of an edge list's columns is what."""

import re
from typing import NamedTuple

from graphssl._utils.errors import InputError, listing
from graphssl.files.headers import WEIGHTS, counts, end_columns, is_time, plain
from graphssl.files.records import is_number
from graphssl.files.table import Table

type Roles = dict[str, int]  # the columns of source and target, and of any weight and type

# A column with such a name holds nodes of the same kind as those at the edge's other end.
RELATIVE = re.compile(
    "friend|follow|neighbo|parent|child|other|partner|contact|calle|sender|receiv|recipient|whom"
    "|citing|cited|source|target|src|de?st|node|^(from|touser)|^(to|start|end|ref|head|left|.?)$"
)
DATE = re.compile(r"(1[5-9]|20)\d\d([-/].*)?|\d\d?[/.]\d\d?[/.]\d+.*|")  # or a year, or a gap


class Asked(NamedTuple):
    """What the user said of the columns, as in `read_graph`."""

    source: str | None = None
    target: str | None = None
    weight: str | None = "weight"
    edge_type: str | None = None
    bipartite: bool | None = None

    @property
    def any_weight(self) -> bool:
        """Whether the weights are left to be found, if there are any."""
        return self.weight == "weight"

    @property
    def columns(self) -> dict[str, str]:
        """The names of those that must be there, by their roles."""
        names = {"source": self.source, "target": self.target, "type": self.edge_type}
        names["weight"] = None if self.any_weight else self.weight
        return {role: name for role, name in names.items() if name}


def edge_columns(table: Table, asked: Asked) -> Roles:
    if table.width < 2:
        raise table.source.error("an edge needs two ends. Give --delimiter if it has them.")
    if (asked.source is None) != (asked.target is None):
        raise table.source.error("give both --source and --target, or neither.")
    roles = {role: table.named(name) for role, name in asked.columns.items()}
    if asked.any_weight and (weight := table.find(WEIGHTS)) is not None:
        roles["weight"] = weight
    if "source" not in roles:
        source, target = _named_ends(table, roles) or _unnamed_ends(table, roles)
        roles = {"source": source, "target": target} | roles
    if asked.any_weight and not table.names and (rest := _unused(table, roles)):
        if len(rest) > 1:
            raise table.source.error(
                f"there are {table.width} columns and no header. Add one with source and target, "
                "or give --weight 3 or --weight none if the first two are the ends. For points, "
                "give --points."
            )
        roles["weight"] = rest[0]
    if len(set(roles.values())) < len(roles):
        raise table.source.error("one column is given two roles.")
    return roles


def _unused(table: Table, roles: Roles) -> list[int]:
    return [j for j in range(table.width) if j not in roles.values()]


def _named_ends(table: Table, roles: Roles) -> tuple[int, int] | None:
    """Those with a usual pair of names. But `from` and `to` may also say when an edge held."""
    ends = end_columns(table.names or ())
    if ends is None or plain(table.title(ends[0])) not in ("from", "start"):
        return ends
    free = _unused(table, roles)
    if len(free) >= 4 and all(map(DATE.fullmatch, table.layout.column(ends[0]))):
        raise _unclear(table, free)
    return ends


def _unclear(table: Table, columns: list[int]) -> InputError:
    return table.source.error(
        "it is not clear which columns are the ends. Give --source and --target, from "
        f"{table.titles(columns)}. For points, give --points."
    )


def _unnamed_ends(table: Table, roles: Roles) -> tuple[int, int]:
    """The first two columns, unless the others could be the ends as well."""
    free = _unused(table, roles)
    if len(free) < 2:
        raise table.source.error("an edge needs two ends, beside its weight and type.")
    if table.has_index and len(free) > 2:
        free = _without_index(table, free)
    first, second, *rest = free
    rest = [j for j in rest if not is_time(table.title(j))]
    if table.names and rest:
        title = plain(table.title(first))
        is_no_end = table.counts_rows(first) or is_time(title) or title in ("id", "edgeid", "index")
        rest_is_a_weight = len(rest) == 1 and table.layout.numeric(rest[0])
        if is_no_end or not rest_is_a_weight:
            raise _unclear(table, free)
    return first, second


def _without_index(table: Table, columns: list[int]) -> list[int]:
    """An unnamed first column is left out only if it numbers the edges, as pandas writes it."""
    names = (table.names or [])[1:]
    if not names[0]:
        return columns  # two indexes, as a stacked matrix has, are the ends
    is_header = counts(names) or not any(map(is_number, names))
    if not (is_header and all(map(str.isdecimal, table.layout.column(0)))):
        raise table.source.error(
            "its first cell is empty, but it is no adjacency matrix, whose rows and columns have "
            "the same names. For an edge list, give --source and --target. For points, give "
            "--points."
        )
    return columns[1:]


def describe(table: Table, roles: Roles, asked: Asked) -> None:
    """Note the columns that are used, and warn of those that could have been the weights."""
    table.note_roles(**roles)
    if not table.names or not asked.any_weight or "weight" in roles:
        return
    names = [table.names[j] for j in _unused(table, roles) if table.layout.numeric(j)]
    names = [name for name in names if name and not (plain(name).endswith("id") or is_time(name))]
    if names:
        advice = names[0] if len(names) == 1 else f"one of {listing(names)}"
        table.source.warn(f"every edge weighs 1. For weights, give --weight {advice}.")


def seem_two_kinds(table: Table, roles: Roles) -> bool:
    """Whether the ends are numbers under names such as user_id and item_id, or the file says so."""
    if any(re.match(r"%\s*bip\b", remark) for remark in table.layout.remarks):
        return True
    ends = roles["source"], roles["target"]
    a, b = (re.sub(r"(id|\d)+$", "", plain(table.title(j))) for j in ends)
    are_alike = a[:-1] == b[:-1] or a in b or b in a  # as gene_a and gene_b are
    if are_alike or RELATIVE.search(a) or RELATIVE.search(b):
        return False
    return all(map(table.layout.numeric, ends))
