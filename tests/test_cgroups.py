"""The limits of containers, Slurm, systemd and `ulimit`, on made-up trees of control groups."""

import subprocess
import sys

import pytest

import linkcast as lc
from linkcast import cgroups, memory
from linkcast.kernels import pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these limits are Linux's")


@pytest.fixture
def groups(tmp_path, monkeypatch):
    """Puts the process in the group `own`, of a tree that is mounted from its branch `root`."""
    monkeypatch.setattr(cgroups, "_PROCESS", tmp_path)
    monkeypatch.setattr(pool, "_cpu_quota", cgroups.cpu_quota)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))

    def make(own, files, controllers="", root="/"):
        kind = f"cgroup cgroup rw,{controllers}" if controllers else "cgroup2 cgroup2 rw"
        (tmp_path / "cgroup").write_text(
            f"9:name=systemd:/other\n{4 * bool(controllers)}:{controllers}:{own}\n"
        )
        (tmp_path / "mountinfo").write_text(f"40 36 0:36 {root} {tmp_path}/a\\040tree rw shared:9 - {kind}\n")
        for name, text in files.items():
            path = tmp_path / "a tree" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    return make


def test_a_container_s_limit_counts(groups):
    groups("/", {"memory.max": "max"})
    assert memory.free_memory() > 0
    groups("/", {"memory.max": 1000})
    assert memory.free_memory() == 0


@pytest.mark.parametrize("limit", ["memory.max", "memory.high"])
def test_a_job_s_limit_counts_with_all_that_the_job_holds_but_its_caches(groups, limit):
    job = {
        limit: 9000,
        "memory.current": 8000,
        "memory.stat": "anon 3000\nactive_file 1000\ninactive_file 4000",
    }
    groups("/job/step", {"job/step/memory.max": "max", **{f"job/{name}": it for name, it in job.items()}})
    assert memory.free_memory() == 6000


@pytest.mark.parametrize(("root", "folder"), [("/", "slurm/job/"), ("/slurm/job", "")])
def test_so_does_one_of_the_first_version(groups, root, folder):
    job = {
        "limit_in_bytes": 9000,
        "usage_in_bytes": 8000,
        "stat": "inactive_file 1\ntotal_inactive_file 5000",
    }
    groups("/slurm/job/step", {f"{folder}memory.{name}": it for name, it in job.items()}, "memory", root)
    assert memory.free_memory() == 6000


@pytest.mark.parametrize(
    ("own", "files", "controllers", "threads"),
    [
        ("/", {"cpu.max": "max 100000"}, "", 64),
        ("/", {"cpu.max": "250000 100000"}, "", 3),
        ("/a/b", {"a/cpu.max": "10000 100000", "a/b/cpu.max": "800000 100000"}, "", 1),
        ("/a", {"a/cpu.cfs_quota_us": 400000, "a/cpu.cfs_period_us": 100000}, "cpu,cpuacct", 4),
        ("/a", {"a/cpu.cfs_quota_us": -1, "a/cpu.cfs_period_us": 100000}, "cpu,cpuacct", 64),
    ],
)
def test_threads_keep_within_a_cpu_quota_unless_told_otherwise(groups, own, files, controllers, threads):
    groups(own, files, controllers)
    assert pool.thread_count() == threads
    with lc.threads(7):
        assert pool.thread_count() == 7


@pytest.mark.usefixtures("groups")
def test_a_system_without_control_groups_has_no_limits():
    assert pool.thread_count() == 64
    assert memory.free_memory() > 0


@pytest.mark.parametrize("limit", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_ulimit_counts(limit):
    code = f"""
import resource
from linkcast.memory import free_memory
resource.setrlimit(resource.{limit}, (200_000_000, 200_000_000))
bytes(free_memory() - 5_000_000)
print(free_memory())
"""
    assert 0 < int(subprocess.check_output([sys.executable, "-c", code])) < 200_000_000
