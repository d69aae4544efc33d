"""Which values become classes, and in what order."""

import networkx as nx
import numpy as np
import pytest

from graphssl import classify


@pytest.mark.parametrize("marker", ["?", -1])
def test_the_marker_of_unlabelled_nodes_is_no_class_among_soft_labels(marker):
    labels = [{"a": 3, "b": 1}, marker, marker, "b"]
    result = classify(nx.path_graph(4), labels, rule="harmonic", unlabeled=marker)
    assert result.classes == ["a", "b"]
    np.testing.assert_allclose(result.scores[:, 0], [0.75, 0.5, 0.25, 0], atol=1e-5)


@pytest.mark.parametrize("labels", [["B", None, 1], [1, None, "B"]])
def test_a_number_comes_before_a_string_and_so_wins_a_tie(labels):
    result = classify(nx.path_graph(3), labels, rule="harmonic")
    assert result.classes == [1, "B"]
    assert result.labels[1] == 1
