"""When two names are one node, and which labels mean none. Every format of file goes by this."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from graphssl._utils.names import FrozenList
from graphssl._utils.scalars import MISSING
from graphssl.files.source import Source

NO_LABEL = {"-1", *map(str.casefold, MISSING)}
# A whole number that has been a float: pandas writes 7.0, and R writes 1e+05.
_was_float = re.compile(r"-?(0|[1-9][0-9]*)\.0+|-?[1-9](\.[0-9]+)?[eE]\+[0-9][0-9]").fullmatch

type Nodes = Collection[Hashable]


class TwoSided(FrozenList):
    """The nodes of a bipartite graph, each named for its side, as in "user:7"."""

    def __init__(self, nodes: Iterable[Hashable], sides: Iterable[str]) -> None:
        super().__init__(nodes)
        self.sides = list(sides)


def nodes_of(graph: Any) -> Any:
    """A graph's nodes, or the nodes themselves. An array becomes a list."""
    nodes = getattr(graph, "nodes", graph)
    return nodes.tolist() if hasattr(nodes, "tolist") else nodes


def identity(name: object) -> str:
    """A name, less the spaces around it, the coding of its accents and a whole number's ".0"."""
    text = unicodedata.normalize("NFC", str(name).strip())
    if _was_float(text) and (number := Decimal(text)) == int(number):
        return str(int(number))
    return text


def checked_names(source: Source, names: list[str], what: str = "nodes") -> list[str]:
    """A file's distinct names as they are to be used: as written, unless they are to be merged.

    Two names of one identity are refused, since the file alone cannot say if they are one.
    """
    if source.dialect.names == "merged":
        return list(map(identity, names))
    if source.dialect.names is None:
        _refuse_two_spellings(source, names)
        _refuse_comments(source, names)
    _warn_of_twins(source, names, what)
    return names


def _refuse_two_spellings(source: Source, names: list[str]) -> None:
    others = other_spellings(names)
    present = set(names) if others else set()
    for name, other in others.items():
        if other in present:
            raise source.error(
                f"{other!a} and {name!a} may be the same. Give --names merged if they are one, or "
                "--names exact if they are two."
            )
        present.add(other)


def _refuse_comments(source: Source, names: list[str]) -> None:
    """`bo # new` may be the name bo, if that is one, and a comment."""
    commented = [name for name in names if " # " in name]
    present = set(names) if commented else set()
    for name in commented:
        if name.partition(" # ")[0] in present:
            raise source.error(
                f"{name!r} may end in a comment. Put a comment on a line of its own, or give "
                "--names exact."
            )


def _warn_of_twins(source: Source, names: list[str], what: str) -> None:
    """Names that differ only in case, or in the width of a letter, stay different."""
    text = "\0".join(names)  # one call for all, as there may be millions
    folded = unicodedata.normalize("NFKC", text).casefold()
    if folded == text:
        return
    first: dict[str, str] = {}
    for name, key in zip(names, folded.split("\0"), strict=False):
        if (twin := first.setdefault(key, name)) != name:
            source.warn(f"{twin!r} and {name!r} look alike, and are read as different {what}.")
            return


def other_spellings(names: Collection[str]) -> dict[str, str]:
    """The identity of each name that differs from its own."""
    text = "\0".join(names)
    if text.isascii() and not any(mark in text for mark in (".0", "+", " ", "\t", "\n")):
        return {}  # which saves a call for each of perhaps millions
    return {name: other for name in names if (other := identity(name)) != name}


def find_nodes(names: Iterable[str], nodes: Nodes) -> list[Any]:
    """The node that each name stands for, or None: the one written so, or else of its identity."""
    written = dict(zip(map(str, nodes), nodes, strict=True))
    names = list(names)
    found = list(map(written.get, names))
    if None not in found:
        return found
    known = {other: written[name] for name, other in other_spellings(written).items()} | written
    return [written.get(name, known.get(identity(name))) for name in names]


def real_labels(
    source: Source, labels: Mapping[Any, Any], unlabeled: str | Collection[str] = ()
) -> dict[Any, Any]:
    """Without those that are blank or `unlabeled`. Any other usual mark for none is refused.

    A blank among `unlabeled` says that those marks are classes. So are -1 and 1, if they are all.
    """
    markers = set(map(identity, [unlabeled] if isinstance(unlabeled, str) else unlabeled))
    classes = {label: identity(label) for label in dict.fromkeys(labels.values())}
    classes = {label: name for label, name in classes.items() if name and name not in markers}
    names = set(classes.values())
    doubtful = sorted(name for name in names if name.casefold() in NO_LABEL)
    if doubtful and "" not in markers and names != {"-1", "1"}:
        raise source.error(
            f"the label {doubtful[0]} often means none. Give --unlabeled={doubtful[0]} if it does "
            "here, or --unlabeled= if it is a class (in Python, unlabeled=)."
        )
    spelt = _spellings(source, [label for label in classes if isinstance(label, str)])
    return {node: spelt.get(label, label) for node, label in labels.items() if label in classes}


def _spellings(source: Source, classes: list[str]) -> dict[str, str]:
    """How each class is to be spelt. The coding of an accent cannot be seen, so the first wins."""
    first: dict[str, str] = {}
    unified = {}
    for name in classes:
        key = name if source.dialect.names else unicodedata.normalize("NFC", name)
        unified[name] = first.setdefault(key, name)
    distinct = list(first.values())
    checked = dict(zip(distinct, checked_names(source, distinct, "classes"), strict=True))
    return {name: checked[unified[name]] for name in classes}
