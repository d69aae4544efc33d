"""The limits that a container or a batch system sets on this process, through Linux's cgroups.

`os` and psutil report the whole machine. A group is also bound by the limits of the groups above
it, so each function takes the tightest. Where there is no limit, or no Linux, it is infinite.
"""

from collections.abc import Iterator
from math import inf
from pathlib import Path

MEMBERSHIP = Path("/proc/self/cgroup")
MOUNT = Path("/sys/fs/cgroup")


def cpu_limit() -> float:
    """How many cores' worth of time this process may use."""
    limit = inf
    for group in _groups("cpu"):
        version_2 = _words(group / "cpu.max")
        version_1 = _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        match version_2 or version_1:
            case [quota, period] if quota.isdigit():  # no limit is written "max" or "-1"
                limit = min(limit, int(quota) / int(period))
    return limit


def memory_headroom() -> float:
    """How many more bytes this process may take before it is killed."""
    return min(map(_headroom, _groups("memory")), default=inf)


def _headroom(group: Path) -> float:
    words = _words(group / "memory.stat")
    statistics = dict(zip(words[::2], map(int, words[1::2]), strict=False))
    if (group / "memory.max").exists():  # version 2
        limit = _number(group / "memory.max", default=inf)
        used = _number(group / "memory.current", default=0)
        prefix = ""
    else:
        limit = _number(group / "memory.limit_in_bytes", default=inf)
        # This one includes the groups above, which a container cannot see.
        limit = min(limit, statistics.get("hierarchical_memory_limit", inf))
        used = _number(group / "memory.usage_in_bytes", default=0)
        prefix = "total_"
    # Cached files count as used, but the kernel drops them before it kills anything.
    cached = sum(statistics.get(prefix + name, 0) for name in ("active_file", "inactive_file"))
    return max(limit - used + cached, 0)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of those above it.

    Some may not exist, since a container often has its own group mounted as the root.
    """
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:  # version 2 has one tree for all of them
            root = MOUNT
        elif controller in controllers.split(","):
            root = MOUNT / controller
        else:
            continue
        group = Path(path.lstrip("/"))
        for folder in group, *group.parents:
            yield root / folder


def _number(file: Path, default: float) -> float:
    text = _text(file).strip()
    return int(text) if text.isdigit() else default


def _words(file: Path) -> list[str]:
    return _text(file).split()


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="surrogateescape")
    except OSError:
        return ""
