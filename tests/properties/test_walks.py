"""Zhou and Schölkopf, sections 3 and 4: the statements that are true."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from graphssl import calculus, classify, from_networkx, walks
from graphssl.testing import graphs, problems

connected = graphs(directed=False, connected=True, decades=1.5)
labelled = problems(directed=False, connected=True, decades=1.5)
alphas, seeds = st.floats(0.05, 0.95), st.integers(0, 99)


def close(found, expected, rtol=1e-6):
    size = np.abs(np.nan_to_num(expected, posinf=0)).max()
    np.testing.assert_allclose(found, expected, rtol=rtol, atol=rtol * size + 1e-12)


def q(M):
    return np.add.outer(np.diag(M), np.diag(M)) - 2 * M


def parts(G):
    W = from_networkx(G).weights.toarray()
    return W, W.sum(axis=1), W.sum()


def pseudo_inverse(M):
    return np.linalg.pinv(M.toarray(), 1e-11, hermitian=True)


def first_passage(P):
    """Hitting times from their definition, with return times on the diagonal."""
    n = len(P)
    columns = [np.linalg.solve(np.eye(n) - P * (np.arange(n) != j), np.ones(n)) for j in range(n)]
    return np.transpose(columns)


def one_hot(G, labels):
    return np.array([[labels.get(v) == c for c in sorted(set(labels.values()))] for v in G], float)


@given(graphs(), alphas)
def test_the_stationary_distribution_does_not_depend_on_alpha(G, alpha):
    P, pi = walks.transition_matrix(G, alpha), walks.stationary_distribution(G)
    close(P.sum(axis=1), 1)
    close(pi @ P, pi)
    close(pi.sum(), 1)


@given(connected, alphas)
def test_hitting_and_return_times_meet_their_definition(G, alpha):
    expected = first_passage(walks.transition_matrix(G, alpha).toarray())
    close(walks.hitting_times(G, alpha) + np.diag(walks.return_times(G)), expected)
    close(walks.return_times(G), 1 / walks.stationary_distribution(G))


@given(connected, alphas)
def test_times_from_the_pseudo_inverse(G, alpha):
    (_, d, vol), K = parts(G), pseudo_inverse(calculus.laplacian(G, normalized=False))
    close(walks.commute_times(G, alpha), vol / alpha * q(K))
    H = vol * (np.diag(K) - K) + np.subtract.outer(K @ d, K @ d)
    close(walks.hitting_times(G, alpha), H / alpha)


@given(connected, alphas)
def test_3_4_is_exact_for_the_teleporting_walk_and_holds_as_alpha_tends_to_1(G, alpha):
    (W, d, vol), green = parts(G), walks.green_matrix(G, alpha)
    H = first_passage(alpha * W / d[:, None] + (1 - alpha) * d / vol)
    np.fill_diagonal(H, 0)
    close(vol * (np.diag(green) - green), H)
    close(vol * q(green), H + H.T)
    close(vol * q(walks.green_matrix(G, 1 - 1e-8)), walks.commute_times(G), rtol=1e-2)


@given(connected, alphas)
def test_green_s_matrix_counts_the_visits_of_a_dying_walk(G, alpha):
    W, d, _ = parts(G)
    here, visits = np.eye(len(d)), 0
    for _ in range(500):
        visits, here = visits + here, alpha * here @ (W / d[:, None])
    close(walks.green_matrix(G, alpha) * d, visits)


@given(connected, alphas)
def test_normalised_times_and_green_s_matrix(G, alpha):
    (_, d, vol), K = parts(G), pseudo_inverse(calculus.laplacian(G))
    half = np.sqrt(d / d[:, None]) * np.diag(K)[:, None] - K
    close(walks.commute_times(G, alpha, normalized=True), (half + half.T) / alpha)
    returns = walks.return_times(G)
    expected = vol * walks.green_matrix(G, alpha) / np.sqrt(np.outer(returns, returns))
    close(walks.green_matrix(G, alpha, normalized=True), expected)


@given(labelled, alphas)
def test_the_evidence_sums_green_s_matrix_over_each_class(problem, alpha):
    expected = walks.green_matrix(problem[0], alpha, normalized=True) @ one_hot(*problem)
    close(walks.evidence(*problem, alpha), expected)


@pytest.mark.parametrize("function", [walks.hitting_times, walks.commute_times, walks.green_matrix])
@given(graphs(decades=1.5), alphas, st.booleans(), st.data())
def test_chosen_nodes_and_pairs_are_entries_of_the_whole(function, G, alpha, normalized, data):
    whole = function(G, alpha, normalized)
    nodes = data.draw(st.lists(st.sampled_from(list(G)), min_size=1, max_size=4))
    close(function(G, alpha, normalized, nodes=nodes), whole[np.ix_(nodes, nodes)], rtol=1e-5)
    pairs = list(zip(nodes, nodes[::-1], strict=True))
    close(function(G, alpha, normalized, pairs=pairs), whole[nodes, nodes[::-1]], rtol=1e-5)


@pytest.mark.parametrize("normalized", [True, False])
@given(graphs(decades=2), seeds)
def test_derivatives_smoothness_and_the_laplacian(normalized, G, seed):
    f, graph = np.random.default_rng(seed).normal(size=len(G)), from_networkx(G).undirected
    slopes = calculus.edge_derivative(G, f, normalized).toarray()
    L, root = calculus.laplacian(G, normalized), graph.degrees ** (0.5 * normalized)
    close(slopes, -slopes.T)  # 4.2
    close(calculus.local_variation(G, f, normalized), np.linalg.norm(slopes, axis=1))  # 4.3
    close(L @ f, (np.sqrt(graph.weights.toarray()) * slopes).sum(axis=1) / root)  # 4.6
    close(calculus.smoothness(G, f, normalized), f @ L @ f)  # 4.7
    np.testing.assert_allclose(L @ root, 0, atol=1e-9)


@given(labelled, st.floats(0.05, 5), seeds)
def test_each_rule_minimises_its_cost(problem, mu, seed):
    G, Y = problem[0], one_hot(*problem)
    nudge = 1e-3 * np.random.default_rng(seed).normal(size=Y.shape)
    for F, weight, normalized in [
        (classify(*problem, rule="consistency", alpha=1 / (1 + mu)).scores, mu, True),
        (classify(*problem, rule="consistency", alpha=2 / (2 + mu)).scores, mu / 2, True),
        (classify(*problem, rule="laplacian", mu=mu).scores, mu, False),
    ]:
        costs = [calculus.cost(G, F + step * nudge, Y, weight, normalized) for step in (-1, 0, 1)]
        assert costs[1] < min(costs[0], costs[2])


@given(labelled, alphas)
def test_the_variants_of_section_5(problem, alpha):
    (W, d, _), Y, mu = parts(problem[0]), one_hot(*problem), (1 - alpha) / alpha
    eye = np.eye(len(W))
    S = (W + eye) / np.sqrt(np.outer(d + 1, d + 1))
    kept = classify(*problem, rule="consistency", alpha=alpha, diagonal=True).scores
    close(kept, (1 - alpha) * np.linalg.solve(eye - alpha * S, Y))
    A = calculus.laplacian(problem[0]).toarray() + mu * np.diag(Y.sum(axis=1))
    fitted = classify(*problem, rule="consistency", alpha=alpha, fit="labelled").scores
    close(fitted, mu * np.linalg.solve(A, Y))
