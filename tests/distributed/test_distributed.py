"""On a LocalCluster on loopback, and on Dask's local scheduler."""

import itertools
import os
import signal
import socket

import dask.dataframe as dd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, Status
from hypothesis import given, settings, strategies as st
from scipy import sparse

import graphssl
from benchmarks import inputs
from graphssl import InputError, SolverError, UnreachedWarning
from graphssl._utils.progress import Progress
from graphssl.cli import main, scheduler
from graphssl.distributed import blocks, classify, edges
from graphssl.testing import problems

pytestmark = pytest.mark.filterwarnings(
    "ignore::graphssl.UnreachedWarning", "ignore::ResourceWarning"
)
RULES = "centred", "commute", "consistency", "harmonic", "laplacian", "poisson"
PATH = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3]})


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as found:
        yield found


@pytest.fixture
def client(cluster):
    with Client(cluster) as found:
        yield found


def table(G, parts=3):
    """With a weightless loop at each node, so that isolated ones are there too."""
    rows = [*G.edges(data="weight", default=1), *((v, v, 0) for v in G)]
    frame = pd.DataFrame(rows, columns=["source", "target", "weight"])
    return dd.from_pandas(frame.sample(frac=1, random_state=parts).reset_index(drop=True), parts)


def assert_as_on_one_machine(found, G, labels, **options):
    expected = graphssl.classify(G, labels, **options)
    found = found.compute().set_index("node").loc[list(expected.nodes)]
    np.testing.assert_allclose(found.confidence, expected.confidence, atol=1e-4)
    ours = [None if pd.isna(label) else label for label in found.label]
    top = np.sort(expected.probabilities, axis=1)
    tied = (top[:, -1] - top[:, :-1].max(axis=1, initial=0) < 1e-3) & expected.reached
    assert [
        a
        for a, b, tie in zip(ours, expected.labels.values(), tied, strict=True)
        if a != b and not tie
    ] == []


def test_labels_are_read_as_on_one_machine():
    frame = dd.from_pandas(PATH, 2)
    labels = pd.Series(["a", "a", "b", "c", "c"], index=[0, 0, 3, 9, "x"])
    with pytest.raises(InputError, match=r"2 in all.*unknown="):
        classify(frame, labels)
    found = classify(frame, labels, unknown="ignore")
    assert found.report.ignored == 2
    assert_as_on_one_machine(found, nx.path_graph(4), {0: "a", 3: "b"})
    with pytest.raises(InputError, match="unlabeled=-1"):
        classify(frame, dict(enumerate([0, -1, -1, 1])))
    with pytest.warns(graphssl.LabelWarning):
        classify(frame, dict(enumerate([1, 0, 0, 2])))


@given(problems(decades=3), st.sampled_from(RULES), st.integers(1, 4), st.booleans(), st.booleans())
def test_any_graph_however_it_is_cut(monkeypatch, problem, rule, parts, named, loops):
    G, labels = problem
    if named:
        G, labels = nx.relabel_nodes(G, "n{}".format), {f"n{v}": c for v, c in labels.items()}
    G = G.to_undirected() if loops else G  # a directed loop counts twice in W + Wᵀ
    monkeypatch.setattr(blocks, "EDGES", 4 * parts)
    options = {"rule": rule, "self_loops": loops}
    assert_as_on_one_machine(classify(table(G, parts), labels, **options), G, labels, **options)


@settings(max_examples=settings().max_examples // 8)
@given(problems(decades=3), st.sampled_from(RULES), st.integers(1, 4))
def test_any_graph_on_a_cluster(client, problem, rule, parts):
    assert_as_on_one_machine(
        classify(table(problem[0], parts), problem[1], rule=rule), *problem, rule=rule
    )


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("cora", "auto"),
        ("cora", "consistency"),
        ("email_eu_core", "poisson"),
        ("polblogs", "harmonic"),
    ],
)
def test_real_graphs(data, name, rule):
    W, y = inputs.real_graph(name)
    G, labels = nx.from_scipy_sparse_array(W), {int(i): int(y[i]) for i in inputs.draw(y, 100)}
    assert_as_on_one_machine(classify(table(G, 5), labels, rule=rule), G, labels, rule=rule)


def test_the_default_on_a_cluster(client):
    G, labels = nx.les_miserables_graph(), {"Valjean": "a", "Myriel": "b", "Gavroche": "c"}
    assert_as_on_one_machine(classify(table(G), labels), G, labels)


def test_far_nodes_are_right_or_an_error():
    G, labels, options = nx.path_graph(80), {0: "a", 79: "b"}, {"rule": "commute"}
    found = classify(table(G), labels, alpha=0.3, **options).compute().sort_values("node")
    assert "".join(found.label) == "a" * 40 + "b" * 40
    with pytest.raises(SolverError, match="underflow"):
        classify(table(G), labels, alpha=1e-9, **options)


@pytest.mark.parametrize("rule", ["auto", "centred"])
def test_a_worker_killed_in_mid_solve(client, monkeypatch, rule):
    W, y = inputs.social(3000, 3)
    frame = pd.DataFrame(np.transpose(sparse.triu(W).nonzero()), columns=["source", "target"])
    arguments = dd.from_pandas(frame, 4), {int(i): int(y[i]) for i in inputs.draw(y, 60)}
    expected = classify(*arguments, rule=rule).compute()
    victims, calls = list(client.run(os.getpid).values())[:1], itertools.count()
    advance = Progress.advance

    def kill(self, *steps, **status):
        advance(self, *steps, **status)
        if next(calls) == 6:
            os.kill(victims.pop(), signal.SIGKILL)

    monkeypatch.setattr(Progress, "advance", kill)
    pd.testing.assert_frame_equal(classify(*arguments, rule=rule).compute(), expected)
    assert not victims
    client.wait_for_workers(2)


def test_a_paused_worker_is_an_error_and_no_hang(client, monkeypatch):
    def set_status(status, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = False  # or it would resume by itself
        dask_worker.status = status

    monkeypatch.setattr("graphssl.distributed.cluster.LONGEST_PAUSE", 0)
    workers = blocks.Cluster()
    client.run(set_status, Status.paused)
    try:
        with workers.pinned(), pytest.raises(SolverError, match="paused for lack of memory"):
            workers.collect(abs, [1, 2])
    finally:
        client.run(set_status, Status.running)


def test_what_the_workers_cannot_hold_is_refused(client):
    with pytest.raises(InputError, match="limits leave"):
        blocks.Cluster().require_memory(1e15, "Scores")


def test_each_worker_holds_only_its_own_edges_and_names(client):
    G = nx.relabel_nodes(nx.random_regular_graph(4, 400, seed=0), str)
    spread = blocks.Blocks(blocks.Cluster(), edges.read_parts(table(G), edges.Asked(), None), False)
    spread.components(np.array([0]))
    for held in spread.bands, spread.names:
        homes = list(client.who_has(held).values())
        assert (list(map(len, homes)), len(set(map(tuple, homes)))) == ([1, 1], 2)


def test_the_report_the_warning_repeats_and_classes_of_any_type():
    frame = pd.DataFrame({"Source": [0, 1, 1, 1, 8], "Target": [1, 0, 0, 2, 9], "w": 1})
    with pytest.warns(UnreachedWarning, match="2 of 5 nodes"):
        found = classify(dd.from_pandas(frame, 2), {0: (1, 2), 2: "b"}, rule="harmonic")
    assert list(found.columns) == ["node", "label", "confidence"]
    assert found.compute().set_index("node").loc[1].tolist() == [(1, 2), pytest.approx(0.75)]
    assert classify(dd.from_pandas(PATH, 1), {0: 1}).report.rule == "auto"


@pytest.mark.parametrize("name", ["edges.csv", "edges.csv.gz", "edges.parquet"])
def test_files_through_the_command(cluster, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(edges, "PART", 200)
    frame = nx.to_pandas_edgelist(nx.karate_club_graph()).eval("weight = weight / 2")
    frame.to_parquet(name) if "parquet" in name else frame.to_csv(name, sep=";", decimal=",")
    (tmp_path / "labels.csv").write_text("0,=a\n33,b\n")
    command = f"classify {name} --labels labels.csv --rule harmonic -o".split()
    address = cluster.scheduler_address if name == "edges.csv" else "local"
    assert main([*command, "a.csv"]) == main([*command, "b.csv", "--scheduler", address]) == 0
    pd.testing.assert_frame_equal(
        *(pd.read_csv(f, index_col=0).sort_index() for f in ("a.csv", "b.csv")), atol=1e-4
    )


def test_the_command_doubts_a_label_that_may_mean_none(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    PATH.to_csv("edges.csv", index=False)
    (tmp_path / "labels.csv").write_text("0,a\n3,NA\n")
    command = ["classify", "edges.csv", "--labels", "labels.csv", "--scheduler", "local"]
    assert main(command) == 1
    assert "--unlabeled=NA" in capsys.readouterr().err
    assert main([*command, "--unlabeled", "NA"]) == 0
    assert capsys.readouterr().out.count(",a,") == 4


def test_an_unreachable_scheduler(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(scheduler, "PATIENCE", 0.3)
    (tmp_path / "labels.csv").write_text("0,a\n")
    with socket.socket() as silent:  # our own port, on which nothing listens
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert (
            main(f"classify e.csv --labels {tmp_path}/labels.csv --scheduler {address}".split())
            == 1
        )
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err


@pytest.mark.parametrize("rule", ["auto", "centred"])
def test_a_component_on_another_scale(rule):
    G, labels = nx.path_graph(9), {0: "a", 8: "b", 20: "a", 22: "b"}
    G.add_weighted_edges_from([(20, 21, 1e-40), (21, 22, 3e-40)])
    assert_as_on_one_machine(classify(table(G), labels, rule=rule), G, labels, rule=rule)


def test_large_names_odd_weights_and_numpy_classes(tmp_path):
    frame = (PATH.astype("uint64") + np.uint64(2**63)).assign(weight=pd.Categorical([1, 1, 9]))
    found = classify(
        dd.from_pandas(frame, 2), {2**63: np.int64(1), 2**63 + 3: np.int64(2)}, rule="harmonic"
    )
    found.to_parquet(tmp_path)
    assert pd.read_parquet(tmp_path).set_index("node").label[2**63 + 2] == 2


def test_folders_and_patterns(tmp_path):
    for name, frame in {"g[1]": PATH[:1], "g1": PATH[1:], "g2": PATH[:0]}.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    assert len(classify(tmp_path / "g[1].csv", {0: "a"})) == 2
    assert len(classify(tmp_path / "g?.csv", {1: "a"})) == 3
    (folder := tmp_path / "parts").mkdir()
    PATH.to_parquet(folder / "0.parquet")
    PATH.assign(weight=2).to_parquet(folder / "1.parquet")
    for path, message in (
        (folder, "differs from the first file in 'weight'"),
        ("a.mtx", "only edge lists"),
    ):
        with pytest.raises(InputError, match=message):
            classify(path, {0: "a"})


@graphssl.row_by_row
def signed_and_partly_singular(graph, seeds, solve):
    """The shift is 0 in the component that has only the classes a and b."""
    shift = 0.5 * (seeds.shares[:, 2] > 0) * graph.degrees
    return solve((seeds.Y - seeds.shares) * seeds.labelled[:, None], shift=shift)


def test_a_stranger_s_rule_that_declares_itself_runs():
    G = nx.disjoint_union(nx.path_graph(8), nx.star_graph(5))
    labels, rule = {0: "a", 7: "b", 8: "c", 9: "a"}, signed_and_partly_singular
    assert_as_on_one_machine(classify(table(G), labels, rule=rule), G, labels, rule=rule)


def by_the_largest_degree(graph, seeds, solve):
    return solve(seeds.Y, shift=graph.degrees.max())


@graphssl.row_by_row
def by_the_neighbours(graph, seeds, solve):
    return solve(graph.average(seeds.Y), shift=1)


@graphssl.row_by_row
def on_a_part(graph, seeds, solve):
    return solve.within(graph.degrees > 0)(seeds.Y, shift=1)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (PATH.set_axis(["a", "b"], axis=1), {}, "need the columns 'source' and 'target'"),
        (PATH, {"weight": "w"}, "no column 'w'"),
        (PATH.assign(weight=[1, -2, 1]), {}, r"edge \(1, 2\) has the weight -2"),
        (PATH.assign(weight=[1, 1, np.nan]), {}, r"edge \(2, 3\) has the weight nan"),
        (PATH.assign(weight="x"), {}, "the weight 'x'"),
        (PATH.astype({"source": str}), {}, "both be integers or both strings"),
        (PATH[:0], {}, "no nodes"),
        (PATH, {"labels": {9: "a"}}, "node 9 is not in the graph"),
        (PATH, {"labels": {"0": "a"}}, "of type int"),
        (PATH, {"labels": ["a"]}, "must be a mapping"),
        (PATH, {"rule": "mbo"}, "Dask does not offer"),
        (PATH, {"rule": "lnp"}, "follows edges"),
        (PATH, {"rule": by_the_largest_degree}, "decorate it with @graphssl.row_by_row"),
        (PATH, {"rule": by_the_neighbours}, "uses 'average', so it does not work row by row"),
        (PATH, {"rule": on_a_part}, "uses solve.within, so it does not work row by row"),
        (PATH, {"self_loops": "no"}, "True or False"),
        (PATH, {"priors": np.ones(2)}, "only on one machine"),
    ],
)
def test_what_cannot_run_says_so(frame, options, message):
    with pytest.raises(InputError, match=message):
        classify(dd.from_pandas(frame, 2), **{"labels": {0: "a"}} | options)
