"""What the benchmarks share: timing, the test graph, the data folder and the table that they print."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

DATA = Path(os.environ.get("LINKCAST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def data_set(name: str) -> Path:
    """A data set's folder; without it the benchmark is skipped."""
    if not (DATA / name).is_dir():
        print(f"Skipped: {name} is not in the folder that LINKCAST_DATA names.")
        sys.exit(0)
    return DATA / name


def seconds(job: Callable[[], object], repeats: int = 3, warm: bool = True) -> float:
    """The median wall time, after one run to warm up."""
    if warm:
        job()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_gigabytes(usage: Any) -> float:
    """From what `os.wait4` or `resource.getrusage` returns."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def command(*arguments: object) -> tuple[float, float]:
    """The seconds that `linkcast ARGUMENTS` takes, and its peak memory in GB.

    A child's peak starts from its parent's, so keep the calling process small.
    """
    words = [sys.executable, "-m", "linkcast", *map(str, arguments)]
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as child:
        said = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"linkcast failed ({os.waitstatus_to_exitcode(status)}):\n{said}")
    return time.perf_counter() - start, peak_gigabytes(usage)


@cache
def power_law_links(nodes: int = 100_000, seed: int = 7) -> np.ndarray:
    """A clustered graph with hubs and about ten links per node, its ids shuffled."""
    import networkit as nk

    nk.setSeed(seed, False)
    links = np.array(list(nk.generators.HyperbolicGenerator(nodes, 20, 2.6, 0.3).generate().iterEdges()))
    used, compact = np.unique(links, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(used))[compact.reshape(links.shape)]


def line(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*names: str) -> None:
    """By default, that of `row`."""
    names = names or ("Work", "linkcast", "Peer", "Its time", "Ratio")
    line(*names)
    print("|---" * len(names) + "|")


def row(work: str, ours: float, peer: str, theirs: float) -> None:
    line(work, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{theirs / ours:.1f}x")
