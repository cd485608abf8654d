"""Work arrays of a place per node, kept per thread so that a small request costs no more than its work."""

import threading

import numpy as np
from numpy.typing import DTypeLike

from linkcast.arrays import Array

_kept = threading.local()


def scratch(name: str, size: int, dtype: DTypeLike) -> Array:
    """This thread's array of that name. It starts as zeros, which a kernel must restore to rely on."""
    array = getattr(_kept, name, None)
    if array is None or len(array) < size:
        array = np.zeros(size, dtype)
        setattr(_kept, name, array)
    return array


def totals(size: int, number: int = 0) -> Array:
    """A zero per node. Leave it as you found it."""
    return scratch(f"totals{number}", size, np.float64)


def marks(size: int, number: int = 0) -> Array:
    """An integer zero per node. Leave it as you found it."""
    return scratch(f"marks{number}", size, np.int32)


def node_list(size: int, number: int = 0) -> Array:
    """Room for every node and one more, holding anything."""
    return scratch(f"list{number}", size + 1, np.int32)
