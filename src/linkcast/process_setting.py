"""A setting of the whole process that several threads may need at once."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack


class ProcessSetting:
    """The first thread to come in enters the context that `apply` gives, and the last to go leaves it."""

    def __init__(self, apply: Callable[[], AbstractContextManager[object]]) -> None:
        self._apply, self._applied = apply, ExitStack()
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._applied.enter_context(self._apply())
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._applied.close()
