"""A result as a folder of Parquet files, which a second run completes and a cluster can write."""

import errno
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, fields, is_dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkcast import progress
from linkcast.arrays import slices
from linkcast.cluster import connected, run_on
from linkcast.errors import LinkcastError, counted
from linkcast.graph import Graph
from linkcast.io import write_table
from linkcast.io.files import Where, expanded
from linkcast.io.tabular.numbers import as_text
from linkcast.io.write.output import Misplaced, check_output, replacing
from linkcast.kernels.pool import map_blocks
from linkcast.models.base import SECONDS_TO_BEST, Model, State
from linkcast.ranking.calibration import Calibration
from linkcast.unfinished import remove

# Readers of Parquet folders pass over names that start with _ or a dot.
MANIFEST = "_manifest.json"
_LOCK = "_lock"
_COMMAND = "command"
_VERSION = "version of linkcast"
_UNFINISHED = ".*.part*"
_PROBE = 8


@dataclass(frozen=True)
class Work:
    """Rows for a run of numbered items, such as sources, of which any range can be done alone."""

    rows: Callable[[slice], Iterable[pl.DataFrame]]
    items: int
    per_shard: int
    label: str
    identity: Mapping[str, object]
    """All that the rows depend on, under the names by which a refusal calls it."""


def identity_of(
    model: Model, graph: Graph, state: State, calibration: Calibration | None, request: object
) -> dict[str, object]:
    learned = {key: value for key, value in state.items() if key != SECONDS_TO_BEST}
    return {
        "graph": _parts_of(graph),
        "model": (model.spec, learned),
        "request": request,
        "seed, horizon or share of missing links": calibration,
    }


def _parts_of(graph: Graph) -> object:
    return graph.nodes, graph.rows, graph.directed, graph.papers


@dataclass
class Reservation:
    """A folder that no other run may write to."""

    folder: Path
    command: dict[str, str] = field(default_factory=dict)
    """Digests of what the run was asked, which unlike its model are known before the training."""

    def announce(self, graph: Graph, request: object, settings: object) -> None:
        """Refuse a folder that was begun by another command, and have a new folder record this one."""
        parts = {"graph": _parts_of(graph), "request": request, "model, seed or setting": settings}
        self.command = {name: _digest(part) for name, part in parts.items()}
        if (theirs := _manifest_in(self.folder)) is not None:
            _require_same(self.folder, {_VERSION: version("linkcast")}, theirs)
            if isinstance(theirs.get(_COMMAND), dict):
                _require_same(self.folder, self.command, theirs[_COMMAND])


_reservation: ContextVar[Reservation | None] = ContextVar("reservation", default=None)


@contextmanager
def reserved(where: Where) -> Iterator[Reservation]:
    """Make and lock the folder, unless the caller holds it. A new one that stays unused is removed."""
    folder = expanded(where)
    if (held := _reservation.get()) is not None and held.folder == folder:
        yield held
        return
    _manifest_in(folder)  # a folder of other files gets no lock put in it
    is_new = not folder.exists()
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise LinkcastError(f"{folder} cannot be made: {error.strerror}. Choose another place.") from None
    release = _lock(folder)
    token = _reservation.set(reservation := Reservation(folder))
    try:
        check_output(folder / MANIFEST)
        yield reservation
    finally:
        _reservation.reset(token)
        unused = is_new and not (folder / MANIFEST).exists()
        release()
        if unused:
            remove(folder / _LOCK)
            with suppress(OSError):
                folder.rmdir()


def _lock(folder: Path) -> Callable[[], None]:
    """Returns what releases it. The system does that too when a run dies, so no lock is ever stale."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise LinkcastError(
            f"Another run is using {folder}. Wait for it, or choose another folder."
        ) from None
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP):
            raise LinkcastError(
                f"{folder} cannot hold the shards: {error.strerror}. Choose another folder."
            ) from None
        progress.note(f"The storage of {folder} has no locks. Let only one run use it at a time.")
    return lock.release


def check_shards(folder: Path, cluster: Any = None) -> None:
    """Refuse a folder or a cluster that will not do, before the training."""
    _manifest_in(folder)
    if cluster is not None:
        with connected(cluster):
            pass


def write_shards(work: Work, where: Where, cluster: Any = None) -> pl.LazyFrame:
    """Write the shards that the folder lacks, here or on `cluster`; returns a scan of them all, in order."""
    blocks = slices(max(work.items, 1), work.per_shard)
    with nullcontext() if cluster is None else connected(cluster) as client, reserved(where) as reservation:
        folder = reservation.folder
        _claim(reservation, work, len(blocks))
        _sweep(folder)
        due = _due(folder, work, blocks)
        job = partial(_write, work, folder.resolve())
        if client is None:
            list(map_blocks(job, due, work.label))
        elif due:
            run_on(client, job, due, folder, work.label)
        _sweep(folder)
    return pl.scan_parquet([_path_of(folder.resolve(), work, block) for block in blocks], glob=False)


def _due(folder: Path, work: Work, blocks: list[slice]) -> list[slice]:
    """The blocks whose shard is missing, or was emptied or cut since, as by a copy that failed."""
    due, damaged = [], 0
    for block in blocks:
        path = _path_of(folder.resolve(), work, block)
        try:
            # A shard without rows may be right, but only making it again can tell.
            if path.is_file() and pl.scan_parquet(path, glob=False).select(pl.len()).collect().item():
                continue
        except (OSError, pl.exceptions.PolarsError):
            damaged += 1
        due.append(block)
    if done := len(blocks) - len(due):
        progress.note(f"Already written: {done:,} of {counted(len(blocks), 'shard')}.")
    if damaged:
        progress.note(f"Writing {counted(damaged, 'damaged shard')} again.")
    return due


def _path_of(folder: Path, work: Work, block: slice) -> Path:
    return folder / f"part-{block.start // work.per_shard:06}.parquet"


def _write(work: Work, folder: Path, block: slice) -> None:
    """A shard has its name only once it is whole."""
    try:
        write_table(work.rows(block), _path_of(folder, work, block))
    except LinkcastError as error:
        cause = str(error).removesuffix(" Choose another place.")
        if isinstance(error, Misplaced):  # under another name, its rows would be read twice
            remove(error.kept)
            cause = cause.removesuffix(f" The result is kept as {error.kept}.")
        raise LinkcastError(f"{cause} Finished shards are kept: run this again to go on.") from None


def _claim(reservation: Reservation, work: Work, shards: int) -> None:
    """Make the folder this work's, unless it is another's."""
    # The first rows tell apart what the identity cannot, such as two functions of one name. Making them
    # also builds the scorer's lazy tables, which workers then map instead of building their own.
    first = pl.concat(work.rows(slice(_PROBE))).select(pl.selectors.numeric())
    parts = {**work.identity, "model or machine": first}
    digests = {name: _digest(part) for name, part in parts.items()}
    ours = {_VERSION: version("linkcast"), **digests, "number of shards": shards}
    if (theirs := _manifest_in(reservation.folder)) is not None:
        _require_same(reservation.folder, ours, theirs)
        return
    with replacing(reservation.folder / MANIFEST) as temporary:
        temporary.write_text(json.dumps({**ours, _COMMAND: reservation.command or None}, indent=1))


def _require_same(folder: Path, ours: Mapping[str, object], theirs: Mapping[str, object]) -> None:
    if differing := next((name for name in ours if theirs.get(name) != ours[name]), None):
        raise LinkcastError(
            f"{folder} holds the shards of another {differing}. Choose another folder, or delete this one."
        )


def _manifest_in(folder: Path) -> dict[str, Any] | None:
    """None for a folder that is empty or yet to be made."""
    try:
        if (folder / MANIFEST).exists():
            return dict(json.loads((folder / MANIFEST).read_bytes()))
        if not folder.resolve().parent.is_dir():
            raise LinkcastError(
                f"{folder} cannot be made: there is no folder {folder.parent}. Make it first."
            )
        # A run killed at its very start leaves only its lock and the beginning of a manifest.
        if not folder.exists() or all(
            it.name == _LOCK or it.name.startswith("._manifest.") for it in folder.iterdir()
        ):
            return None
    except LinkcastError:
        raise
    except (OSError, ValueError, TypeError) as error:
        cause = error.strerror if isinstance(error, OSError) else f"its {MANIFEST} is damaged"
        raise LinkcastError(f"{folder} cannot hold the shards: {cause}. Choose another folder.") from None
    raise LinkcastError(f"{folder} holds other files. Give the shards a new or empty folder.")


def _sweep(folder: Path) -> None:
    """Remove what killed runs and workers left half written."""
    for path in folder.glob(_UNFINISHED):
        remove(path)


def _digest(value: object) -> str:
    digest = hashlib.sha256()
    for piece in _contents(value):
        digest.update(piece)
    return digest.hexdigest()


def _contents(value: Any) -> Iterator[Any]:
    """A value as buffers that depend on what it holds, not on how it lies in memory, as a pickle would."""
    parts: Iterable[Any] = ()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value)
    elif isinstance(value, pl.Series):
        parts = value.name, (value if value.dtype.is_numeric() else as_text(value)).hash().to_numpy()
    elif isinstance(value, pl.DataFrame | tuple | list):
        parts = value
    elif isinstance(value, Mapping):
        parts = sorted(value.items())
    elif is_dataclass(value):
        parts = (getattr(value, it.name) for it in fields(value))
    elif hasattr(value, "indptr"):
        parts = value.indptr, value.indices, value.data
    else:
        yield f"{value if isinstance(value, str | int | float | None) else type(value).__name__!r},".encode()
    for part in parts:
        yield from _contents(part)
