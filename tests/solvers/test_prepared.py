"""A system that is set up once, and solved for many right sides and under other weights."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import sparse

import graphssl
from benchmarks import inputs
from graphssl import InputError, Multilevel, on_host
from graphssl.solvers import krylov
from graphssl.testing import graphs

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
MESH, CELLS = inputs.mesh(4000, 4)
LABELS = {int(row): int(CELLS[row]) for row in inputs.draw(CELLS, 24)}


def inside_a_rule(G, work, solver="auto", labels=None, declare=lambda rule: rule):
    """What `work(graph, seeds, solve)` returns, and the report."""
    found = []

    @declare
    def rule(graph, seeds, solve):
        found.append(work(graph, seeds, solve))
        return seeds.Y

    report = graphssl.classify(G, labels or {0: "a"}, rule=rule, solver=solver).report
    return found[0], report


def dense_solution(W, B, shift, fixed, transposed=False):
    W = on_host(W).toarray()
    A = np.diag(W.sum(axis=1) + shift) - (W.T if transposed else W)
    return np.linalg.solve(np.where(fixed[:, None], np.eye(len(W)), A), B)


def assert_within_its_bound(U, expected):
    assert abs(on_host(U.values) - expected).max() <= U.bound + 1e-12 * abs(expected).max()


def random_system(n, seed):
    rng = np.random.default_rng(seed)
    return rng, 0.01 + rng.random(n), rng.random(n) < 0.3


@given(graphs(directed=False, decades=1), st.integers(0, 99))
def test_any_right_sides_in_turn_and_from_any_start(solver, G, seed):
    rng, shift, fixed = random_system(len(G), seed)

    def work(graph, seeds, solve):
        system = solve.prepare(shift=shift, fixed=fixed)
        U = None
        for start in None, "last", 1e30, -3.0:
            B = rng.random((len(G), 2)) * (rng.random((len(G), 1)) < 0.4)
            B *= -1 if start == -3.0 else 1
            guess = U if start in (None, "last") else start * rng.random(B.shape)
            U = system.solve(B, start=guess)
            expected = dense_solution(graph.weights, B, shift, fixed)
            assert_within_its_bound(U, expected)
            assert U.bound <= 1e-4 * abs(expected).max()

    inside_a_rule(G, work, solver)


@given(graphs(directed=False, decades=1), st.integers(0, 99), st.booleans())
def test_other_weights_on_the_same_edges(solver, G, seed, some_zero):
    rng, shift, fixed = random_system(len(G), seed)
    B = rng.random((len(G), 2))

    def work(graph, seeds, solve):
        W = on_host(graph.weights)
        source, target = map(on_host, graph.ends)
        system = solve.prepare(shift=shift, fixed=fixed)
        U = system.solve(B)
        for spread in 0.1, 3:
            factors = np.exp(spread * rng.normal(size=len(G)))
            factors *= rng.random(len(G)) < 0.7 if some_zero else 1
            weights = W.data * (factors[source] * factors[target])
            system = system.reweighted(weights, shift=spread * shift)
            U = system.solve(B, start=U)
            new = sparse.csr_array((weights, W.indices, W.indptr), shape=W.shape)
            assert_within_its_bound(U, dense_solution(new, B, spread * shift, fixed))

    inside_a_rule(G, work, solver)


@pytest.mark.parametrize("solver", ["direct", "iterative", "compiled", "gpu"], indirect=True)
@given(graphs(directed=True, decades=1), st.integers(0, 99))
def test_a_rule_that_pushes_solves_with_the_transpose(solver, G, seed):
    rng, shift, fixed = random_system(len(G), seed)
    B = rng.normal(size=(len(G), 2)) * (rng.random((len(G), 1)) < 0.5)

    def work(graph, seeds, solve):
        expected = dense_solution(graph.weights, B, shift, fixed, transposed=True)
        system = solve.prepare(shift=shift, fixed=fixed)
        assert_within_its_bound(system.solve(B), expected)
        np.testing.assert_allclose(on_host(system.improve(B, expected)), expected, atol=1e-9)

    inside_a_rule(G, work, solver, declare=graphssl.pushes_along_edges)


def test_a_push_into_a_trap_is_refused():
    G = nx.DiGraph([(0, 1), (1, 2), (2, 1)])
    with pytest.raises(InputError, match="needs a shift or fixed rows"):
        inside_a_rule(
            G,
            lambda graph, seeds, solve: solve(seeds.Y, shift=np.array([1.0, 0, 0])),
            declare=graphssl.pushes_along_edges,
        )


@pytest.mark.parametrize(
    ("solver", "thing"), [("direct", "factors"), (Multilevel(), "hierarchies")]
)
@pytest.mark.parametrize("kind", ["fixed", "shifted", "singular"])
def test_ten_solves_are_set_up_once(made, solver, thing, kind):
    def work(graph, seeds, solve):
        B = seeds.Y - (kind == "singular") * seeds.shares * seeds.labelled[:, None]
        options = {"fixed": {"fixed": seeds.labelled}, "shifted": {"shift": 0.01}}.get(kind, {})
        system = solve.prepare(**options)
        for factor in range(1, 6):
            system.solve(factor * B)
            solve(factor * B, **options)  # the same system, which is recognised

    inside_a_rule(MESH, work, solver, LABELS)
    assert made[thing] == 1


def test_right_sides_on_other_components_share_the_factors_once_all_are_covered(made):
    def work(graph, seeds, solve):
        system = solve.prepare(shift=1.0)
        return [system.solve(np.eye(4)[:, [row]]).values[:, 0] for row in (0, 2, 1, 3, 0)]

    found, _ = inside_a_rule(nx.Graph([(0, 1), (2, 3)]), work, "direct")
    np.testing.assert_allclose(found[2:4], np.array([[1, 2, 0, 0], [0, 0, 1, 2]]) / 3)
    assert made["factors"] == 2


@pytest.mark.parametrize(
    ("solver", "thing"), [("direct", "factors"), (Multilevel(), "hierarchies")]
)
@pytest.mark.parametrize(("spread", "set_ups"), [(0.02, 1), (2.0, 4)])
def test_a_set_up_serves_other_weights_while_they_are_near(made, solver, thing, spread, set_ups):
    def work(graph, seeds, solve):
        rng, W = np.random.default_rng(0), graph.weights
        source, target = graph.ends
        system = solve.prepare(fixed=seeds.labelled, solves=4)
        system.solve(seeds.Y + 1)
        for unit in 1, 1e6, 1e-6:
            factors = np.exp(spread * rng.normal(size=len(graph)))
            weights = unit * (factors[source] * factors[target])
            system = system.reweighted(weights)
            U = system.solve(seeds.Y + seeds.labelled[:, None])
        return U.values - 1, sparse.csr_array((weights, W.indices, W.indptr))

    (found, W), _ = inside_a_rule(MESH, work, solver, LABELS)
    assert made[thing] == set_ups
    assert made["orderings"] <= 1
    expected = graphssl.classify(W, LABELS, rule="harmonic", solver="direct").scores
    assert abs(found - expected).max() < 2e-5


@pytest.mark.parametrize("kind", ["shifted", "singular"])
def test_an_earlier_answer_saves_steps(kind):
    def steps(again, warm=False):
        def work(graph, seeds, solve):
            B = seeds.Y - (kind == "singular") * seeds.shares * seeds.labelled[:, None]
            system = solve.prepare(shift=0.01 * (kind == "shifted"))
            U = system.solve(B)
            if again:
                system.solve(B * (1 + 1e-10), start=U if warm else None)

        return inside_a_rule(MESH, work, "iterative", LABELS)[1].iterations

    first = steps(again=False)
    assert steps(again=True, warm=True) - first < (steps(again=True) - first) / 2


def test_a_start_does_not_hide_far_nodes(solver):
    def rule(graph, seeds, solve):
        system = solve.prepare(shift=graph.walk_shift(0.5))
        near = system.solve(seeds.Y).values
        return system.solve(seeds.Y, start=near + 1e-3 * near[:, ::-1] + 1e-9)

    result = graphssl.classify(nx.path_graph(300), {0: "a", 299: "b"}, rule=rule, solver=solver)
    assert result.columns.tolist() == [0] * 150 + [1] * 150


def test_improving_again_and_again_tends_to_the_solution(solver):
    def work(graph, seeds, solve):
        system = solve.prepare(shift=0.1, fixed=seeds.labelled)
        U, errors = 0 * seeds.Y, []
        exact = system.solve(seeds.Y).values
        for _ in range(6):
            U = system.improve(seeds.Y, start=U)
            errors.append(float(abs(U - exact).max()))
        return errors

    errors, _ = inside_a_rule(nx.karate_club_graph(), work, solver, {0: "a", 33: "b"})
    assert errors[0] < 0.2
    assert errors[-1] < 1e-5


def test_no_label_crosses_an_edge_of_weight_0():
    def rule(graph, seeds, solve):
        source, target = graph.ends
        cut = np.isin(source + target, [1 + 2, 3 + 4])
        return solve.prepare(fixed=seeds.labelled, weights=1.0 - cut).solve(seeds.Y)

    result = graphssl.classify(nx.path_graph(6), {0: "a", 5: "b"}, rule=rule)
    assert list(result.labels.values()) == ["a", "a", None, None, "b", "b"]


def test_a_later_right_side_may_go_back_to_an_earlier_method(monkeypatch):
    broken = set()

    def breakable(name):
        iteration = getattr(krylov, name)

        def steps(A, X, R):
            return iter([np.nan]) if name in broken else iteration(A, X, R)

        monkeypatch.setattr(f"graphssl.solvers.solver.{name}", steps)

    def work(graph, seeds, solve):
        system = solve.prepare(shift=1.0)
        broken.add("conjugate_gradients")
        system.solve(seeds.Y)
        broken.symmetric_difference_update({"conjugate_gradients", "jacobi"})
        return system.solve(seeds.Y).values[:, 0]

    breakable("conjugate_gradients")
    breakable("jacobi")
    found, report = inside_a_rule(nx.path_graph(2), work, "iterative")
    np.testing.assert_allclose(found, [2 / 3, 1 / 3], rtol=1e-5)
    assert report.solver == "Jacobi + conjugate gradients"


def test_a_rule_may_change_its_arrays_after_preparing():
    def work(graph, seeds, solve):
        shift, weights = np.ones(2), np.ones(2)
        system = solve.prepare(shift=shift, weights=weights)
        shift *= 2
        weights *= 5
        B = np.eye(2)[:, :1]
        return system.solve(B), solve.prepare(shift=shift, weights=weights).solve(B)

    (first, second), _ = inside_a_rule(nx.path_graph(2), work)
    np.testing.assert_allclose(first.values[:, 0], [2 / 3, 1 / 3])
    np.testing.assert_allclose(second.values[:, 0], [7 / 24, 5 / 24])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda system: system.solve(np.ones((4, 2))), r"3 rows.*shape \(4, 2\)"),
        (lambda system: system.solve(np.ones(3)), r"2 dimensions.*shape \(3,\)"),
        (lambda system: system.solve([["a"]] * 3), "array of numbers"),
        (lambda system: system.solve(np.full((3, 1), np.nan)), "finite right side"),
        (lambda system: system.solve(np.ones((3, 2)), start=np.ones((3, 1))), "shape of B"),
        (lambda system: system.solve(np.ones((3, 1)), start=[[np.inf]] * 3), "finite start"),
        (lambda system: system.improve(np.ones((3, 1)), np.ones((2, 1))), "start with 3 rows"),
        (lambda system: system.reweighted(np.ones(2)), r"4 stored entries.*\(2,\)"),
        (lambda system: system.reweighted(sparse.eye_array(3)), "array of numbers"),
        (lambda system: system.reweighted(None), "4 stored entries"),
        (lambda system: system.reweighted([1, 1, -1, -1]), r"\(1, 2\) has the weight -1"),
        (lambda system: system.reweighted([1, 2, 1, 1]), "same weight both ways"),
        (lambda system: system.reweighted(np.ones(4), shift=np.ones(2)), "shift of 0 or more"),
    ],
)
def test_what_does_not_fit_a_prepared_system_is_refused(misuse, message):
    with pytest.raises(InputError, match=message):
        inside_a_rule(nx.path_graph(3), lambda graph, seeds, solve: misuse(solve.prepare(shift=1)))


@pytest.mark.parametrize("rule", ["auto", "centred", "harmonic", "consistency", "poisson", "wnll"])
@pytest.mark.parametrize(
    ("solver", "thing"), [("direct", "factors"), (Multilevel(), "hierarchies")]
)
def test_tags_share_one_set_up_and_equal_separate_calls(made, rule, solver, thing):
    W, y = inputs.mesh(6000, 4)
    labels = {int(row): int(y[row]) for row in inputs.draw(y, 600)}
    tagged = graphssl.tag(W, labels, rule=rule, solver=solver)
    assert made[thing] == (0 if rule == "auto" else 1)  # with labels this near, it solves nothing
    for tag in range(4):
        asked = {node: cell == tag for node, cell in labels.items()}
        alone = graphssl.classify(W, asked, rule=rule, solver="direct")
        np.testing.assert_array_equal(tagged.present[:, tag], alone.columns == 1)


@pytest.mark.parametrize("rule", ["harmonic", "consistency", "poisson"])
def test_tags_are_iterated_as_one_block(rule):
    W, y = inputs.social(5000, 6)
    steps = []

    def counted(graph, seeds, solve):
        scores = graphssl.available()["propagation"][rule](graph, seeds, solve)
        steps.append(solve._log.progress.steps)
        return scores

    graphssl.tag(W, {int(row): int(y[row]) for row in inputs.draw(y, 100)}, rule=counted)
    assert len(steps) == 6
    assert sum(steps[1:]) < steps[0]


@pytest.mark.parametrize(
    ("rule", "solver", "thing"),
    [
        ("centred", "direct", "factors"),
        ("poisson", "direct", "factors"),
        ("centred", Multilevel(), "hierarchies"),
        ("harmonic", "iterative", "orderings"),
    ],
)
def test_folds_share_what_they_can(made, rule, solver, thing):
    graphssl.evaluate(MESH, LABELS, rule, solver=solver)
    assert made[thing] == 1


def test_suggest_orders_the_graph_once(made):
    W, y = inputs.social(3000, 4)
    graphssl.suggest(W, {int(row): int(y[row]) for row in inputs.draw(y, 24)})
    assert made["orderings"] == 1
