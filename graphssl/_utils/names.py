"""Sequences of node or class names."""

from collections.abc import Hashable, Sequence
from typing import Any

from graphssl._utils.arrays import Array


class FrozenList(list[Hashable]):
    """A list that gives the order of rows or columns, and so must not change."""

    def _refuse(self, *arguments: Any, **options: Any) -> Any:
        raise TypeError("This list is read-only. Use list(...) or sorted(...) for a copy.")

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)


class Selection(Sequence[Hashable]):
    """Some of a graph's nodes, by a mask or by rows. A name is looked up only if it is read."""

    def __init__(self, nodes: Sequence[Hashable], which: Array) -> None:
        self.nodes, self.rows = nodes, which.nonzero()[0] if which.dtype == bool else which

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        rows = self.rows[index]
        return Selection(self.nodes, rows) if rows.ndim else self.nodes[int(rows)]
