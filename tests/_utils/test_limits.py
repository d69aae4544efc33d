"""The cores and the memory that a process may use."""

import os

import pytest

from graphssl import InputError
from graphssl._utils import cgroups
from graphssl._utils.memory import require_memory
from graphssl._utils.threads import thread_count

MB = 10**6
VERSION_2 = "0::/jobs/7\n"
VERSION_1 = "4:memory:/jobs/7\n3:cpuset:/\n2:cpu,cpuacct:/jobs/7\n0::/\n"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine of 64 cores. Call it with the process's groups, and their files."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(cgroups, "MOUNT", tmp_path)
    monkeypatch.delenv("GRAPHSSL_THREADS", raising=False)

    def write(membership, files):
        for name, content in (files | {"membership": membership.strip()}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    thread_count.cache_clear()
    yield write
    thread_count.cache_clear()


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        (VERSION_2, {"jobs/7/cpu.max": "250000 100000"}, 3),
        (VERSION_2, {"jobs/7/cpu.max": "10000 100000"}, 1),
        (VERSION_2, {"jobs/7/cpu.max": "max 100000"}, 64),
        (VERSION_2, {"jobs/7/cpu.max": "12800000 100000"}, 64),
        (VERSION_2, {"jobs/7/cpu.max": "800000 100000", "jobs/cpu.max": "400000 100000"}, 4),
        (VERSION_2, {"jobs/8/cpu.max": "100000 100000"}, 64),
        (VERSION_1, {"cpu/jobs/7/cpu.cfs_quota_us": 300, "cpu/jobs/7/cpu.cfs_period_us": 100}, 3),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": 500, "cpu/cpu.cfs_period_us": 100}, 5),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, 64),
    ],
)
def test_threads_keep_to_the_cpu_quota(machine, membership, files, cores):
    machine(membership, files)
    assert thread_count() == cores


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 300 * MB, "memory.current": 100 * MB}),
        (
            VERSION_2,
            {
                "jobs/7/memory.max": "max",
                "jobs/7/memory.current": 50 * MB,
                "jobs/memory.max": 500 * MB,
                "jobs/memory.current": 450 * MB,
                "jobs/memory.stat": f"anon 1\nactive_file {50 * MB}\ninactive_file {100 * MB}",
            },
        ),
        (
            VERSION_1,
            {
                "memory/jobs/7/memory.limit_in_bytes": 400 * MB,
                "memory/jobs/7/memory.usage_in_bytes": 300 * MB,
                "memory/jobs/7/memory.stat": f"inactive_file 1\ntotal_inactive_file {100 * MB}",
            },
        ),
        (
            VERSION_1,
            {
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                "memory/memory.usage_in_bytes": 100 * MB,
                "memory/memory.stat": f"hierarchical_memory_limit {300 * MB}",
            },
        ),
    ],
)
def test_work_is_refused_beyond_the_memory_limit(machine, membership, files):
    machine(membership, files)
    require_memory(200 * MB, "The job", "")
    with pytest.raises(InputError, match=r"The job would need .*, and 0\.2 GB is free"):
        require_memory(200 * MB + 1, "The job", "")


def test_without_cgroups_the_machine_is_the_limit(machine):
    assert thread_count() == 64
    require_memory(200 * MB, "The job", "")
    with pytest.raises(InputError, match="is free"):
        require_memory(1e18, "The job", "")


@pytest.mark.parametrize(("setting", "threads"), [("", 2), ("auto", 2), ("AUTO", 2), (" 5 ", 5)])
def test_the_number_of_threads_can_be_set(machine, monkeypatch, setting, threads):
    machine("0::/", {"cpu.max": "200000 100000"})
    monkeypatch.setenv("GRAPHSSL_THREADS", setting)
    assert thread_count() == threads


@pytest.mark.parametrize("setting", ["0", "-1", "two", "1.5"])
def test_a_bad_number_of_threads_is_named(machine, monkeypatch, setting):
    monkeypatch.setenv("GRAPHSSL_THREADS", setting)
    with pytest.raises(InputError, match=f"GRAPHSSL_THREADS must be .* not '{setting}'"):
        thread_count()
