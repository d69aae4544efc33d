import pickle

import networkx as nx
import numpy as np
import pytest

from graphssl import InputError, classify

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


@pytest.fixture
def G():
    G = nx.grid_2d_graph(1, 4)
    G.add_node("alone", predicted="stale")
    return G


@pytest.fixture
def result(G):
    return classify(G, {(0, 0): 1, (0, 3): 2}, rule="consistency", alpha=0.5)


def test_it_prints_the_counts_and_the_method(result):
    lines = [line.split() for line in str(result).splitlines()]
    assert lines[0] == ["Result:", "5", "nodes,", "2", "labelled,", "1", "unreached"]
    assert lines[2:4] == [["1", "1", "1"], ["2", "1", "1"]]
    assert lines[4][:3] == ["consistency(alpha=0.5,", "diagonal=0,", "fit='all')"]


def test_many_classes_print_briefly():
    text = str(classify(nx.path_graph(100), dict(zip(range(50), range(50), strict=True))))
    assert "and 38 smaller classes" in text


def test_the_default_s_report_names_a_solver_only_if_far_nodes_needed_one():
    near = classify(nx.path_graph(6), {0: "a", 5: "b"}).report
    assert (near.rule, near.solver, near.converged) == ("auto", "no solver", True)
    far = classify(nx.path_graph(200), {0: "a", 199: "b"}, solver="iterative").report
    assert (far.solver, far.error_bound, far.converged) == ("conjugate gradients", None, True)


def test_annotate(G, result):
    result.annotate(G, "predicted")
    assert [label for _, label in G.nodes(data="predicted")] == [1, 1, 2, 2, None]


def test_annotating_another_graph_writes_nothing(G, result):
    G.remove_node("alone")
    with pytest.raises(InputError, match="'alone'"):
        result.annotate(G)
    assert not nx.get_node_attributes(G, "predicted")


def test_to_frame_keeps_nodes_and_classes_as_they_are(G, result):
    frame = result.to_frame()
    assert list(frame.index) == list(G)
    assert [repr(label) for label in frame["label"]] == ["1", "1", "2", "2", "None"]
    assert frame["confidence"].tolist() == result.confidence.tolist()


def test_it_can_be_pickled(result):
    again = pickle.loads(pickle.dumps(result))
    assert again.labels == result.labels
    np.testing.assert_array_equal(again.probabilities, result.probabilities)


@pytest.mark.parametrize("rule", ["auto", "poisson"])
def test_other_components_do_not_change_confidence(rule):
    G, labels = nx.karate_club_graph(), {0: "a", 33: "b"}
    alone = classify(G, labels, rule=rule).confidence
    G.add_nodes_from(range(100, 150))
    among = classify(G, labels | dict.fromkeys(range(100, 150), "a"), rule=rule).confidence
    np.testing.assert_allclose(among[:34], alone, rtol=1e-6)  # the default works in float32
    assert alone.min() < 0.95  # or the comparison would be of ones


def test_the_order_of_rows_and_columns_cannot_be_changed(result):
    for order in result.nodes, result.classes:
        with pytest.raises(TypeError, match="read-only"):
            order.reverse()
