"""Work that cannot fit in memory is refused before it starts."""

from pathlib import Path

from linkcast.errors import LinkcastError

_ALWAYS_FREE = 64 << 20
# A container's limit, under the two versions of Linux's control groups. psutil reports only the host.
_LIMITS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")


def free_memory() -> int:
    """How many more bytes this process can have."""
    import psutil

    limits = [text for path in _LIMITS if path.exists() and (text := path.read_text().strip()).isdigit()]
    held = psutil.Process().memory_info().rss
    return max(min([psutil.virtual_memory().available, *(int(limit) - held for limit in limits)]), 0)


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
