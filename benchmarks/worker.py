"""A process that runs jobs under a time limit, while its memory is watched."""

import multiprocessing
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import psutil

import linkcast as lc

_WATCH_EVERY = 0.01
_REPEAT_BELOW = 0.1


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


class Worker:
    """`warm_up` is a call that loads libraries and kernels, so that no job is charged for them."""

    def __init__(self, threads: int | None, limit: float, *warm_up: Any) -> None:
        self._threads, self._limit, self._warm_up = threads, limit, warm_up
        self._pool: Any = None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool is not None:
            self._pool.terminate()
        self._pool = None

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        if self._pool is None:
            self._pool = multiprocessing.get_context("spawn").Pool(1)
            self._process = self._pool.apply(_own_id)
            if self._warm_up:
                self._pool.apply(_prepare, (self._threads, *self._warm_up))
                self._pool.apply(_timed, (self._threads,))
        return self._pool.apply(function, arguments)

    def cost(self, prepare: Callable[..., Callable[[], object]], *arguments: object) -> Cost | None:
        """What the job that `prepare(*arguments)` returns takes; None if it passes the limit."""
        self.call(_prepare, self._threads, prepare, *arguments)
        process, peak, start = psutil.Process(self._process), 0, time.perf_counter()
        running = self._pool.apply_async(_timed, (self._threads,))
        while time.perf_counter() - start < self._limit:
            running.wait(_WATCH_EVERY)
            peak = max(peak, process.memory_info().rss)
            if running.ready():
                return Cost(running.get(), peak / 1e9)
        self.__exit__()
        return None


_jobs: list[Callable[[], object]] = []


def _own_id() -> int:
    return psutil.Process().pid


def _prepare(threads: int | None, prepare: Callable[..., Callable[[], object]], *arguments: object) -> None:
    with lc.threads(threads):
        _jobs[:] = [prepare(*arguments)]


def _timed(threads: int | None) -> float:
    """Without the time that kernels take to load. A short job is noisy, so the best of three runs counts."""
    from linkcast.kernels.stopwatch import working_seconds

    job, times = _jobs.pop(), []
    with lc.threads(threads):
        while len(times) < 3 and sum(times) < _REPEAT_BELOW:
            start = working_seconds()
            job()
            times.append(working_seconds() - start)
    return min(times)
