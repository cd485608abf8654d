"""A model's state may come from a file, so every array is checked before a kernel or a network sees it."""

from typing import Any

import numpy as np

from linkcast.arrays import Array
from linkcast.errors import LinkcastError
from linkcast.models.base import State


def stored(state: State, key: str, dtype: Any, *shape: int | None) -> Array:
    """A learned array, checked for its type, its shape (None for any length) and finite values."""
    array = np.asarray(state.get(key))
    require_sound(
        np.issubdtype(array.dtype, dtype) and array.dtype.isnative and array.ndim == len(shape), key
    )
    require_sound(all(want in (None, got) for want, got in zip(shape, array.shape, strict=True)), key)
    require_sound(bool(np.isfinite(array).all()), key)
    return np.require(array, requirements=["C", "W"])


def require_sound(holds: bool, part: str) -> None:
    if not holds:
        raise LinkcastError(
            f"The model's {part!r} is damaged, or does not fit its settings and this graph. "
            "Fit the model again."
        )
