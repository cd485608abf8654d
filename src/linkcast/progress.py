"""How long work tells whoever is watching. Without a watcher, the library gives only warnings."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from linkcast.errors import LinkcastWarning
from linkcast.option_names import for_caller, naming_flags

Advance = Callable[[float], None]


class Watcher:
    """Hears of progress and ignores it. The command line overrides each method."""

    names_flags = False
    """Whether messages name the command line's flags, rather than Python's keywords."""

    @contextmanager
    def task(self, label: str, total: float) -> Iterator[Advance]:
        yield lambda amount: None

    def note(self, message: str) -> None:
        pass

    def warn(self, message: str, summarised: bool) -> None:
        warnings.warn(for_caller(message), LinkcastWarning, stacklevel=_levels_to_caller())


_watchers = [Watcher()]


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    _watchers.append(watcher)
    try:
        with naming_flags(watcher.names_flags):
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


def warn(message: str, *, summarised: bool = False) -> None:
    """Something that may make a result other than the user expects. In Python it is a `LinkcastWarning`.

    The command line prints it, unless its summary says the same and so it is `summarised`.
    """
    _watchers[-1].warn(message, summarised)


def _levels_to_caller() -> int:
    """The stack level of the nearest code outside linkcast, which is where a warning should point."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "linkcast":
        frame, level = frame.f_back, level + 1
    return level
