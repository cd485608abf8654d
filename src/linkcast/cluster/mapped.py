"""An object as one file whose arrays other processes map, so that a host holds them once.

The file is the arrays, a pickle of the rest, and that pickle's length. Its name holds the pickle's
digest: a worker is told the name by its scheduler, and so runs nothing that was put there by others.
"""

import hashlib
import io
import mmap
import os
import pickle
import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.graph.nodes import objects
from linkcast.unfinished import unfinished

_ALIGNMENT = 64
_LENGTH_BYTES = 8

_opened: dict[Path, Any] = {}
_opening = threading.Lock()


@contextmanager
def shared(value: object, folder: Path) -> Iterator[Path]:
    """A hidden file in `folder` for `opened` to read, which lasts as long as the `with` block."""
    with ExitStack() as files:
        draft = files.enter_context(unfinished(folder.resolve() / f".{secrets.token_hex(8)}.part"))
        try:
            path = files.enter_context(unfinished(draft.with_name(f".{_write(value, draft)}.part")))
            draft.rename(path)
        except OSError as error:
            raise LinkcastError(
                f"The workers' copy of the model cannot be written in {folder}: {error.strerror}. "
                "Make room there, and run this again."
            ) from None
        yield path


def _write(value: object, path: Path) -> str:
    from cloudpickle import Pickler

    class WithObjectColumns(Pickler):  # type: ignore[misc]
        def reducer_override(self, item: object) -> Any:
            if isinstance(item, pl.Series) and item.dtype == pl.Object:  # which Polars cannot pickle
                return objects, (item.to_list(),)
            return super().reducer_override(item)

    spans, rest = [], io.BytesIO()
    with path.open("xb") as file:

        def set_aside(array: pickle.PickleBuffer) -> None:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            spans.append((file.tell(), file.write(array.raw())))

        WithObjectColumns(rest, protocol=5, buffer_callback=set_aside).dump(value)
        # With the random name in it, no two files have one digest, whatever their arrays hold.
        tail = pickle.dumps((path.name, version("linkcast"), spans, rest.getvalue()))
        file.writelines([tail, len(tail).to_bytes(_LENGTH_BYTES)])
        file.flush()
        os.fsync(file.fileno())
    return hashlib.sha256(tail).hexdigest()


def opened(path: Path) -> Any:
    """The object in that file, read once per process and kept until another is asked for."""
    with _opening:
        if path not in _opened:
            _opened.clear()
            _opened[path] = _read(path)
        return _opened[path]


def forget(path: Path) -> None:
    """Let go of the file, whose space is otherwise held even after it is deleted."""
    _opened.pop(path, None)


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            # Kernels are compiled for writable arrays. Nothing writes, so no page is ever copied.
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    except OSError as error:
        raise LinkcastError(
            f"A worker cannot read the model in {path.parent}: {error.strerror}. "
            "Put the shards on storage that every worker has at that same path."
        ) from None
    tail = data[-_LENGTH_BYTES - int.from_bytes(data[-_LENGTH_BYTES:]) : -_LENGTH_BYTES]
    if path.name != f".{hashlib.sha256(tail).hexdigest()}.part":
        raise LinkcastError(f"The workers' copy of the model in {path.parent} was altered. Run this again.")
    _, written_by, spans, rest = pickle.loads(tail)
    if written_by != version("linkcast"):
        raise LinkcastError(
            f"A worker has linkcast {version('linkcast')}, not {written_by}. Install the same everywhere."
        )
    return pickle.loads(rest, buffers=[data[start : start + size] for start, size in spans])
