"""Two neural peers from PyTorch Geometric, for graphs whose nodes have features.

Each takes a symmetric SciPy matrix `W`, the features `X`, the rows `given` that are labelled and
the `classes` of those rows. It trains from scratch, and returns the class of every node. No labels
are held out for validation, so the last epoch's weights predict.

PyTorch is imported lazily, so that the other benchmarks run without it.
"""

import numpy as np
from scipy import sparse
lazy import torch

lazy from benchmarks.geometric import nn

EPOCHS = 200
HIDDEN = 64
LEARNING_RATE = 0.01
DROPOUT = 0.5
WEIGHT_DECAY = 5e-4


def gcn(W, X, given, classes, device="cpu", *, seed=0):
    """The two-layer graph convolutional network of Kipf and Welling (2017), equation 9."""
    torch.manual_seed(seed)
    names, targets = np.unique(classes, return_inverse=True)
    targets = torch.as_tensor(targets, device=device)
    given = torch.as_tensor(given, device=device)
    features = _tensor(_scaled(X), device)
    if features.layout == torch.sparse_csr and X.nnz > 0.2 * X.shape[0] * X.shape[1]:
        # With so few zeros, PyTorch trains about three times faster on a dense tensor.
        features = features.to_dense()

    # Both layers share one normalised matrix, which is made once for all the epochs.
    with_loops = W + sparse.eye_array(W.shape[0])
    S = _tensor(_normalised(with_loops), device)
    first = nn.GCNConv(X.shape[1], HIDDEN, normalize=False).to(device)
    second = nn.GCNConv(HIDDEN, len(names), normalize=False).to(device)

    def logits(training):
        inner = first(_dropout(features, training), S).relu()
        return second(_dropout(inner, training), S)

    # As in the paper, only the first layer's weights decay.
    groups = [{"params": first.parameters()}, {"params": second.parameters(), "weight_decay": 0}]
    _train(groups, lambda: logits(training=True)[given], targets)
    with torch.no_grad():
        columns = logits(training=False).argmax(dim=1)
    return names[columns.cpu().numpy()]


def correct_and_smooth(W, X, given, classes, device="cpu", *, seed=0):
    """Correct and Smooth (Huang et al., 2021), with the settings of PyTorch Geometric's example.

    The perceptron has the GCN's size and weight decay. The example's larger one fits a few labels
    exactly, which leaves no errors to correct.
    """
    torch.manual_seed(seed)
    names, targets = np.unique(classes, return_inverse=True)
    targets = torch.as_tensor(targets, device=device)
    X = _scaled(X)

    # The perceptron ignores the edges, so its training needs only the labelled rows.
    labelled = _tensor(X[given], device)
    widths = [X.shape[1], HIDDEN, len(names)]
    perceptron = nn.MLP(widths, dropout=DROPOUT, norm=None).to(device)
    _train(perceptron.parameters(), lambda: perceptron(labelled), targets)
    perceptron.eval()
    with torch.no_grad():
        scores = perceptron(_tensor(X, device)).softmax(dim=1)

    stages = nn.CorrectAndSmooth(
        num_correction_layers=50,
        correction_alpha=1.0,
        num_smoothing_layers=50,
        smoothing_alpha=0.8,
        autoscale=False,
        scale=20.0,
    )
    given = torch.as_tensor(given, device=device)
    S = _tensor(_normalised(W), device)
    P = _tensor(_row_normalised(W), device)
    # Without `edge_weight`, each stage would normalise its matrix a second time.
    scores = stages.correct(scores, targets, given, S, edge_weight=S.values())
    scores = stages.smooth(scores, targets, given, P, edge_weight=P.values())
    return names[scores.argmax(dim=1).cpu().numpy()]


def _train(parameters, logits, targets):
    """Fit by Adam, where `logits()` gives the network's output for the labelled rows."""
    optimiser = torch.optim.Adam(parameters, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(logits(), targets)
        loss.backward()
        optimiser.step()


def _dropout(M, training):
    """Dropout that keeps a sparse tensor sparse: its zeros would stay zeros anyway."""
    if not training:
        return M
    if M.layout == torch.sparse_csr:
        values = _dropout(M.values(), training)
        return torch.sparse_csr_tensor(M.crow_indices(), M.col_indices(), values, M.shape)
    # On a CPU, this draws the mask several times faster than PyTorch's own dropout does.
    kept = torch.rand_like(M).ge_(DROPOUT)
    return M * kept.div_(1 - DROPOUT)


def _scaled(X):
    """Sparse features with rows of length 1, or dense ones with standardised columns.

    Rows that sum to 1 are more usual, but on long rows they cost the GCN up to 15 points.
    """
    if sparse.issparse(X):
        # A table of measurements is dense even if it was saved in a sparse format.
        if X.nnz < 0.5 * X.shape[0] * X.shape[1]:
            return sparse.csr_array(sparse.diags_array(np.sqrt(_inverse_sums(X * X))) @ X)
        X = X.toarray()
    X = np.asarray(X, dtype=float)
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _row_normalised(M):
    return sparse.csr_array(sparse.diags_array(_inverse_sums(M)) @ M)


def _normalised(W):
    """`D^-1/2 W D^-1/2`, where D holds the degrees."""
    scaling = sparse.diags_array(np.sqrt(_inverse_sums(W)))
    return scaling @ W @ scaling


def _inverse_sums(M):
    """One over the sum of each row's magnitudes. An empty row gets 1, and so stays empty."""
    sums = abs(M) @ np.ones(M.shape[1])
    return 1 / np.where(sums > 0, sums, 1)


def _tensor(M, device):
    """M in single precision on the device, and in CSR form if it is sparse."""
    if not sparse.issparse(M):
        return torch.as_tensor(M, dtype=torch.float32, device=device)
    M = sparse.csr_array(M, dtype=np.float32).sorted_indices()
    return torch.sparse_csr_tensor(M.indptr, M.indices, M.data, M.shape, device=device)
