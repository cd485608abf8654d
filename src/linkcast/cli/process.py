"""The standard streams and the signals, set up so that no result is lost in silence."""

import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, TextIO, TypeVar

from linkcast.unfinished import abandon_all

Item = TypeVar("Item")

_STOPS = [getattr(signal, it) for it in ("SIGINT", "SIGTERM", "SIGHUP", "SIGXCPU") if hasattr(signal, it)]
_INTERRUPTED = 128 + signal.SIGINT
_READER_LEFT = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
_SHOW_CURSOR = b"\x1b[?25h"


class _Outlet(io.FileIO):
    """Drops what nobody reads any more, so that the command still writes its files."""

    unread = False
    holds_result = True

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if self.holds_result and error.errno not in _READER_LEFT:
                raise
            self.unread = True
            return len(data)


def prepare_streams() -> None:
    if sys.stdout is sys.__stdout__:
        sys.stdout = _reopened(sys.stdout, holds_result=True)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _reopened(sys.stderr, holds_result=False)
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe has a code page, which lacks most names
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def _reopened(stream: TextIO | None, holds_result: bool) -> TextIO | None:
    """Always buffered: under PYTHONUNBUFFERED, Python takes a write that was cut short for a whole one."""
    if stream is None or stream.isatty():
        return stream
    stream.flush()
    outlet = _Outlet(stream.fileno(), "w", closefd=False)
    outlet.holds_result = holds_result
    return io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, stream.errors, line_buffering=True)


def while_read(blocks: Iterable[Item]) -> Iterator[Item]:
    """The blocks until the reader of standard output leaves, as `head` does. The rest are never made."""
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    try:
        for block in blocks:
            yield block
            if isinstance(outlet, _Outlet) and outlet.unread:
                return
    finally:
        if isinstance(blocks, Generator):
            blocks.close()  # takes its progress bar down


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Handle the signals that end a run, but for those that `nohup` or a shell has it ignore."""
    interrupted = False

    def handle(number: int, _: object) -> None:
        nonlocal interrupted
        if number == signal.SIGINT and not interrupted:
            interrupted = True
            raise KeyboardInterrupt
        # An exception would not do: the compiler's callbacks drop it, and it could cut a clean-up short.
        _stop(number)

    before = {number: signal.getsignal(number) for number in _STOPS}
    handled = [number for number in _STOPS if before[number] in (signal.SIG_DFL, signal.default_int_handler)]
    if threading.current_thread() is not threading.main_thread():
        handled = []
    for number in handled:
        signal.signal(number, handle)
    try:
        yield
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            _stop(signal.SIGINT)
        raise
    finally:
        for number in handled:
            signal.signal(number, before[number])


def _stop(number: int) -> NoReturn:
    """End for this signal at once. A normal exit would wait for the threads' kernels to return."""
    abandon_all()
    with suppress(OSError):  # the stream itself may be in the middle of a write
        os.write(2, _SHOW_CURSOR * os.isatty(2) + b"Stopped.\n")
    if number != signal.SIGINT:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)  # systemd takes this for a clean stop, and a status for a failure
    os._exit(128 + number)
