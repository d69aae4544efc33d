import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import splu

from benchmarks import inputs
from graphssl import classify
from tests.reference import clear

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
NAMES = sorted(path.stem for path in inputs.DATA.glob("graphs/*.npz")) if inputs.DATA else ["any"]


def test_cora_s_standard_split(data):
    (W, y), split = inputs.real_graph("cora"), np.load(data / "graphs" / "cora.npz")
    given = inputs.only(y, split["train"])
    found = classify(W, given, unlabeled=-1, rule="consistency", alpha=0.9).columns[split["test"]]
    assert (found == y[split["test"]]).sum() == 711
    assert (found < 0).sum() == 59


@pytest.mark.parametrize("name", NAMES)
def test_unlabelled_nodes_get_the_class_of_scipy_s_direct_solve(data, name):
    W, y = inputs.real_graph(name)
    given = inputs.only(y, inputs.draw(y, len(y) // 50))
    d = np.maximum(W.sum(axis=1), 1)
    A = sparse.csc_array(sparse.diags_array(d) - 0.9 * W)
    lu = splu(A, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    Y = given[:, None] == np.unique(given[given >= 0])
    for rule, power in ("commute", 0), ("consistency", 0.5), ("lnp", 1):
        F = lu.solve(d[:, None] ** power * Y)
        decided = clear(F, 1e-3 * F.max(axis=1)) & (given < 0)
        assert decided.mean() > 0.5
        for solver in "auto", "iterative":
            result = classify(W, given, unlabeled=-1, rule=rule, alpha=0.9, solver=solver)
            np.testing.assert_array_equal(result.columns[decided], F.argmax(axis=1)[decided])
            np.testing.assert_array_equal(result.columns < 0, F.max(axis=1) == 0)


@pytest.mark.parametrize("name", ["citeseer", "lastfm_asia", "polblogs", "minesweeper"])
def test_the_solvers_agree_on_every_rule(data, rule, name):
    W, y = inputs.real_graph(name)
    given = inputs.only(y, inputs.draw(y, len(y) // 50))
    direct, iterative = (
        classify(W, given, unlabeled=-1, rule=rule, solver=solver)
        for solver in ("direct", "iterative")
    )
    np.testing.assert_array_equal(iterative.columns, direct.columns)
    bound = 1e-2 if rule == "auto" else direct.report.error_bound + iterative.report.error_bound
    assert abs(iterative.scores - direct.scores).max() <= bound
