"""Work in parts of a fixed size."""


def batches(count: int, size: int) -> list[slice]:
    """Consecutive slices of `size` items, of which the last ends at `count`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
