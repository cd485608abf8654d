"""Everything that reaches the terminal: results on stdout; progress and remarks on stderr."""

import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from linkcast.progress import Advance, Watcher
from linkcast.text import UNPRINTABLE

if TYPE_CHECKING:
    import polars as pl

    from linkcast.graph import Graph

_stdout = Console(highlight=False, markup=False, emoji=False)
_stderr = Console(stderr=True, highlight=False, markup=False, emoji=False)
_MOST_ROWS_SHOWN = 60


def inert(text: object) -> str:
    """Users' text, unable to move the cursor or change colours."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(message: str, style: str = "") -> None:
    """A line for the person, on stderr."""
    _stderr.print(Text(inert(message), style), soft_wrap=True)


def answer(line: str) -> None:
    """A line of the result, on stdout."""
    _stdout.print(inert(line), soft_wrap=True)


def deliver(frames: Iterable["pl.DataFrame"], out: Path | None, graph: "Graph | None" = None) -> None:
    """Results go to `out`; else to stdout, as a table for a terminal and as CSV for a pipe."""
    from linkcast.io import write_table

    if out is None and sys.stdout.isatty():
        show(frames)
    else:
        write_table(frames, out, graph)
    if out is not None:
        say(f"Wrote {out}.")


def show(frames: Iterable["pl.DataFrame"]) -> None:
    """The first rows as a table. Later frames are never asked for, so their work is not done."""
    table = Table(box=None, header_style="bold", pad_edge=False)
    rows: list[tuple[Any, ...]] = []
    for frame in frames:
        rows += frame.head(_MOST_ROWS_SHOWN + 1).rows()
        if len(rows) > _MOST_ROWS_SHOWN:
            table.caption = f"The first {_MOST_ROWS_SHOWN} rows. --out or a pipe gets them all."
            break
    if isinstance(frames, Generator):
        frames.close()  # takes its progress bar down before the table goes up
    for name, kind in frame.schema.items():
        table.add_column(Text(inert(name)), justify="right" if kind.is_numeric() else "left", overflow="fold")
    for row in rows[:_MOST_ROWS_SHOWN]:
        table.add_row(*map(_cell, row))
    _stdout.print(table)


def _cell(value: Any) -> Text:
    return Text("" if value is None else f"{value:.4g}" if isinstance(value, float) else inert(value))


class TerminalWatcher(Watcher):
    """Bars while work runs, if stderr is a terminal."""

    names_flags = True

    def __init__(self) -> None:
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
        )
        self._bars = Progress(*columns, console=_stderr, transient=True, redirect_stdout=False)
        self._lock = Lock()

    @contextmanager
    def task(self, label: str, total: float) -> Iterator[Advance]:
        with self._lock:
            bar = self._bars.add_task(label, total=total)
            if _stderr.is_terminal:
                self._bars.start()
        try:
            yield lambda amount: self._bars.advance(bar, amount)
        finally:
            with self._lock:
                self._bars.remove_task(bar)
                if not self._bars.tasks and _stderr.is_terminal:
                    self._bars.stop()

    def note(self, message: str) -> None:
        say(message)

    def warn(self, message: str, summarised: bool) -> None:
        if not summarised:
            say(message, "yellow")
