from io import BytesIO

import matplotlib
import networkx as nx
import numpy as np
import pytest

import graphssl
from graphssl import InputError, classify, evaluate, plot

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


@pytest.fixture(autouse=True)
def closed():
    yield
    matplotlib.pyplot.close("all")


def test_a_result_shows_classes_given_labels_and_doubt():
    G = nx.union(nx.path_graph(9), nx.empty_graph(["alone"]))
    result = graphssl.classify(G, {0: r"$\oops$", 8: "_<b>"}, rule="harmonic")
    ax = plot.result(result, pos={node: (k, 0) for k, node in enumerate(G)})
    ax.figure.savefig(BytesIO())
    nodes, rings = ax.collections
    assert [t.get_text() for t in ax.get_legend().texts] == [
        r"$\oops$",
        "_<b>",
        "no class",
        "given label",
    ]
    assert rings.get_offsets()[:, 0].tolist() == [0, 8]
    paleness = nodes.get_facecolors()[np.argsort(nodes.get_offsets()[:, 0])].sum(axis=1)
    assert (np.diff(paleness[:5]) > 0).all()
    assert "<td>_&lt;b&gt;</td>" in result._repr_html_()


@pytest.mark.parametrize("G", [nx.connected_caveman_graph(12, 20), nx.grid_2d_graph(30, 30)])
def test_a_layout_keeps_neighbours_near(G):
    places = dict(zip(G, plot.layout(G), strict=True))
    edge = np.mean([np.linalg.norm(places[u] - places[v]) for u, v in G.edges])
    assert edge < 0.2 * np.std(list(places.values()), axis=0).max()


def test_points_in_the_plane_stay_where_they_are():
    X = np.random.default_rng(0).random((50, 2))
    np.testing.assert_array_equal(plot.layout(graphssl.from_points(X)), X)


def test_a_hierarchy_has_a_panel_a_level():
    levels = graphssl.coarsen(nx.grid_2d_graph(12, 12), levels=2)
    drawn = [len(ax.collections[0].get_offsets()) for ax in plot.hierarchy(levels).axes]
    assert drawn == list(map(len, levels.graphs))


def test_an_evaluation_and_bad_arguments():
    G = nx.karate_club_graph()
    table = graphssl.evaluate(G, "club")
    assert [t.get_text() for t in plot.evaluation(table).get_yticklabels()] == list(table)
    with pytest.raises(InputError, match="Give the graph"):
        plot.result(graphssl.cluster(G, 2))
    with pytest.raises(InputError, match="no place for node 1"):
        plot.result(graphssl.classify(G, "club"), pos={0: (0, 0)})


def test_many_small_components_are_laid_out_apart():
    G = nx.disjoint_union_all([nx.path_graph(size) for size in (1, 2, 3, 9, 60) * 10])
    places = graphssl.plot.layout(G)
    assert len(np.unique(places.round(3), axis=0)) == len(G)
    for part in nx.connected_components(G):
        low, high = places[list(part)].min(axis=0), places[list(part)].max(axis=0)
        assert ((low <= places) & (places <= high)).all(axis=1).sum() == len(part)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1)])
@pytest.mark.parametrize("own_axes", [False, True])
def test_the_legend_is_whole(shape, own_axes):
    names = "Reinforcement_Learning", "Probabilistic methods of learning from few examples"
    result = classify(nx.path_graph(30), dict(zip((0, 29), names, strict=True)))
    places = np.random.default_rng(0).random((30, 2)) * shape
    ax = plot.result(result, pos=places, ax=matplotlib.pyplot.figure().gca() if own_axes else None)
    ax.figure.draw_without_rendering()
    legend = ax.get_legend()
    assert all(ax.figure.bbox.contains(*corner) for corner in legend.get_window_extent().corners())
    assert {text.get_text().replace("\n", " ") for text in legend.get_texts()} >= set(names)


def test_the_confusion_and_the_coverage_show_the_evaluation():
    G = nx.karate_club_graph()
    table = evaluate(G, "club", ["harmonic", "poisson"])
    ax, counts = plot.confusion(table), table[table.best].confusion
    assert [int(text.get_text()) for text in ax.texts] == counts[counts > 0].tolist()
    ends = [line.get_xydata()[-1] for line in plot.coverage(table).lines]
    np.testing.assert_allclose(ends, [[100, 100 * score.accuracy] for score in table.values()])

    ranked = evaluate(G, dict.fromkeys(range(6), "a"))
    assert [text.get_text() for text in plot.evaluation(ranked).get_yticklabels()] == list(ranked)
    with pytest.raises(InputError, match="two classes or more"):
        plot.coverage(ranked)
