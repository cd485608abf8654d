"""The one thread budget, and the one loop that spends it on blocks of work."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from linkcast import cgroups, progress
from linkcast.arrays import Array, distinct
from linkcast.errors import LinkcastError
from linkcast.process_setting import ProcessSetting

Block = TypeVar("Block")
Result = TypeVar("Result")

_budget: ContextVar[int | None] = ContextVar("threads", default=None)
_cpu_quota = cache(cgroups.cpu_quota)


def thread_count() -> int:
    """How many threads work may use here: 1 inside a block, so that loops can nest."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = available or 1
    return _budget.get() or min(cores, _cpu_quota() or cores)


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Limit the work inside the `with` block to `count` threads. None means every core allowed."""
    if count is not None and count < 1:
        raise LinkcastError(f"threads must be at least 1, not {count}.")
    token = _budget.set(count)
    try:
        yield
    finally:
        _budget.reset(token)


def cut(work: Array, per_block: float) -> list[slice]:
    """Consecutive slices of items that hold about `per_block` of their estimated work each."""
    done = np.cumsum(work, dtype=np.float64)
    ends = np.searchsorted(done, np.arange(per_block, done[-1] if len(done) else 0, per_block)) + 1
    bounds = distinct(np.concatenate([[0], ends, [len(work)]])).tolist()
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def map_blocks(job: Callable[[Block], Result], blocks: Sequence[Block], label: str = "") -> Iterator[Result]:
    """`job` of each block, in order, with a progress bar if labelled.

    Few blocks are in flight at once, so memory stays bounded and an interrupt waits for none but those.
    """
    with progress.task(label, len(blocks)) if label else nullcontext(lambda _: None) as advance:
        workers = min(thread_count(), len(blocks))
        for result in _threaded(job, blocks, workers) if workers > 1 else map(job, blocks):
            advance(1)
            yield result


def _threaded(job: Callable[[Block], Result], blocks: Sequence[Block], workers: int) -> Iterator[Result]:
    pool = ThreadPoolExecutor(workers, "linkcast", initializer=_budget.set, initargs=(1,))
    pending: deque[Future[Result]] = deque()
    try:
        for block in blocks:
            pending.append(pool.submit(job, block))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy brings a BLAS of its own, which must be loaded to be found

    return ThreadpoolController().select(user_api="blas")


serial_blas = ProcessSetting(lambda: _blas().limit(limits=1))
"""Holds BLAS to one thread, so that it neither fights the pool nor rounds by the core count."""
