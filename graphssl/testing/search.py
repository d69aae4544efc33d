"""Search for the smallest case on which a plugin breaks a property."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings

from graphssl._utils.errors import InputError, PluginError, SolverError, UnreachedWarning
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case, LargeCase
from graphssl.testing.inputs import LARGE_CASE_COST, Batch
from graphssl.testing.properties.catalogue import Property
from graphssl.testing.running import run

EXTREME_WEIGHT_RATIO = 1e6  # beyond it, a SolverError is no fault of the plugin's
SHRINKING_TRIES = 150  # the cases that Hypothesis may try after its first failure


class Failure(NamedTuple):
    case: Case
    error: Exception


def smallest_failure(tested: Property, plugin: Plugin, examples: int) -> Failure | None:
    """The first failure among the property's inputs, made as small as it can be."""
    trials = _Trials(tested, plugin)
    for batch in tested.batches(plugin, examples):
        case = next(filter(trials.fails, batch.fixed), None) or _drawn_failure(trials, batch)
        if case is None:
            continue
        # Hypothesis shrinks weights well, but seldom finds which node to leave out.
        while smaller := next(filter(trials.fails, case.smaller()), None):
            case = smaller
        return Failure(case, trials.errors[case.code()])
    return None


def assert_holds(tested: Property, plugin: Plugin, case: Case) -> None:
    """Try one case. A plugin that takes features is also tried without, unless it refuses that."""
    ignore_unreached = warnings.catch_warnings(action="ignore", category=UnreachedWarning)
    with ignore_unreached, np.errstate(all="ignore"):
        tested.assert_holds(plugin, case)
        if case.X is not None and not tested.needs_features:
            featureless = replace(case, X=None)
            if not _refuses(plugin, featureless):
                tested.assert_holds(plugin, featureless)


def _refuses(plugin: Plugin, case: Case) -> bool:
    try:
        run(plugin, case)
    except Exception as error:
        # Anything but a deliberate InputError is a fault, which the property then reports.
        return isinstance(error, InputError) and not isinstance(error, PluginError)
    return False


class _Trials:
    """Tries cases and remembers those that failed, so that a failure by chance still shrinks."""

    def __init__(self, tested: Property, plugin: Plugin) -> None:
        self._tested = tested
        self._plugin = plugin
        self.errors: dict[str, Exception] = {}  # by the case's code

    def has_failed(self, case: Case) -> bool:
        return case.code() in self.errors

    def fails(self, case: Case) -> bool:
        if self.has_failed(case):
            return True
        try:
            assert_holds(self._tested, self._plugin, case)
        except Exception as error:
            if isinstance(error, SolverError) and _has_extreme_weights(case):
                return False
            self.errors[case.code()] = error
            return True
        return False


def _has_extreme_weights(case: Case) -> bool:
    weights = [weight for _, _, weight in case.edges]
    return bool(weights) and max(weights) > EXTREME_WEIGHT_RATIO * min(weights)


def _drawn_failure(trials: _Trials, batch: Batch) -> Case | None:
    """The failing case to which Hypothesis shrinks, if it draws any."""
    if batch.count == 0:
        return None
    failing: list[Case] = []
    tries_left = SHRINKING_TRIES

    @settings(
        max_examples=batch.count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(batch.strategy)
    def search(case: Case) -> None:
        nonlocal tries_left
        if failing:
            tries_left -= LARGE_CASE_COST if isinstance(case, LargeCase) else 1
        # Once the tries are spent, every new case passes, and so Hypothesis soon stops.
        failed = trials.fails(case) if tries_left > 0 else trials.has_failed(case)
        if failed:
            failing.append(case)
            raise AssertionError

    try:
        search()
    except Exception:
        if not failing:
            raise
    return failing[-1] if failing else None
