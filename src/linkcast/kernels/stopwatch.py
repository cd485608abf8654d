"""Wall time without the time that kernels take to compile or load, which only the first caller pays."""

import time
from threading import Lock
from typing import Any

from numba.core import event


class _Compiler(event.Listener):  # type: ignore[misc]
    """Adds up the time in which any thread holds Numba's compiler lock, or waits for it."""

    def __init__(self) -> None:
        self.seconds, self._since, self._depth, self._lock = 0.0, 0.0, 0, Lock()

    def on_start(self, _: Any) -> None:
        with self._lock:
            self._depth += 1
            if self._depth == 1:
                self._since = time.perf_counter()

    def on_end(self, _: Any) -> None:
        with self._lock:
            if self._depth == 1:
                self.seconds += time.perf_counter() - self._since
            self._depth = max(self._depth - 1, 0)


_compiler = _Compiler()
event.register("numba:compiler_lock", _compiler)


def working_seconds() -> float:
    """A clock that stands still while kernels compile."""
    return time.perf_counter() - _compiler.seconds
