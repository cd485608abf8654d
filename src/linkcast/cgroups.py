"""The limits that containers, Slurm and systemd set through Linux's control groups, in both versions.

psutil reports only the host. joblib reads only the topmost group, which is a container's but not a job's.
"""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

_PROCESS = Path("/proc/self")


def cpu_quota() -> int | None:
    """How many cores' worth of time this process may have, rounded up."""
    quotas = []
    for group in _groups("cpu"):
        first_version = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        match _numbers(group / "cpu.max") or first_version:
            case [quota, period] if quota and period:
                quotas.append(math.ceil(quota / period))
    return min(quotas, default=None)


def memory_left(held: int) -> Iterator[int]:
    """The bytes left under each limit. `held` stands in where a group does not tell what it uses."""
    for group in _groups("memory"):
        # Past memory.high a process is not killed, but is slowed almost to a halt.
        for name in "memory.max", "memory.high", "memory.limit_in_bytes":
            for limit in _numbers(group / name):
                yield limit - _in_use(group, held)


def _in_use(group: Path, held: int) -> int:
    """By all the group's processes, less the caches that the kernel gives up when memory is short."""
    charged = _numbers(group / "memory.current") or _numbers(group / "memory.usage_in_bytes")
    kinds = dict(re.findall(r"(\w+) (\d+)", _text(group / "memory.stat")))
    if not charged or not kinds:
        return held
    caches = ("active_file", "inactive_file", "slab_reclaimable")
    return max(charged[0] - sum(int(kinds.get(f"total_{it}", kinds.get(it, 0))) for it in caches), 0)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of its ancestors, whose limits all apply."""
    own = {}
    for controllers, path in re.findall(r"^\d+:([^:\n]*):(.*)$", _text(_PROCESS / "cgroup"), re.MULTILINE):
        if not controllers or controller in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = Path(path)
    mounts = re.findall(
        r"^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S* (\S+)$", _text(_PROCESS / "mountinfo"), re.MULTILINE
    )
    for root, point, kind, options in mounts:
        if kind in own and (kind == "cgroup2" or controller in options.split(",")):
            # A container is shown only its own branch of the tree.
            top = _unescaped(root)
            below = own[kind].relative_to(top) if own[kind].is_relative_to(top) else Path()
            if ".." not in below.parts:
                yield from (_unescaped(point) / group for group in (below, *below.parents))


def _unescaped(field: str) -> Path:
    return Path(re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), field))


def _numbers(path: Path) -> list[int]:
    """'max' and -1 mean that there is no limit, and are left out."""
    return [int(word) for word in _text(path).split() if word.isdigit()]


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
