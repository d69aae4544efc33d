"""A report claims no more than is known."""

import networkx as nx
import numpy as np
import pytest

import graphssl
from graphssl import Logits, classify

G = nx.karate_club_graph()
LABELS = {node: G.nodes[node]["club"] for node in (0, 1, 2, 3, 30, 31, 32, 33)}


def one_solve(graph, seeds, solve):
    return solve(seeds.Y, shift=1.0)


def two_solves(graph, seeds, solve):
    return solve(one_solve(graph, seeds, solve).values ** 3, shift=1.0)


def one_step(graph, seeds, solve):
    return seeds.Y + graph.average(seeds.Y) + 1e-9


def a_solve_and_a_step(graph, seeds, solve):
    return graph.average(one_solve(graph, seeds, solve).values)


def as_logits(graph, seeds, solve):
    return Logits.of(np.log(one_solve(graph, seeds, solve).values), seeds.shares > 0)


def counted(graph, seeds, solve, *, says=None):
    for _ in solve.approximate(range(3), "mine"):
        U = one_solve(graph, seeds, solve)
    if says is not None:
        solve.finish(converged=says)
    return U


@pytest.mark.parametrize(
    ("rule", "options", "bounded", "converged"),
    [
        (one_solve, {}, True, True),
        (one_solve, {"priors": [1, 1]}, False, True),
        (one_solve, {"solver": graphssl.Multilevel(exact=False)}, True, False),
        (two_solves, {}, False, None),
        (lambda *given: one_solve(*given).map(lambda rows: -2 * rows), {}, True, True),
        (lambda *given: one_solve(*given).map(lambda rows: 1e9 * rows), {}, False, None),
        (one_step, {}, False, None),
        (a_solve_and_a_step, {}, False, None),
        (as_logits, {}, False, None),
        (counted, {}, False, False),
        (counted, {"says": False}, False, False),
        (counted, {"says": True}, False, True),
        (counted, {"says": True, "solver": graphssl.Multilevel(exact=False)}, False, False),
        ("auto", {}, False, True),
    ],
)
def test_the_bound_and_convergence(rule, options, bounded, converged):
    report = classify(G, LABELS, rule=rule, **options).report
    assert (report.error_bound is not None, report.converged) == (bounded, converged)
    assert ("convergence unknown" in str(report)) == (converged is None)
    assert ("not converged" in str(report)) == (converged is False)


@pytest.mark.parametrize("name", graphssl.available()["propagation"])
def test_a_bound_covers_the_gap_between_two_solvers(name):
    H = nx.gnp_random_graph(200, 0.2, seed=0)
    labels = {node: node % 3 for node in range(12)}
    needs_features = name == "logistic"
    options = {"features": np.random.default_rng(0).random((200, 3))} if needs_features else {}
    first, second = (
        classify(H, labels, rule=name, solver=solver, **options)
        for solver in ("direct", "iterative")
    )
    bounds = first.report.error_bound, second.report.error_bound
    linear = "centred commute consistency harmonic laplacian lnp pagerank poisson wnll"
    if name in linear.split():
        assert abs(first.scores - second.scores).max() <= sum(bounds)
    else:
        assert bounds == (None, None)


@pytest.mark.parametrize(("way", "later"), [("note", 100), ("keep", 3)])
def test_only_keep_changes_an_option_of_later_runs(way, later):
    seen = []

    def rule(graph, seeds, solve, *, steps=100, scale=None):
        seen.append(steps)
        getattr(solve, way)(steps=3)
        solve.note(scale=2, other="x")
        return as_logits(graph, seeds, solve)

    result = classify(G, LABELS, rule=rule)
    assert len(result.confidence) == 34
    assert seen == [100, *[later] * 4]
    assert result.report.options == {"steps": 100, "scale": 2, "other": "x"}
    assert result.report.notes.get("steps") == (3 if way == "note" else None)


@pytest.mark.parametrize(
    "scale",
    [
        lambda Z: Z * 10,
        lambda Z: 10 * Z,
        lambda Z: Z / 0.1,
        lambda Z: Z * np.full((34, 1), 10.0),
        lambda Z: np.array([10.0, 10.0]) * Z,
        lambda Z: Z.map(lambda rows: 10 * rows),
    ],
)
def test_logits_can_be_scaled(scale):
    plain = classify(G, LABELS, rule=as_logits)
    scaled = classify(G, LABELS, rule=lambda *arguments: scale(as_logits(*arguments)))
    np.testing.assert_allclose(scaled.scores, 10 * plain.scores)
    assert (scaled.probabilities[scaled.given].max(axis=1) == 1).all()  # so they are still Logits


@pytest.mark.parametrize("declare", [graphssl.pushes_along_edges, graphssl.follows_edges])
@pytest.mark.parametrize("labels", [{0: "a"}, {0: "a", 5: "b"}])
def test_nodes_that_a_rule_pushes_to_get_their_class(declare, labels):
    @declare
    def pushing(graph, seeds, solve):
        F = seeds.Y
        for _ in range(5):
            F = seeds.Y + 0.9 * (graph.weights.T @ F)
        return F

    H = nx.DiGraph([(0, 1), (1, 2), (5, 4), (4, 3), (6, 2)])
    with pytest.warns(graphssl.UnreachedWarning):
        found = classify(H, labels, rule=pushing).labels
    other = labels.get(5)
    assert found == {0: "a", 1: "a", 2: "a", 3: other, 4: other, 5: other, 6: None}


def test_a_rule_has_one_direction():
    with pytest.raises(graphssl.InputError, match="not both"):
        graphssl.follows_edges(graphssl.pushes_along_edges(lambda *arguments: None))


def test_an_unrelated_last_solve_explains_nothing():
    def rule(graph, seeds, solve):
        U = solve(seeds.Y, shift=graph.walk_shift(0.99))
        solve(np.ones((len(graph), 1)), shift=100.0)
        return U

    result = classify(nx.path_graph(6), {0: "a", 5: "b"}, rule=rule)
    shares = [part.share for part in result.explain(2)]
    np.testing.assert_allclose(shares, result.probabilities[2], atol=1e-4)


def test_equal_scores_against_the_declared_direction_are_no_class():
    with pytest.warns(graphssl.UnreachedWarning):
        result = classify(
            nx.DiGraph([(0, 2), (1, 2)]),
            {0: "a", 1: "b"},
            rule=graphssl.follows_edges(lambda *arguments: one_step(*arguments)),
        )
    assert result.unreached == [2]
