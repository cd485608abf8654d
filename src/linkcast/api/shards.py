"""A result as a folder of Parquet files, which a second run completes and a cluster can write."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, fields, is_dataclass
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
from linkcast.io.write.output import replacing
from linkcast.kernels.pool import map_blocks
from linkcast.models.base import SECONDS_TO_BEST, Model, State
from linkcast.ranking.calibration import Calibration

# Readers of Parquet folders pass over names that start with _ or a dot.
MANIFEST = "_manifest.json"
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
        "graph": (graph.nodes, graph.rows, graph.directed, graph.papers),
        "model": (model.spec, learned),
        "request": request,
        "seed, horizon or share of missing links": calibration,
    }


def check_shards(folder: Path, cluster: Any = None) -> None:
    """Refuse a folder or a cluster that will not do, before the training."""
    _manifest_in(folder)
    if cluster is not None:
        with connected(cluster):
            pass


def write_shards(work: Work, where: Where, cluster: Any = None) -> pl.LazyFrame:
    """Write the shards that the folder lacks, here or on `cluster`; returns a scan of them all, in order."""
    folder = expanded(where)
    blocks = slices(max(work.items, 1), work.per_shard)
    with nullcontext() if cluster is None else connected(cluster) as client:
        _claim(folder, work, len(blocks))
        _sweep(folder)
        due = [block for block in blocks if not _path_of(folder, work, block).is_file()]
        if done := len(blocks) - len(due):
            progress.note(f"Already written: {done:,} of {counted(len(blocks), 'shard')}.")
        job = partial(_write, work, folder.resolve())
        if client is None:
            list(map_blocks(job, due, work.label))
        elif due:
            run_on(client, job, due, folder, work.label)
    _sweep(folder)
    return pl.scan_parquet([_path_of(folder.resolve(), work, block) for block in blocks], glob=False)


def _path_of(folder: Path, work: Work, block: slice) -> Path:
    return folder / f"part-{block.start // work.per_shard:06}.parquet"


def _write(work: Work, folder: Path, block: slice) -> None:
    """A shard has its name only once it is whole, so the names alone tell what is finished."""
    try:
        write_table(work.rows(block), _path_of(folder, work, block))
    except LinkcastError as error:
        cause = str(error).removesuffix(" Choose another place.")
        raise LinkcastError(f"{cause} Finished shards are kept: run this again to go on.") from None


def _claim(folder: Path, work: Work, shards: int) -> None:
    """Make the folder this work's, unless it is another's."""
    # The first rows tell apart what the identity cannot, such as two functions of one name. Making them
    # also builds the scorer's lazy tables, which workers then map instead of building their own.
    first = pl.concat(work.rows(slice(_PROBE))).select(pl.selectors.numeric())
    parts = {**work.identity, "model or machine": first}
    digests = {name: _digest(part) for name, part in parts.items()}
    ours = {"version of linkcast": version("linkcast"), **digests, "number of shards": shards}
    theirs = _manifest_in(folder)
    if theirs is None:
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise LinkcastError(f"{folder} cannot be made: {error.strerror}. Choose another place.") from None
        with replacing(folder / MANIFEST) as temporary:
            temporary.write_text(json.dumps(ours, indent=1))
    elif differing := next((name for name in ours if theirs.get(name) != ours[name]), None):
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
        # A run killed at its very start leaves only the beginning of a manifest.
        if not folder.exists() or all(it.name.startswith("._manifest.") for it in folder.iterdir()):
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
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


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
        parts = (getattr(value, field.name) for field in fields(value))
    elif hasattr(value, "indptr"):
        parts = value.indptr, value.indices, value.data
    else:
        yield f"{value if isinstance(value, str | int | float | None) else type(value).__name__!r},".encode()
    for part in parts:
        yield from _contents(part)
