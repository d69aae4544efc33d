"""Graphs whose nodes have features."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from benchmarks import inputs
from benchmarks.accuracy import draws, predicted
from benchmarks.measure import duration, race, table

CASES = [
    *[(name, b) for name in ("cora", "citeseer") for b in ("standard", "20 per class")],
    *[
        (name, b)
        for name in ("blogcatalog", "twitch_engb")
        for b in ("3 per class", "20 per class", "2%")
    ],
    ("tolokers", "20 per class"),
    *[(name, b) for name in ("actor", "texas", "chameleon_filtered") for b in ("standard", "50%")],
]


def normalised(W):
    W = W + sparse.eye_array(W.shape[0])
    root = sparse.diags_array(W.sum(axis=1) ** -0.5)
    return sparse.csr_array(root @ W @ root, dtype=np.float32)


def accuracy():
    header = "Data", "Labels", "graphssl", "It chose", "Ridge, diffused", "Logistic", "Majority"
    return table(header, _accuracy()) if inputs.DATA else None


def _accuracy():
    for name, budget in CASES:
        (W, y), (X, train, test) = inputs.real_graph(name), inputs.real_features(name)
        S, own = normalised(W), TfidfTransformer().fit_transform(X).toarray()
        diffused = own
        for _ in range(10):
            diffused = 0.9 * (S @ diffused) + 0.1 * own
        found, chosen = [], set()
        for rows, scored in [(train, test)] if budget == "standard" else draws(y, budget, 10):
            ours, result = predicted(W, y, rows, features=X)
            ridge = RidgeClassifier().fit(diffused[rows], y[rows]).predict(diffused)
            logistic = LogisticRegression(max_iter=1000).fit(X[rows], y[rows]).predict(X)
            guesses = ours, ridge, logistic, np.bincount(y[rows]).argmax()
            found.append([100 * np.mean((guess == y)[scored]) for guess in guesses])
            chosen.add(result.report.options["chose"])
        ours, *theirs = (f"{mean:.1f}" for mean in np.mean(found, axis=0))
        yield name, budget, ours, ", ".join(sorted(chosen)), *theirs


def beside_a_gcn():
    header = "The GCN's input", "graphssl", "GCN", "Ratio", "Accuracy", "The GCN's"
    return table(header, _beside_a_gcn()) if inputs.DATA else None


def _beside_a_gcn():
    (W, y), (X, train, test) = inputs.real_graph("cora"), inputs.real_features("cora")
    for dense in True, False:
        (ours, theirs), guesses = race(
            lambda: predicted(W, y, train, features=X)[0],
            lambda dense=dense: _gcn(W, X, y, train, dense),
            least=1,
        )
        right = (f"{np.mean((guess == y)[test]):.1%}" for guess in guesses)
        times = duration(ours), duration(theirs), f"1/{theirs / ours:.0f}"
        yield "dense, as PyTorch Geometric has it" if dense else "sparse", *times, *right


def _gcn(W, X, y, train, dense):
    """Kipf and Welling's: 16 hidden units, dropout, and 200 epochs of Adam."""
    import torch
    from torch.nn import functional

    def tensor(M):
        return torch.sparse_coo_tensor(np.array(M.nonzero()), M.data, M.shape).coalesce()

    torch.manual_seed(0)
    S, X = tensor(normalised(W)), tensor(sparse.csr_array(X / X.sum(axis=1)[:, None]))
    X, y = X.to_dense() if dense else X, torch.from_numpy(y.astype(int))
    shapes = (X.shape[1], 16), (16, int(y.max()) + 1)
    A, B = (torch.nn.init.xavier_uniform_(torch.empty(s, requires_grad=True)) for s in shapes)
    optimiser = torch.optim.Adam([A, B], 0.01, weight_decay=5e-4)

    def forward(training):
        kept = functional.dropout(X if dense else X.values(), 0.5, training)
        if not dense:
            kept = torch.sparse_coo_tensor(X.indices(), kept, X.shape, is_coalesced=True)
        return S @ (functional.dropout((S @ (kept @ A)).relu(), 0.5, training) @ B)

    for _ in range(200):
        optimiser.zero_grad()
        functional.cross_entropy(forward(True)[train], y[train]).backward()
        optimiser.step()
    return forward(False).argmax(1).numpy()
