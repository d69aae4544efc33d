"""The recipes in docs/integrations.md, run on the real libraries."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch

import graphssl

PAGE = (Path(__file__).parents[2] / "docs" / "integrations.md").read_text("utf-8")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


def recipe(heading, **given):
    """The variables after the code under a heading has run."""
    section = PAGE.partition(f"\n### {heading}\n")[2]
    exec(re.search(r"```py\n(.*?)```", section, re.DOTALL)[1], given)
    return given


def test_igraph():
    import igraph

    g = igraph.Graph.Full(5) + igraph.Graph.Full(5) + 1
    g.add_edge(4, 5)
    g.vs["club"] = ["red", *[None] * 8, "blue", None]
    with pytest.warns(graphssl.UnreachedWarning):
        recipe("igraph", g=g)
    assert g.vs["predicted"] == ["red"] * 5 + ["blue"] * 5 + [None]

    g = igraph.Graph([(0, 1), (1, 2)], directed=True, edge_attrs={"weight": [1, 9]})
    g.vs["club"] = ["red", None, "blue"]
    assert recipe("igraph", g=g)["graph"].directed
    assert g.vs["predicted"] == ["red", "blue", "blue"]


def test_pytorch_geometric():
    from benchmarks.geometric import datasets, utils

    data = datasets.KarateClub()[0]
    found = recipe("PyTorch Geometric", data=data)
    G = utils.to_networkx(data, to_undirected=True)
    known = {node: int(data.y[node]) for node in G if data.train_mask[node]}
    expected = graphssl.classify(G, known, features=data.x.numpy())
    assert found["predicted"].tolist() == list(expected.labels.values())


def test_anndata():
    from anndata import AnnData
    from sklearn.datasets import load_digits
    from sklearn.neighbors import kneighbors_graph

    X, y = load_digits(return_X_y=True)
    adata, types = AnnData(X.astype(np.float32)), np.char.add("type ", y.astype(str))
    adata.obs["cell_type"] = np.where(np.arange(len(y)) < 100, types, "Unknown")
    adata.obs["cell_type"] = adata.obs["cell_type"].astype("category")
    near = kneighbors_graph(X, 10).astype(np.float32)
    adata.obsp["connectivities"] = near.maximum(near.T)
    recipe("AnnData", adata=adata)
    assert np.mean(adata.obs["predicted"] == types) > 0.9
    assert adata.obs["confidence"].between(0, 1).all()


def test_torch_scalars_are_the_numbers_that_they_hold():
    graph = graphssl.from_edges(torch.tensor([[0, 1, 2], [1, 2, 3]]), weight=torch.ones(3))
    y, known = torch.tensor([5, -1, -1, 7]), torch.tensor([0, 3])
    for labels in y, list(y), {0: y[0], 3: y[3]}, dict(zip(known, y[known], strict=True)):
        result = graphssl.classify(graph, labels, unlabeled=-1)
        assert result.labels == {0: 5, 1: 5, 2: 7, 3: 7}
        assert list(map(type, result.classes)) == [int, int]
        assert graphssl.regress(graph, labels, unlabeled=-1).values[1] == pytest.approx(17 / 3)
    assert graphssl.tag(graph, {0: list(y[known]), 3: [y[3]]}).classes == [5, 7]
    assert result.absorb({"new": known[1:], "newer": {known[0]: torch.tensor(2.0)}}).labels == {
        "new": 7,
        "newer": 5,
    }
