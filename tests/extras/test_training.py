"""The default's training, on a handful of generated tasks."""

import io

import numpy as np
import pytest
import torch

import graphssl
from benchmarks import inputs
from graphssl_plugins.propagation.auto.network import level
from graphssl_plugins.propagation.auto.network.verdict import judge
from graphssl_plugins.propagation.auto.weights import SHIPPED
from training import pool
from training.calibration import calibrate
from training.data import Data
from training.examples import examples
from training.fitting import Fit
from training.labelling import Labelling
from training.measures import calibration_error
from training.network import Parameters, Task


@pytest.fixture(params=["edges", "features"])
def few(request, monkeypatch):
    monkeypatch.setattr(pool, "sources", list)
    return pool.shard(request.param, seed=0, number=0, data_sets=4)


def mean_loss(fit):
    with torch.no_grad():
        return np.mean([float(fit.loss(example)) for example in fit.pool])


def test_the_loss_falls(few):
    fit = Fit(few, steps=15, seed=0)
    before = mean_loss(fit)
    while fit.step < fit.steps:
        fit.advance()
    assert mean_loss(fit) < 0.9 * before


def test_a_resumed_fit_goes_on_as_if_it_had_not_stopped(few):
    whole, resumed, saved = Fit(few, 4, seed=0), Fit(few, 4, seed=0), io.BytesIO()
    whole.advance()
    torch.save(whole.state(), saved)
    resumed.restore(torch.load(io.BytesIO(saved.getvalue())))
    for fit in whole, resumed:
        fit.advance()
    for name, matrix in whole.arrays().items():
        np.testing.assert_array_equal(resumed.arrays()[name], matrix)


@torch.no_grad()
def calibrated(parameters, example):
    """The probabilities, and the trust."""
    task = Task(example)
    verdict = judge(parameters, task)
    shift = level.shift(parameters, task, level.signs(torch, task.summary, verdict.tallies))
    sharpness, trust = verdict.sharpness * shift.exp(), verdict.trust
    return torch.softmax(verdict.logits * sharpness[:, None], dim=1).numpy(), trust.numpy()


def mean_calibration_error(parameters, pool):
    errors = []
    for example in pool:
        (P, trust), scored = calibrated(parameters, example), example.truth >= 0
        right = P.argmax(axis=1) == example.truth
        errors.append(calibration_error((P.max(axis=1) * trust)[scored], right[scored]))
    return np.mean(errors)


def test_calibration_lowers_its_error_and_changes_no_class(few):
    fit = Fit(few, 1, seed=0)
    before, errors = judge(fit.parameters, Task(few[0])), []
    for steps in 1, 100:
        calibrate(fit.parameters, few, seed=0, steps=steps)
        errors.append(mean_calibration_error(fit.parameters, few))
    assert torch.equal(before.logits, judge(fit.parameters, Task(few[0])).logits)
    assert errors[1] < errors[0]


def test_pytorch_and_numpy_run_the_same_network():
    W, y = inputs.social(500, 4)
    rows = inputs.per_class(y, 10)
    (example,) = examples(Data(y, W), "", [Labelling(rows, y[rows], None, None, y, False)])
    parameters = Parameters(0)
    with np.load(SHIPPED) as shipped:
        for name in filter(lambda name: name.startswith("edges."), shipped):
            parameters.matrices[name.removeprefix("edges.")] = torch.tensor(shipped[name]).float()
    found, _ = calibrated(parameters, example)

    result = graphssl.classify(W, inputs.only(y, rows), unlabeled=-1)
    compared = result.reached & (inputs.only(y, rows) < 0)
    # An example keeps its inputs in half precision.
    np.testing.assert_allclose(found[compared], result.probabilities[compared], atol=0.01)
