"""The stand-in is as strict as CuPy. With a card, the first tests hold CuPy to the same."""

import sys
from importlib import import_module

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from graphssl import InputError, classify
from tests.fake_cupy import modules

REFUSED = [
    # No way to the host but `get`.
    "np.asarray(x)",
    "np.array([x.sum(), x.max()])",
    "host[index]",
    "sparse.csr_array(W.get()) @ x",
    # No arrays from the host.
    "x + host",
    "host * x",
    "x + [1, 2, 3]",
    "host += x",
    "x[:] = host",
    "np.where(x > 0, x, host)",
    "np.where(host > 0, x, 0)",
    "np.concatenate([x, host])",
    "np.bincount(index, host)",
    "np.searchsorted(x, host)",
    "np.isin(index, [0, 1])",
    "np.lexsort((x, x))",
    "cupy.exp(host)",
    "W @ host",
    "W + W.get()",
    "type(W)((host, index, cupy.arange(4)), shape=(3, 3))",
    # A 0-d array is not a Python number.
    "range(index.max())",
    "{x.sum()}",
    "round(x.sum())",
    # What CuPy lacks.
    "np.insert(x, 0, 1)",
    "np.nanquantile(x, 0.5)",
    "np.logaddexp.reduce(x)",
    "np.minimum.reduceat(x, index)",
    "np.add.at(x > 0, index, True)",
    "np.divide(x, x, out=x, where=x > 0)",
    "x.max(initial=0)",
    "np.sum(x, where=x > 0)",
    "np.take(x, index, mode='clip')",
    "np.argsort(x, kind='mergesort')",
    "x.astype(object)",
    "W.tolil()",
    # No read-only arrays.
    "x.flags.writeable = False",
    "x.setflags(write=False)",
    # NumPy passes on a `device` from these, which CuPy's do not take.
    "np.ones(3, like=x)",
    "np.full(3, 1.0, like=x)",
    "np.eye(3, like=x)",
]


@pytest.fixture
def names(cupy):
    host = np.array([1.0, 2, 3])
    W = import_module("cupyx.scipy.sparse").csr_array(sparse.csr_array(np.diag(host)))
    on_card = {"x": cupy.asarray(host), "index": cupy.arange(3), "W": W}
    return {"np": np, "sparse": sparse, "cupy": cupy, "host": host, **on_card}


@pytest.mark.parametrize("code", REFUSED)
def test_what_cupy_refuses_is_refused(names, code):
    with pytest.raises((TypeError, ValueError, AttributeError, NotImplementedError)):
        exec(code, names)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x.sum()", 6),
        ("x[1]", 2),
        ("x @ x", 14),
        ("np.count_nonzero(x)", 3),
        ("np.array_equal(x, x)", True),
        ("np.float64(2) < x", [False, False, True]),
        ("x[host > 1]", [2, 3]),
        ("1 / (x - x)", [np.inf] * 3),
        ("cupy.asinh(x - x)", [0, 0, 0]),
        ("W @ x", [1, 4, 9]),
        ("np.zeros(2, like=x)", [0, 0]),
        ("np.arange(2, like=x)", [0, 1]),
        ("np.asarray(host, like=x)", [1, 2, 3]),
    ],
)
def test_results_stay_on_the_card(cupy, names, code, expected):
    result = eval(code, names)
    assert isinstance(result, cupy.ndarray)
    assert result.tolist() == expected


def test_copies_between_the_host_and_the_card_share_no_memory(names):
    names["host"][0] = 7
    names["x"].get()[1] = 7
    assert names["x"].tolist() == [1, 2, 3]


def test_layouts_are_cupy_s(cupy, names):
    columns = cupy.zeros((3, 2), order="F")
    assert columns.copy().flags.c_contiguous
    assert not columns.astype(np.float32).flags.c_contiguous
    assert not (names["W"] @ columns.copy()).flags.c_contiguous


def test_maximum_at_rounds_to_float32(cupy):
    peaks = cupy.zeros(1)
    np.maximum.at(peaks, cupy.array([0]), cupy.array([0.1]))
    assert peaks.tolist() == [float(np.float32(0.1))]


# The rest is what a card would not report, but get wrong.


@pytest.fixture
def fake():
    with modules.installed() as stand_in:
        yield stand_in


def test_an_index_may_not_repeat_with_different_values(fake):
    x, twice = fake.zeros(2), fake.array([0, 0])
    x[twice] = 1
    with pytest.raises(ValueError, match="may store either"):
        x[twice] = fake.array([1, 2])


def test_picked_columns_are_not_stored_in_order(fake):
    dense = np.array([[1.0, 2, 3], [4, 5, 6]])
    W = import_module("cupyx.scipy.sparse").csr_array(sparse.csr_array(dense))
    picked = W[:, fake.array([0, 2])]
    assert picked.data.tolist() == [3, 1, 6, 4]
    picked.sort_indices()
    assert picked.data.tolist() == [1, 3, 4, 6]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("del arguments['R']", "takes 7 arguments"),
        ("arguments['n'] = np.int32(4)", "n of advance must be a 64-bit integer"),
        ("arguments['a'] = np.zeros(2)", "a of advance must be on the card"),
        ("arguments['P'] = fake.zeros((4, 2))", "P of advance must be float32"),
        ("arguments['X'] = fake.zeros((4, 2), order='F')", "X of advance must be contiguous"),
        ("arguments['stride'] = 4", "the stride is not the rows'"),
        ("arguments['n'] = 5", "a thread takes one column"),
    ],
)
def test_a_launch_is_held_to_the_kernel_s_declaration(fake, fault, message):
    from graphssl.kernels.gpu.card import launch

    X, P, steps = fake.zeros((4, 2)), fake.ones((4, 2), np.float32), fake.ones(2)
    arguments = {"n": 4, "X": X, "a": steps, "P": P, "stride": 2, "b": steps, "R": X.copy()}
    launch("operator.cu", "advance<float>", 1, (2, 128), *arguments.values())
    assert (X == 1).all()
    exec(fault, {"np": np, "fake": fake, "arguments": arguments})
    with pytest.raises(AssertionError, match=message):
        launch("operator.cu", "advance<float>", 1, (2, 128), *arguments.values())


@pytest.mark.parametrize("name", ["retreat", "advance", "advance<float, float>"])
def test_a_kernel_must_be_in_its_file(fake, name):
    from graphssl.kernels.gpu.card import launch

    with pytest.raises(AssertionError, match=r"no kernel|does not fit its template"):
        launch("operator.cu", name, 1, (2, 128))


def test_an_elementwise_kernel_checks_its_arguments(fake):
    add = fake.ElementwiseKernel("float64 sign, float64 x", "float64 y", "y += sign * x", "add")
    with pytest.raises(TypeError, match="takes 3 arguments"):
        add(1.0, fake.zeros(2))
    with pytest.raises(TypeError, match="x of add must be float64"):
        add(1.0, fake.zeros(2, np.float32), fake.zeros(2))


def test_the_modules_from_before_come_back(cupy):
    import graphssl.kernels.gpu as before

    with modules.installed():
        assert import_module("graphssl.kernels.gpu") is not before
    assert sys.modules["cupy"] is cupy
    assert sys.modules["graphssl.kernels.gpu"] is sys.modules["graphssl.kernels"].gpu is before


def test_the_stand_in_leaves_no_trace(has_card):
    if has_card:
        pytest.skip("With a card there is no error to see")
    problem = nx.path_graph(3), {0: "a", 2: "b"}
    for _ in range(2):
        with modules.installed():
            assert "on the GPU" in str(classify(*problem, rule="harmonic", solver="gpu"))
        assert sys.modules.get("cupy") is not modules.cupy
        with pytest.raises(InputError, match="needs an NVIDIA GPU"):
            classify(*problem, solver="gpu")
