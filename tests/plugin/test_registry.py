import sys
from functools import partial
from textwrap import dedent
from types import ModuleType

import networkx as nx
import numpy as np
import pytest

import graphssl
from graphssl import InputError, PluginError, PluginWarning, classify
from graphssl.plugin import registry

PATH, ENDS = nx.path_graph(4), {0: "a", 3: "b"}
OFFER = """
    import graphssl

    def {name}(graph, seeds, solve, *, depth=2.0):
        return solve(seeds.Y, shift=graph.degrees / depth)

    @graphssl.hookimpl
    def {hook}(register):
        register({name})
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a distribution with an entry point on the path."""

    def install(package, source):
        (tmp_path / f"{package}.py").write_text(dedent(source))
        (info := tmp_path / f"{package}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[graphssl]\nmine = {package}\n")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, package, raising=False)
        registry.installed.cache_clear()

    registry.installed.cache_clear()
    yield install
    registry.installed.cache_clear()


@pytest.mark.parametrize(("kind", "hook"), registry.HOOKS.items())
def test_an_installed_plugin_is_found_through_each_hook(install, kind, hook):
    install("theirs", OFFER.format(name="novel", hook=hook))
    assert "theirs" in graphssl.available()[kind]["novel"].provider


def test_a_stranger_s_rule_runs_by_name_on_every_solver(install, solver):
    install("theirs", OFFER.format(name="novel", hook="register_rules"))
    result = classify(PATH, ENDS, rule="novel", depth=5, solver=solver)
    assert "".join(result.labels.values()) == "aabb"
    assert result.report.options == {"depth": 5}


@pytest.mark.parametrize(
    "source", ["import not_installed", OFFER.format(name="novel", hook="register_ruels")]
)
def test_a_broken_plugin_costs_one_warning_and_is_named_when_asked_for(install, source):
    install("broken", source)
    install("working", OFFER.format(name="other", hook="register_rules"))
    with pytest.warns(PluginWarning, match="broken") as caught:
        assert {"other", "harmonic"} <= graphssl.available()["propagation"].keys()
    assert len(caught) == 1
    assert classify(PATH, ENDS).labels[1] == "a"
    with pytest.raises(PluginError, match=r"'novel'.*broken.*failed to load"):
        classify(PATH, ENDS, rule="novel")


def test_two_methods_of_one_name_name_both_providers(install):
    install("usurper", OFFER.format(name="harmonic", hook="register_rules"))
    with pytest.raises(PluginError, match=r"(?=.*usurper)(?=.*graphssl-nx)"):
        classify(PATH, ENDS, rule="harmonic")
    assert classify(PATH, ENDS, rule="poisson").labels[1] == "a"


def test_a_callable_goes_wherever_a_name_goes():
    listed = graphssl.available()["propagation"]["consistency"]
    half = partial(listed.function, alpha=0.5)
    for rule, options in (listed, {}), (listed.function, {}), (half, {"alpha": 0.5}):
        result = classify(PATH, ENDS, rule=rule)
        by_name = classify(PATH, ENDS, rule="consistency", **options)
        assert result.report.rule == "consistency"
        np.testing.assert_array_equal(result.scores, by_name.scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "harmonik"}, "no propagation plugin 'harmonik'.*'harmonic'"),
        ({"rule": "consistency", "alhpa": 0.5}, "no option 'alhpa'.*'alpha'"),
        ({"rule": "consistency", "alpha": 1}, "alpha must be a number between 0 and 1"),
        ({"rule": "lnp", "alpha": "0.5"}, "alpha must be"),
        ({"rule": "commute", "alpha": float("nan")}, "alpha must be"),
        ({"rule": "laplacian", "mu": 0}, "mu must be a number above 0"),
        ({"rule": 3}, "a name or a function"),
        ({"rule": lambda graph: None}, r"must take \(graph, seeds, solve\)"),
        ({"solver": "fast"}, "no solver 'fast'.*'direct'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        classify(PATH, ENDS, **options)


@pytest.mark.parametrize("option", ["unlabeled", "weight"])
def test_a_list_where_one_value_goes(option):
    with pytest.raises(InputError, match=f"{option} must be one"):
        classify(PATH, ENDS, **{option: ["a", "b"]})


def test_a_float32_option_does_not_cost_precision():
    single, double = (
        classify(PATH, ENDS, rule="lnp", alpha=kind(0.75)) for kind in (np.float32, float)
    )
    np.testing.assert_array_equal(single.scores, double.scores)


def test_registering_again_replaces(install):
    for depth in 1, 2:
        module = ModuleType("notebook")
        exec(
            dedent(OFFER.format(name="novel", hook="register_rules")).replace("2.0", str(depth)),
            vars(module),
        )
        graphssl.register(module)
        assert classify(PATH, ENDS, rule="novel").report.options == {"depth": depth}


def test_a_plugin_s_own_exception_names_it():
    with pytest.raises(ZeroDivisionError, match="inside the propagation plugin"):
        classify(PATH, ENDS, rule=lambda graph, seeds, solve: 1 / 0)


@pytest.mark.parametrize(
    ("hook", "cause"),
    [
        (lambda register: [len], "registers nothing"),
        (lambda register: register("mine", len), "takes a function"),
        (lambda register: register(len, len), "takes a function"),
    ],
)
def test_a_hook_that_registers_wrongly_is_named(hook, cause):
    provider = type("Provider", (), {"register_rules": staticmethod(graphssl.hookimpl(hook))})
    with pytest.raises(graphssl.PluginError, match=cause):
        graphssl.register(provider())
