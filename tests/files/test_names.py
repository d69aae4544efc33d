"""One rule for when two names are one node, and one for which labels mean none."""

import pytest

from graphssl import InputError
from graphssl.files import Dialect
from graphssl.files.names import checked_names, find_nodes, real_labels
from graphssl.files.source import Source

SOURCE = Source("file.csv")


@pytest.mark.parametrize(
    "pair", [["7", "7.0"], ["7.0", "7.00"], ["100000", "1e+05"], ["\xe9", "e\u0301"], ["a", " a"]]
)
def test_two_spellings_of_one_name_need_a_word_from_the_user(pair):
    with pytest.raises(InputError, match="--names merged"):
        checked_names(SOURCE, pair)
    assert len(set(checked_names(Source("a", Dialect(names="merged")), pair))) == 1
    assert find_nodes(pair, pair[:1]) == pair[:1] * 2
    assert find_nodes(pair, pair) == pair


def test_other_names_stay_apart():
    names = ["7", "007", "7.5", "7.50", "1e5", "100000"]
    assert checked_names(SOURCE, names) == names
    assert find_nodes(["7.0", "07"], range(9)) == [7, None]


@pytest.mark.parametrize("mark", ["n/a", "NA", "Null", "-1", "-1.0", -1, "?"])
def test_a_mark_for_no_label_is_never_a_class_by_accident(mark):
    labels = {"a": "red", "b": mark, "c": " "}
    with pytest.raises(InputError, match="--unlabeled="):
        real_labels(SOURCE, labels, "other")
    assert real_labels(SOURCE, labels, [str(mark).removesuffix(".0")]) == {"a": "red"}
    assert real_labels(SOURCE, labels, "") == {"a": "red", "b": mark}


def test_minus_one_and_one_are_classes():
    assert real_labels(SOURCE, {"a": "-1", "b": "1"}) == {"a": "-1", "b": "1"}


def test_the_coding_of_an_accent_makes_no_second_class():
    assert real_labels(SOURCE, {1: "\xe9", 2: "e\u0301"}) == {1: "\xe9", 2: "\xe9"}
