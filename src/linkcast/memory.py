"""Work that cannot fit in memory is refused before it starts."""

import sys

from linkcast import cgroups
from linkcast.errors import LinkcastError

_ALWAYS_FREE = 64 << 20


def free_memory() -> int:
    """How many more bytes this process can have."""
    import psutil

    held = psutil.Process().memory_info()
    left = [psutil.virtual_memory().available, *cgroups.memory_left(held.rss)]
    if sys.platform == "linux":  # where `ulimit -v` and `ulimit -d` are enforced
        import resource

        for kind, used in (resource.RLIMIT_AS, held.vms), (resource.RLIMIT_DATA, held.data):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                left.append(limit - used)
    return max(min(left), 0)


def fits(size: float) -> bool:
    return size <= _ALWAYS_FREE or size <= free_memory()


def require_memory(size: float, work: str, way_out: str) -> None:
    """Refuse `work` that needs `size` bytes more than are in use, unless so many are free."""
    if not fits(size):
        raise LinkcastError(
            f"{work} would need about {_in_words(size)} of memory, and {_in_words(free_memory())} is free. "
            f"{way_out}"
        )


def _in_words(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
