"""The settings that every neural model has. Like all settings, they import without torch."""

import math
from dataclasses import dataclass
from importlib.util import find_spec
from typing import ClassVar

from linkcast.errors import missing_extra
from linkcast.graph import Graph
from linkcast.models.base import Model


@dataclass(frozen=True)
class NeuralModel(Model):
    """A model that `training.train` fits. Its `learn` and `scorer` import torch; its module does not."""

    libraries: ClassVar[tuple[str, ...]] = ("torch",)

    epochs: int = 100
    """The most epochs to train for."""
    patience: int | None = 20
    """Stop after this many epochs without a better validation score; None never stops early."""
    rate: float = 0.01
    """The learning rate."""

    def __post_init__(self) -> None:
        self.require(self.epochs >= 1, "epochs", "at least 1")
        self.require(self.patience is None or self.patience >= 1, "patience", "at least 1, or none")
        self.require(0 < self.rate < math.inf, "rate", "above 0")

    def check(self, graph: Graph) -> None:
        super().check(graph)
        self.require_torch()

    def require_torch(self) -> None:
        if find_spec("torch") is None:
            raise missing_extra(self.name, "PyTorch", "torch", "gnn")
