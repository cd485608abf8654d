"""The one training loop, and the way from a network to a saved state and back."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from linkcast import progress
from linkcast.arrays import Array
from linkcast.errors import LinkcastError
from linkcast.kernels.stopwatch import working_seconds
from linkcast.models.base import State
from linkcast.models.neural.base import NeuralModel
from linkcast.models.stored import stored

_WEIGHTS = "weights/"
# A loss this many times the first one has left the scale of any model worth keeping, finite or not.
_BLOW_UP = 1e4


@dataclass(frozen=True)
class Descent:
    """How gradients become weights."""

    optimizer: Literal["adam", "sgd"] = "adam"
    decay: float = 0.0
    """Each step shrinks the weights by this share of the learning rate, as in AdamW."""
    averaging: float = 0.0
    """Validate and keep a moving average of the weights, which retains this share of itself per step."""


@dataclass(frozen=True)
class Trained:
    state: dict[str, Array]
    """The best weights and the curves."""
    best_epoch: int
    seconds_to_best: float


def train(
    model: NeuralModel,
    network: nn.Module,
    losses: Callable[[], Iterable[Tensor]],
    validate: Callable[[], float],
    *,
    metric: str = "AUC",
    every: int = 1,
    descent: Descent = Descent(),
) -> Trained:
    """Train `network`, and leave it with the weights that `validate` scored highest.

    `losses` yields an epoch's losses, one per batch; a step is taken before the next is asked for.
    Where an epoch is one step, validate `every` few: the curve then holds each score until the next.
    """
    weights = list(network.parameters())
    stepper = _Stepper(weights, model.rate, descent)
    curves: list[tuple[float, float]] = []
    best, best_epoch, best_weights, seconds = -math.inf, 0, stepper.average, 0.0
    patience = every * math.ceil((model.patience or model.epochs) / every)
    start = working_seconds()
    with _one_thread(), progress.task(f"Training {model.name}", model.epochs) as advance:
        for epoch in range(1, model.epochs + 1):
            with torch.enable_grad():
                loss = float(torch.stack([stepper.step(loss) for loss in losses()]).mean())
            if not loss <= _BLOW_UP * max(abs(stepper.first_loss), 1):
                raise _diverged(model, epoch)
            if (epoch - 1) % every == 0 or epoch == model.epochs:
                with torch.no_grad(), stepper.averaged():
                    if not math.isfinite(score := validate()):
                        raise _diverged(model, epoch)
                    if score > best:
                        best, best_epoch, seconds = score, epoch, working_seconds() - start
                        best_weights = [weight.clone() for weight in weights]
            curves.append((loss, score))
            advance(1)
            if epoch - best_epoch >= patience:
                break
        _assign(weights, best_weights)
    state = {_WEIGHTS + name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}
    if not all(np.isfinite(value).all() for value in state.values()):
        raise _diverged(model, best_epoch)
    state["history/training loss"], state[f"history/validation {metric}"] = np.array(curves).T.copy()
    return Trained(state, best_epoch, seconds)


def restore(network: nn.Module, state: State) -> None:
    """Give `network` the weights in `state`, which may come from a file, and freeze it."""
    for name, weight in network.state_dict().items():
        weight.copy_(torch.tensor(stored(state, _WEIGHTS + name, np.floating, *weight.shape)))
    network.requires_grad_(False)


@contextmanager
def inference() -> Iterator[None]:
    """For scorers: no gradients, and so layers that round a row the same in any batch."""
    with _one_thread(), torch.no_grad():
        yield


@contextmanager
def _one_thread() -> Iterator[None]:
    """Hold torch to the calling thread, so that it neither fights the pool nor rounds by the core count."""
    before = torch.get_num_threads()
    if before == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _Stepper:
    """Steps through torch's functional Adam: its optimizer classes take a second to import a compiler."""

    def __init__(self, weights: list[nn.Parameter], rate: float, descent: Descent) -> None:
        self._weights: list[Tensor] = list(weights)
        self._rate, self._descent, self._steps = rate, descent, 0
        self._means, self._squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
        self._counts = [weight.new_zeros(()) for weight in weights]
        self.average = [weight.detach().clone() for weight in weights] if descent.averaging else []
        self.first_loss = 0.0

    def step(self, loss: Tensor) -> Tensor:
        slopes = torch.autograd.grad(loss, self._weights, materialize_grads=True)
        self._steps += 1
        if self._steps == 1:
            self.first_loss = float(loss.detach())
        with torch.no_grad():
            self._descend([slope.contiguous() for slope in slopes])
            # Early on the average is a short one, or it would remember the random start.
            fresh = max(1 - self._descent.averaging, 4 / (self._steps + 3))
            for average, weight in zip(self.average, self._weights, strict=False):
                average.lerp_(weight, fresh)
        return loss.detach()

    def _descend(self, slopes: list[Tensor]) -> None:
        if self._descent.optimizer == "sgd":
            for weight, slope in zip(self._weights, slopes, strict=True):
                weight.mul_(1 - self._rate * self._descent.decay).sub_(slope, alpha=self._rate)
            return
        adam(
            self._weights,
            slopes,
            self._means,
            self._squares,
            [],
            self._counts,
            fused=True,
            decoupled_weight_decay=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self._rate,
            weight_decay=self._descent.decay,
            eps=1e-8,
            maximize=False,
        )

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """The averaged weights in the network, for the length of the block."""
        if not self.average:
            yield
            return
        current = [weight.clone() for weight in self._weights]
        _assign(self._weights, self.average)
        yield
        _assign(self._weights, current)


def _assign(weights: Iterable[Tensor], values: Iterable[Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.detach().copy_(value)


def _diverged(model: NeuralModel, epoch: int) -> LinkcastError:
    return LinkcastError(
        f"{model.name} diverged in epoch {epoch}: its loss or its scores grew without bound. "
        f"Try a lower learning rate, such as {model.name}:rate={model.rate / 10:g}."
    )
