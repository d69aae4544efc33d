"""Tables with one row a node: labels and other attributes."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from graphssl._utils.errors import InputError, listing
from graphssl.files.headers import LABELS, NODES, NodeRules, plain
from graphssl.files.names import Nodes, TwoSided, find_nodes, nodes_of, real_labels
from graphssl.files.source import AnyPath, Dialect, Source
from graphssl.files.table import Table
from graphssl.labels.reading import are_names

RESULT = ["node", "label", "confidence"]  # how the header of a result begins
OTHER_COLUMN = "If another column names the nodes, give --node-column."
UNJOINED = "To add nodes that are on no edge, give --nodes (in Python, read_graph's nodes=)."


def read_nodes(
    path: AnyPath, dialect: Dialect | None = None, *, node_column: str | None = None
) -> dict[str, dict[str, str]]:
    """Each node's cells by their columns' names, as `networkx.set_node_attributes` takes them.

    Where a node has several rows, the cells that differ are joined by "; ".
    """
    rows = NodeTable.read(Source(path, dialect), None, node_column)
    return rows.attributes(rows.filled())


def read_labels(
    path: AnyPath,
    nodes: Nodes | None = None,
    column: str | None = None,
    dialect: Dialect | None = None,
    *,
    node_column: str | None = None,
    unlabeled: str | Collection[str] = (),
    unknown: str = "error",
    conflicts: str = "error",
) -> dict[Any, str]:
    """The labels in a table of nodes, as written. An empty cell is no label.

    Args:
        nodes: The graph's, or the graph. The keys are then these, matched by how they are written.
        column: The labels' column, if there are several and none is named label or class.
        node_column: The nodes' column, if it is not the first or named node, id or name.
        unlabeled: More labels that mean none. Those that often do, such as NA and -1, are an
            error unless they are given here, or "" is, which says that they are classes.
        unknown: "ignore" leaves out the labels of nodes that are not in the graph.
        conflicts: "ignore" leaves a node unlabelled if its rows give it different labels.
    """
    for name, choice in ("unknown", unknown), ("conflicts", conflicts):
        if choice not in ("error", "ignore"):
            raise InputError(f"{name} must be 'error' or 'ignore', not {choice!r}.")
    nodes = nodes_of(nodes)
    rows = NodeTable.read(Source(path, dialect), nodes, node_column, column)
    return rows.labels(nodes, column, unlabeled, unknown == "ignore", conflicts == "ignore")


class NodeTable:
    """A loaded table, with a node for each row.

    Args:
        key: The column that names the nodes. Without one, the rows' numbers do.
        chosen: Whether the user chose that column.
    """

    def __init__(self, table: Table, key: int | None, chosen: bool) -> None:
        self.table, self.key, self.chosen = table, key, chosen
        self.names = list(map(str, table.positions.tolist())) if key is None else table.texts(key)
        self.others = [j for j in range(table.width) if j != key]
        table.note_roles(node=key)

    @staticmethod
    def read(
        source: Source,
        nodes: Nodes | None,
        node_column: str | None,
        label: str | None = None,
        optional: bool = False,
    ) -> NodeTable:
        """The `node_column` is `optional` if it was meant for another file."""
        table = Table.open(source, NodeRules(node_column, label, nodes=nodes)).load()
        if node_column:
            key = table.lookup(node_column) if optional else table.named(node_column)
            if key is not None:
                return NodeTable(table, key, chosen=True)
        return NodeTable(table, _node_column(table, label, nodes), chosen=False)

    def filled(self) -> list[str]:
        """The names, where each row must have one."""
        if "" in self.names:
            raise self.table.error(f"no node is named. {OTHER_COLUMN}", self.names.index(""))
        return self.names

    def distinct(self) -> list[str]:
        """The names, where each row must have one of its own."""
        seen = set()
        for row, name in enumerate(self.filled()):
            if name in seen:
                raise self.table.error(f"{name!r} is listed twice. {OTHER_COLUMN}", row)
            seen.add(name)
        return self.names

    def attributes(self, nodes: list[Any]) -> dict[Any, dict[str, str]]:
        """The cells that are not empty, by node and column. `nodes` has each row's."""
        found: dict[Any, dict[str, str]] = {node: {} for node in nodes}
        for j in self.others:
            title = self.table.title(j)
            for node, cell in dict.fromkeys(zip(nodes, self.table.texts(j), strict=True)):
                if cell:
                    own = found[node]
                    own[title] = f"{own[title]}; {cell}" if title in own else cell
        return found

    def full_names(self, nodes: Nodes) -> list[str]:
        """In a two-sided graph, with the side that the column is named for, or that alone fits."""
        if not isinstance(nodes, TwoSided) or any(find_nodes(self.names[:100], nodes)):
            return self.names
        named = {side: [f"{side}:{name}" for name in self.names] for side in nodes.sides}
        sides = [side for side in named if self.table.lookup(side) == self.key]
        sides = sides or [side for side in named if any(find_nodes(named[side], nodes))]
        if len(sides) != 1:
            raise self.table.source.error(
                f"it is not clear which side its nodes are on. Name their column one of "
                f"{listing(named)}, or write each node as in {nodes[0]!r}."
            )
        return named[sides[0]]

    def find(self, nodes: Nodes) -> list[Any]:
        """Each row's node, or None. It is an error if another column names more of them."""
        found = find_nodes(self.full_names(nodes), nodes)
        count = _count(found)
        is_complete = None not in found or count == len(nodes)
        if self.chosen or self.key is None or is_complete or len(self.others) < 2:
            return found
        for j in self.others:
            names = self.table.texts(j)
            if len(set(names)) == len(names) and _count(find_nodes(names, nodes)) > count:
                raise self.table.source.error(
                    f"more of the graph's nodes are in the column {self.table.title(j)!r} than in "
                    f"{self.table.title(self.key)!r}. Say which names them, with --node-column."
                )
        return found

    def labels(
        self,
        nodes: Nodes | None,
        column: str | int | None,
        unlabeled: str | Collection[str],
        ignore_unknown: bool = False,
        ignore_conflicts: bool = False,
        advice: str = UNJOINED,
    ) -> dict[Any, str]:
        """`column` is the user's name for it, or its position."""
        table, source = self.table, self.table.source
        j = self.label_column(column)
        table.note_roles(label=j)
        if (table.names or [])[:3] == RESULT and not unlabeled:  # what we wrote means what it says
            source.dialect, unlabeled = replace(source.dialect, names="exact"), ""
        by_row = real_labels(source, dict(enumerate(table.texts(j))), unlabeled)
        found = [name or None for name in self.names] if nodes is None else self.find(nodes)
        labels = self._agreed(by_row, found, ignore_conflicts)

        unknown = [row for row in by_row if found[row] is None]
        if unknown and not ignore_unknown:
            raise self._unknown_error(unknown, advice)
        if unknown:
            source.note(f"{len(unknown):,} left out, as their nodes are not in the graph")
        elif apart := self.strangers(found):
            source.warn(f"the graph lacks the unlabelled nodes {listing(apart)}. {advice}")
        if nodes and column is None:
            self.warn_of_doubtful_header()
        if not labels:
            raise source.error(f"no {'node of the graph' if unknown else 'node'} has a label.")

        # A few labels in a column that the user named may well all differ.
        is_meant = isinstance(column, str) and len(labels) <= 20
        can_tell = nodes or table.width > 2
        class_count = len(set(labels.values()))
        if can_tell and not is_meant and are_names(class_count, len(nodes or self.names)):
            raise source.error(
                f"by the column {table.title(j)!r}, nearly every node has a class of its own, so "
                "it probably holds names. Give --label-attr one of the others: "
                f"{table.titles(set(self.others) - {j})}."
            )
        return labels

    def strangers(self, found: list[Any]) -> set[str]:
        """The names for which no node was `found`."""
        return {name for name, node in zip(self.names, found, strict=True) if node is None}

    def _unknown_error(self, rows: list[int], advice: str) -> InputError:
        if rows[0] == 0 and not self.table.names:
            advice = f"If this row is a header, name the columns node and label. {advice}"
        return self.table.error(
            f"the node {self.names[rows[0]]!r} is not in the graph. {advice} To leave out such "
            f"labels, {len(rows):,} in all, give --ignore-unknown (unknown='ignore').",
            rows[0],
        )

    def warn_of_doubtful_header(self) -> None:
        """It may be a misspelt node's row, if it has no usual name and stands over no numbers."""
        table = self.table
        if not (table.names and table.layout.delimiter) or table.layout.numeric(0) or self.chosen:
            return
        if not {"", *NODES, *LABELS} & set(map(plain, table.names)):
            first = table.title(0)
            table.source.warn(f"the first row is taken as a header, since {first!r} is no node.")

    def _agreed(self, by_row: dict[int, str], found: list[Any], lenient: bool) -> dict[Any, str]:
        """The labels by node. A node whose rows disagree is an error, or if `lenient` has none."""
        labels: dict[Any, str] = {}
        disputed = set()
        for row, label in by_row.items():
            if (node := found[row]) is None or labels.setdefault(node, label) == label:
                continue
            if not lenient:
                raise self.table.error(
                    f"{str(node)!r} is labelled {label!r}, but {labels[node]!r} above. To leave "
                    "such nodes unlabelled, give --ignore-conflicts (conflicts='ignore').",
                    row,
                )
            disputed.add(node)
        if disputed:
            self.table.source.note(f"{len(disputed):,} nodes unlabelled, as their rows disagree")
        return {node: label for node, label in labels.items() if node not in disputed}

    def label_column(self, column: str | int | None) -> int:
        table = self.table
        if column is not None:
            return table.named(column) if isinstance(column, str) else column
        others = [j for j in self.others if not (j == 0 and table.has_index)]
        if len(others) > 1 and table.layout.delimiter == " " and not table.names:
            raise table.source.error("rows have over two cells. Quote names that hold spaces.")
        if not others:
            raise table.source.error("it has one column, and needs a node and a label in each row.")
        found = others[0] if len(others) == 1 else table.find(LABELS)
        if found is None:
            raise table.source.error(
                "give the labels' column with --label-attr (in Python, column=): one of "
                f"{table.titles(others)}."
            )
        return found


def _count(found: list[Any]) -> int:
    return len(set(found) - {None})


def _node_column(table: Table, label: str | None, nodes: Nodes | None) -> int:
    """The one with a usual name, or else the first that does not hold the labels."""
    if (named := table.find(NODES)) is not None:
        return named
    labels = table.find(LABELS) if label is None else table.lookup(label)
    first, *rest = [j for j in range(table.width) if j != labels] or [0]
    spare = rest[:-1] if labels is None else rest  # one column must be left for the labels
    if first == 0 and table.has_index and spare:
        return _index_or_next(table, spare[0], nodes)
    return first


def _index_or_next(table: Table, j: int, nodes: Nodes | None) -> int:
    """Which names the nodes: the unnamed index that pandas writes first, or the column j."""

    def fits(names: list[str]) -> bool:
        found = names if nodes is None else find_nodes(names, nodes)
        return _count(found) > 0.9 * len(names)

    if not fits(table.texts(j)):
        return 0
    if fits(table.texts(0)) and not table.counts_rows(0) and table.texts(0) != table.texts(j):
        raise table.source.error(
            f"the nodes may be in column 1 or in {table.title(j)!r}. Give --node-column."
        )
    return j
