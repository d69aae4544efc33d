"""The default rule's trained weights: that they ship, and what a damaged file says."""

import io
from pathlib import Path
from zipfile import ZipFile

import networkx as nx
import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder

from graphssl import PluginError, classify
from graphssl_plugins.propagation.auto import weights

ROOT = Path(__file__).parents[2]
INTACT = weights.SHIPPED.read_bytes()
PATH, ENDS = nx.path_graph(4), {0: "a", 3: "b"}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The path, as yet with no file, from which the default now reads its weights."""
    path = tmp_path / "weights.npz"
    monkeypatch.setattr(weights, "SHIPPED", path)
    weights.shipped.cache_clear()
    yield path
    weights.shipped.cache_clear()


def flipped(position):
    damaged = bytearray(INTACT)
    damaged[position] ^= 0xFF
    return bytes(damaged)


def rewritten(change):
    """A sound archive, with each matrix changed."""
    file = io.BytesIO()
    with np.load(io.BytesIO(INTACT)) as matrices:
        np.savez(file, **{name: change(matrix) for name, matrix in matrices.items()})
    return file.getvalue()


def other_archive():
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("notes.txt", "These are no weights.")
    return file.getvalue()


DAMAGED = {
    "empty": lambda: b"",
    "truncated": lambda: INTACT[: len(INTACT) // 2],
    "less its last byte": lambda: INTACT[:-1],
    "not a zip": lambda: b"version https://git-lfs.github.com/spec/v1\n",
    "another zip": other_archive,
    "wrong shapes": lambda: rewritten(np.ravel),
}


def test_a_missing_file_is_named_and_spoils_no_other_rule(installed):
    with pytest.raises(PluginError, match="Reinstall graphssl-nx") as caught:
        classify(PATH, ENDS)
    assert str(installed) in str(caught.value)
    assert classify(PATH, ENDS, rule="harmonic").labels[1] == "a"


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_file_says_to_reinstall_and_that_mends_it(installed, damage):
    installed.write_bytes(DAMAGED[damage]())
    with pytest.raises(PluginError, match=r"missing or damaged.*Reinstall graphssl-nx"):
        classify(PATH, ENDS)

    installed.write_bytes(INTACT)
    weights.shipped.cache_clear()  # as in a new process
    assert classify(PATH, ENDS).labels[1] == "a"


def test_a_flipped_byte_says_to_reinstall_or_changes_nothing(installed):
    """Some bytes of an archive, such as its dates, are never read."""

    def scores(content):
        installed.write_bytes(content)
        weights.shipped.cache_clear()
        return [classify(PATH, ENDS, features=X).scores for X in (None, np.eye(4))]

    expected, refusals = scores(INTACT), []
    first_header, spread = range(0, 200, 5), np.linspace(200, len(INTACT) - 1, 40, dtype=int)
    for position in *first_header, *spread:
        try:
            found = scores(flipped(position))
        except PluginError as error:
            refusals.append(str(error))
        else:
            np.testing.assert_array_equal(found, expected)
    assert len(refusals) > 40
    assert all("Reinstall graphssl-nx" in message for message in refusals)


def test_the_wheel_has_the_weights(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        assert archive.read("graphssl_plugins/propagation/auto/weights.npz") == INTACT


def test_the_weights_take_under_200_kb():
    assert len(INTACT) < 200_000
