"""For each job in `functions` that another library does too, the fastest way there."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph, linalg

from benchmarks.peers import by_graphlearning


def _green(kit, alpha=0.9):
    A = sparse.diags_array(np.maximum(kit.M.sum(axis=1), 1)) - alpha * kit.M
    jacobi = sparse.diags_array(1 / A.diagonal())
    units = (np.arange(kit.case.n) == j for _, j in kit.pairs)
    return [linalg.cg(A, b * 1.0, rtol=1e-10, M=jacobi)[0] for b in units]


def _hierarchy(kit):
    from pyamg import smoothed_aggregation_solver

    return smoothed_aggregation_solver(sparse.csr_matrix(csgraph.laplacian(kit.M)), smooth=None)


def _logistic(kit):
    from sklearn.linear_model import LogisticRegression

    rows = kit.case.rows
    return LogisticRegression().fit(kit.words[rows], kit.case.y[rows]).predict(kit.words)


def _neighbours(kit):
    from sklearn.neighbors import kneighbors_graph

    return kneighbors_graph(kit.M, 10, mode="distance", n_jobs=-1)


def _predict(kit):
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(10, n_jobs=-1).fit(kit.M, kit.case.y).predict_proba(kit.M[::10])


def _edge_list(kit):
    ends = pd.read_csv(kit.edge_file, header=None, engine="pyarrow")
    codes, names = pd.factorize(pd.concat([ends[0], ends[1]]))
    W = sparse.csr_array((np.ones(len(ends)), codes.reshape(2, -1)), shape=(len(names),) * 2)
    return W + W.T


def _points(kit):
    if kit.point_file.suffix == ".npz":
        return sparse.load_npz(kit.point_file)
    return pd.read_csv(kit.point_file, header=None).to_numpy()


def _pairs(index):
    return lambda k: list(index(k.case.network, k.case.network.edges))


def _graphlearning(name):
    return f"gl.{name}", lambda k: by_graphlearning(name, k.M, k.case.rows, k.case.y)


RIVALS = {
    "from_networkx": ("NetworkX", lambda k: nx.to_scipy_sparse_array(k.case.network)),
    "to_networkx": ("NetworkX", lambda k: nx.from_scipy_sparse_array(k.M)),
    "weighting jaccard": ("NetworkX", _pairs(nx.jaccard_coefficient)),
    "weighting adamic_adar": ("NetworkX", _pairs(nx.adamic_adar_index)),
    "rule consistency": _graphlearning("randomwalk"),
    "rule harmonic": _graphlearning("laplace"),
    "rule poisson": _graphlearning("poisson"),
    "rule logistic": ("scikit-learn", _logistic),
    "result.annotate": (
        "NetworkX",
        lambda k: nx.set_node_attributes(k.case.network, dict(enumerate(k.case.y.tolist())), "y"),
    ),
    "coarsening aggregation": ("PyAMG", _hierarchy),
    "walks.green_matrix": ("SciPy's cg", _green),
    "calculus.laplacian": ("SciPy", lambda k: csgraph.laplacian(k.M, normed=True).tocsr()),
    "files.read_graph": ("pandas", _edge_list),
    "files.read_labels": (
        "pandas",
        lambda k: pd.read_csv(k.label_file, index_col=0).label.to_dict(),
    ),
    "files.read_nodes": (
        "pandas",
        lambda k: pd.read_csv(k.label_file, index_col=0).to_dict("index"),
    ),
    "files.write_result": ("pandas", lambda k: k.calibrated.to_frame().to_csv(k.folder / "b.csv")),
    "from_points, auto": ("scikit-learn", _neighbours),
    "from_points, gaussian": ("scikit-learn", _neighbours),
    "result.predict": ("scikit-learn", _predict),
    "files.read_points": ("pandas or SciPy", _points),
}
