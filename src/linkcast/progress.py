"""How long work tells whoever is watching. The library is silent until a watcher is installed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[float], None]


class Watcher:
    """Hears of progress and ignores it. The command line overrides both methods."""

    @contextmanager
    def task(self, label: str, total: float) -> Iterator[Advance]:
        yield lambda amount: None

    def note(self, message: str) -> None:
        pass


_watchers = [Watcher()]


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


@contextmanager
def task(label: str, total: float) -> Iterator[Advance]:
    """A job of `total` units; call what this yields with each amount done."""
    with _watchers[-1].task(label, total) as advance:
        yield advance


def note(message: str) -> None:
    """A one-line remark about the run."""
    _watchers[-1].note(message)
