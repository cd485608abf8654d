"""Files that are still being written, so that a process which must end at once can remove them."""

import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_paths: set[Path] = set()
# A signal's handler may interrupt the thread that holds it.
_changing = threading.RLock()


@contextmanager
def unfinished(path: Path) -> Iterator[Path]:
    """Whatever is at `path` when the block or the process ends is removed, unless it was kept."""
    with _changing:
        _paths.add(path)
    try:
        yield path
    finally:
        if path in _paths:
            remove(path)
            keep(path)


def keep(path: Path) -> None:
    with _changing:
        _paths.discard(path)


@contextmanager
def waiting_room(parent: Path) -> Iterator[Path]:
    """A hidden folder for the pieces of a file."""
    with unfinished(parent.resolve() / f".{secrets.token_hex(8)}.part") as folder:
        folder.mkdir(0o700)
        yield folder


def abandon_all() -> None:
    """Remove them all as the process ends. Its other threads can begin no more."""
    _changing.acquire()
    for path in [*_paths] * 2:  # a thread may add a piece to a folder while it is emptied
        remove(path)


def remove(path: Path) -> None:
    with suppress(OSError):  # this must not hide the error that stopped the work
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
