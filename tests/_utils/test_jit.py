"""Nothing that happens to the cache of compiled code changes an answer."""

import shutil

import numba
import pytest

from graphssl import kernel
from tests._utils.test_processes import LARGE, python


def double(x):
    return 2 * x


def fresh_kernel():
    """`double` as a new process would have it, with nothing compiled in memory."""
    return kernel.__wrapped__(double)


def is_cached():
    compiled = fresh_kernel()
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(folder))
    return folder


def zero_the_machine_code(content):
    """As a crash can leave a file: whole in length, and still a valid pickle."""
    start = content.find(b"\x7fELF") if b"\x7fELF" in content else len(content) // 8
    return content[:start] + bytes(256) + content[start + 256 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda content: content[:100], lambda _: b"text", zero_the_machine_code],
    ids=["empty", "cut short", "replaced", "zeroed"],
)
def test_a_damaged_file_is_replaced(cache, suffix, damage):
    assert not is_cached()
    assert is_cached()
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert not is_cached()
    assert is_cached()


def test_a_cache_that_stops_being_writable(cache):
    compiled = fresh_kernel()
    shutil.rmtree(cache)
    cache.touch()  # a file in the folder's place stops even the root user
    assert compiled(21) == 42


def test_a_plugin_s_loop_runs_as_python_when_the_compiler_is_off(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    assert fresh_kernel() is double


def test_a_large_job_says_that_it_needs_the_compiler():
    code = """
import networkx as nx, numpy as np
print(graphssl.classify(nx.path_graph(4), {0: "a", 3: "b"}).labels[1])
for job in digest, lambda: graphssl.from_points(np.random.default_rng(0).random((3000, 20))):
    try:
        job()
    except graphssl.InputError as error:
        print(error)
"""
    small, solve, search = python(LARGE + code, NUMBA_DISABLE_JIT="1").splitlines()
    assert small == "a"
    assert solve.endswith("Unset NUMBA_DISABLE_JIT.")
    assert search == solve
