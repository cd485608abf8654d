"""The one way that kernels are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile

from linkcast import progress

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL. Threads come from `pool`, never from Numba."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder to cache in, as in a read-only container
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing.

    Without reference counts a call that passes arrays costs no atomic operations, which in an inner
    loop would outweigh the work.
    """
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, _nrt=False, **_OPTIONS)(function)
    )


@cache
def _digest() -> str:
    """Of all the source that can be compiled into a kernel."""
    package = files("linkcast")
    sources = [it for it in (package / "kernels").iterdir() if it.name.endswith(".py")]
    sources = [*sorted(sources, key=lambda it: it.name), package / "arrays.py"]
    return hashlib.sha256(b"\0".join(it.read_bytes() for it in sources if it.is_file())).hexdigest()[:16]


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache watches only a kernel's file, and so outlives a change to a helper in another."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._is_ours = function.__module__.startswith("linkcast.kernels.")
        # The digest is in the names, since Numba writes a new index before it replaces the old code.
        name = f"{self._impl.filename_base}.{_digest()}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, self._impl.locator.get_source_stamp())

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk here costs the next run a wait, and this one nothing
            super().save_overload(signature, compiled)
            for path in Path(self.cache_path).glob("*.nb[ic]"):
                if self._is_ours and _digest() not in path.name:
                    path.unlink()


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when a kernel is not in the cache."""

    told = False

    def on_start(self, compiling: Any) -> None:
        if not self.told and compiling.data["dispatcher"].py_func.__module__.startswith("linkcast."):
            self.told = True
            progress.note("Compiling kernels for this machine; later runs skip this.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
