import networkx as nx
import numpy as np
import pytest

from graphssl import InputError, UnreachedWarning, classify, from_points


def test_two_classes_as_signs_solve_the_paper_s_equation():
    graph = from_points(np.random.default_rng(0).normal(size=(50, 3)), weighting="lnp")
    t = np.r_[1, -1, -1, np.zeros(47)]
    result = classify(graph, t, unlabeled=0, rule="lnp", alpha=0.9)
    f = 0.1 * np.linalg.solve(np.eye(50) - 0.9 * graph.weights.toarray(), t)
    np.testing.assert_allclose(result.signed_scores, f, atol=1e-12)
    assert list(result.labels.values()) == np.sign(f).tolist()
    with pytest.raises(InputError, match="2 classes"):
        _ = classify(graph, {0: 0, 1: 1, 2: 2}).signed_scores


def test_stopping_when_labels_stand_still_can_miss_the_limit_and_says_so():
    G, labels = (
        from_points(np.random.default_rng(0).random((200, 2)), weighting="lnp"),
        dict(enumerate("abab")),
    )
    limit = classify(G, labels, rule="lnp")
    hasty, patient = (classify(G, labels, rule="lnp", patience=n) for n in (3, 2000))
    assert patient.labels == limit.labels != hasty.labels
    assert (hasty.report.converged, limit.report.converged) == (False, True)
    assert "not converged" in str(hasty)
    assert 10 < hasty.report.iterations < 200


def test_nodes_that_an_early_stop_never_reached_have_no_class():
    with pytest.warns(UnreachedWarning):
        result = classify(nx.path_graph(3000), {0: 0, 2999: 1}, rule="lnp", alpha=0.5, patience=10)
    assert result.labels[1500] is None
    assert (result.columns == 0).sum() == (result.columns == 1).sum()
