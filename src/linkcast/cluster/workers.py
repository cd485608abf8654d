"""The block loop on a Dask cluster that the user runs. linkcast starts none, and opens no port."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linkcast import progress
from linkcast.cluster.mapped import forget, opened, shared
from linkcast.errors import LinkcastError, missing_extra
from linkcast.kernels.pool import threads

_CONNECT_SECONDS = 5


@contextmanager
def connected(cluster: Any) -> Iterator[Any]:
    """A client for a scheduler's address. The caller's own `distributed.Client` is used as it is."""
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("A cluster", "Dask", "distributed", "cluster") from None

    if isinstance(cluster, Client):
        yield cluster
        return
    if not isinstance(cluster, str) or not cluster.strip():
        raise LinkcastError(f"cluster must be a scheduler's address or a Dask Client, not {cluster!r}.")
    try:
        with ThreadPoolExecutor(1) as aside:  # this thread may run an event loop already, as in a notebook
            aside.submit(asyncio.run, _greet(cluster)).result()
        client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise LinkcastError(
            f"Cannot reach a Dask scheduler at {cluster}: {str(error).rstrip('.') or 'it does not answer'}. "
            "Give the address that `dask scheduler` prints and, for tls://, set Dask's certificates."
        ) from None
    with client:
        yield client


async def _greet(address: str) -> None:
    """A `Client` waits for ever on a port that accepts it and says nothing, such as the dashboard's."""
    from distributed import Security, connect

    greeting = connect(address, _CONNECT_SECONDS, **Security().get_connection_args("client"))
    await (await asyncio.wait_for(greeting, 1.2 * _CONNECT_SECONDS)).close()


def run_on(
    client: Any, job: Callable[[slice], object], blocks: Sequence[slice], folder: Path, label: str
) -> None:
    """Do `job` for each block, in any order. It reaches the workers through `folder`, which they share.

    Dask gives the blocks of a worker that dies to the others, so a block may be done twice.
    """
    from distributed import KilledWorker, as_completed

    with shared(job, folder) as path, progress.task(label, len(blocks)) as advance:
        try:
            if not client.nthreads():
                progress.note("The scheduler has no workers yet. Waiting for `dask worker` to join it.")
            tasks = client.map(_do, blocks, path=path, key="linkcast", pure=False)
            try:
                for task in as_completed(tasks, loop=client.loop):
                    task.result()
                    advance(1)
            finally:
                if client.status == "running":
                    client.cancel(tasks)
                    client.run(forget, path, on_error="ignore")
        except KilledWorker:
            raise LinkcastError(
                "Several workers died on the same shard, most likely for lack of memory. "
                "Give them more, or fewer threads, and run this again: finished shards are kept."
            ) from None
        except (CancelledError, OSError):
            raise LinkcastError(
                "The scheduler went away or cancelled the work. Run this again: finished shards are kept."
            ) from None


def _do(block: slice, path: Path) -> None:
    with threads(1):  # a worker's threads are Dask's to spend
        opened(path)(block)
