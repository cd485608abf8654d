"""Where networks train. Choosing imports no torch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal, get_args

from linkcast.errors import LinkcastError
from linkcast.process_setting import ProcessSetting

Device = Literal["auto", "cpu", "cuda"]

_chosen: list[Device] = ["auto"]
# CUDA and cuBLAS report their own failures to allocate as plain runtime errors.
_OUT_OF_MEMORY = ("CUDA error: out of memory", "CUBLAS_STATUS_ALLOC_FAILED")


@contextmanager
def device(name: Device) -> Iterator[None]:
    """Train the networks inside the `with` block on this device. They always score on the CPU."""
    if name not in get_args(Device):
        raise LinkcastError(f"device must be one of {', '.join(get_args(Device))}, not {name!r}.")
    _chosen.append(name)
    try:
        yield
    finally:
        _chosen.pop()


@contextmanager
def training_device(model: str) -> Iterator[str]:
    """The device for all of one model's training, from the first move to it to the last one back."""
    import torch

    name = _resolved()
    try:
        with _deterministic if name == "cuda" else nullcontext():
            yield name
    except RuntimeError as error:
        if isinstance(error, torch.cuda.OutOfMemoryError) or any(it in str(error) for it in _OUT_OF_MEMORY):
            raise LinkcastError(
                f"{model} ran out of GPU memory. Use a smaller network or batch, or --device cpu."
            ) from None
        raise


@contextmanager
def _in_fixed_order() -> Iterator[None]:
    """Has a GPU add in a fixed order, so that a seed repeats."""
    import torch

    # Older versions of torch need this for cuBLAS, and read it once.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    before = torch.get_deterministic_debug_mode()
    # An operation with no such form then warns, which costs less than a failed training.
    torch.set_deterministic_debug_mode(before or "warn")
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(before)


_deterministic = ProcessSetting(_in_fixed_order)


def _resolved() -> str:
    """The chosen device as torch names it; for `auto`, a GPU if torch sees one."""
    import torch

    if _chosen[-1] == "cpu":
        return "cpu"
    if torch.cuda.is_available():
        return "cuda"
    if _chosen[-1] == "cuda":
        raise LinkcastError(
            f"torch {torch.__version__} finds no GPU. Install a CUDA build of torch, or use --device cpu."
        )
    return "cpu"
