"""Where networks train. Choosing imports no torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from linkcast.errors import LinkcastError

Device = Literal["auto", "cpu", "cuda"]

_chosen: list[Device] = ["auto"]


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


def training_device() -> str:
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
