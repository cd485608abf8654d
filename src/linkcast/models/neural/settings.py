"""The graph networks' settings. Their networks are in modules of their own, which need torch."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from linkcast.graph import Graph
from linkcast.models.base import Scorer, State
from linkcast.models.neural.base import NeuralModel
from linkcast.models.neural.device import training_device
from linkcast.models.neural.inputs import Inputs

_MOST_DIMENSIONS = 1024
_MOST_NODES = 10_000


@dataclass(frozen=True)
class _NodeEncoder(NeuralModel):
    """A model that encodes every node of the graph at once."""

    symmetric = True
    transfers = False

    inputs: Inputs = "auto"
    """What describes a node: its attributes, a learned vector of its own, or both."""
    dropout: float | None = None
    """The share of inputs that each step leaves out. The default depends on what the inputs are."""
    links: int = 250_000
    """The most links that an epoch learns from; a larger graph's are sampled."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0 <= (self.dropout or 0) < 1, "dropout", "at least 0 and below 1")
        self.require(self.links >= 10, "links", "at least 10")


@dataclass(frozen=True)
class GAE(_NodeEncoder):
    """Two graph layers embed each node; a pair scores the inner product of its ends.

    Kipf and Welling, "Variational Graph Auto-Encoders", 2016.
    """

    name = "gae"
    variational: ClassVar[bool] = False

    epochs: int = 400
    patience: int | None = 100
    dimensions: int = 32
    encoder: Literal["gcn", "sage", "gat"] = "gcn"
    masking: float = 0.5
    """The share of links that a step hides from the encoder and learns from; at 0, it sees and learns all."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(1 <= self.dimensions <= _MOST_DIMENSIONS, "dimensions", f"from 1 to {_MOST_DIMENSIONS}")
        self.require(0 <= self.masking < 1, "masking", "at least 0 and below 1")

    def learn(self, graph: Graph, seed: int) -> State:
        from linkcast.models.neural import autoencoders

        with training_device(self.name) as device:
            return autoencoders.learn(self, graph, seed, device)

    def scorer(self, graph: Graph, state: State) -> Scorer:
        from linkcast.models.neural import autoencoders

        return autoencoders.EmbeddingScorer(self, graph, state)


@dataclass(frozen=True)
class VGAE(GAE):
    """As gae, but a node is a normal distribution in training, and its mean in scoring."""

    name = "vgae"
    variational = True


@dataclass(frozen=True)
class NCN(_NodeEncoder):
    """A classifier on the embeddings of a pair's ends and of their common neighbours.

    Wang, Yang and Zhang, "Neural Common Neighbor with Completion for Link Prediction", 2024.
    """

    name = "ncn"
    kinds = ("undirected",)

    rate: float = 0.005
    links: int = 100_000
    dimensions: int | None = None
    """By default 256 on attributes, and 64 where each node has a vector of its own to learn."""

    def __post_init__(self) -> None:
        super().__post_init__()
        fits = self.dimensions is None or 2 <= self.dimensions <= _MOST_DIMENSIONS
        self.require(fits, "dimensions", f"from 2 to {_MOST_DIMENSIONS}")

    def learn(self, graph: Graph, seed: int) -> State:
        from linkcast.models.neural import ncn

        with training_device(self.name) as device:
            return ncn.learn(self, graph, seed, device)

    def scorer(self, graph: Graph, state: State) -> Scorer:
        from linkcast.models.neural import ncn

        return ncn.NCNScorer(self, graph, state)


@dataclass(frozen=True)
class SEAL(NeuralModel):
    """A graph network classifies the labelled subgraph around each pair.

    Zhang and Chen, "Link Prediction Based on Graph Neural Networks", 2018.
    """

    name = "seal"
    symmetric = True

    epochs: int = 12
    patience: int | None = 4
    rate: float = 0.003
    network: Literal["gcn", "dgcnn"] = "gcn"
    hops: int = 6
    max_nodes: int = 64
    """The most nodes in a subgraph. The hop that would pass it is sampled, and is the last."""
    degrees: bool = True
    """Whether nodes carry their degree in the whole graph beside their label."""
    attributes: bool = False
    """Whether nodes carry their attributes too."""
    batch: int = 64
    """Subgraphs per step."""
    links: int = 4096
    """The most links that an epoch learns from; a larger graph's are sampled."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(1 <= self.hops <= _MOST_NODES, "hops", f"from 1 to {_MOST_NODES:,}")
        self.require(3 <= self.max_nodes <= _MOST_NODES, "max_nodes", f"from 3 to {_MOST_NODES:,}")
        self.require(self.batch >= 1, "batch", "at least 1")
        self.require(self.links >= 10, "links", "at least 10")

    @property
    def transfers(self) -> bool:  # type: ignore[override]
        return not self.attributes

    def learn(self, graph: Graph, seed: int) -> State:
        from linkcast.models.neural import seal

        with training_device(self.name) as device:
            return seal.learn(self, graph, seed, device)

    def scorer(self, graph: Graph, state: State) -> Scorer:
        from linkcast.models.neural import seal

        return seal.SEALScorer(self, graph, state)
