"""SEAL: a network classifies the labelled subgraph around each pair."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from linkcast.arrays import Floats, Ids, slices
from linkcast.graph import Graph, Pairs
from linkcast.kernels.pool import map_blocks
from linkcast.models.base import Evidence, Scorer, State
from linkcast.models.neural.enclosure import Batch, Encloser
from linkcast.models.neural.examples import Examples, hold_out, require_links, some_links
from linkcast.models.neural.settings import SEAL
from linkcast.models.neural.subgraph_networks import DGCNN, FEWEST_POOLED, EndsGCN
from linkcast.models.neural.training import Descent, inference, restore, train
from linkcast.models.stored import stored

_AVERAGING = 0.98
_SIZED_LINKS = 500
_SEEDS = 2**31


def learn(model: SEAL, graph: Graph, seed: int, device: str) -> State:
    rng = np.random.default_rng(seed)
    observed, validation = hold_out(graph, rng, per_link=1)
    encloser, links = Encloser(model, observed), _teaching_links(graph, observed)
    require_links(len(links[0]))
    sampling = int(rng.integers(_SEEDS))
    sample = Examples.around(observed, some_links(links, _SIZED_LINKS, rng), rng)
    sizes = [
        np.diff(encloser.subgraphs(sample.source[part], sample.target[part], sampling).offsets)
        for part in encloser.parts(len(sample))
    ]
    pooled = int(np.percentile(np.concatenate(sizes), 60))
    network = _network(model, encloser.columns, pooled, rng).to(device)

    def losses() -> Iterator[Tensor]:
        examples = Examples.around(observed, some_links(links, model.links, rng), rng)
        order, resampling = rng.permutation(len(examples)), int(rng.integers(_SEEDS))

        def extract(part: slice) -> tuple[Examples, Batch]:
            chosen = examples[order[part]]
            return chosen, encloser.batch(chosen.source, chosen.target, resampling)

        for chosen, batch in map_blocks(extract, slices(len(examples), model.batch)):
            yield chosen.loss(network(batch, rng))

    def validate() -> float:
        return validation.auc(_scores(network, encloser, validation.source, validation.target, sampling))

    state = train(model, network, losses, validate, descent=Descent(averaging=_AVERAGING)).state
    return {**state, "pooled": np.array(pooled), "sampling": np.array(sampling)}


def _teaching_links(graph: Graph, observed: Graph) -> tuple[Ids, Ids]:
    """The observed links, but for those whose hiding would give them away.

    If every node of the graph has a link, one that is left with none is sure to have a hidden one,
    and the network would learn to favour strangers.
    """
    source, target = observed.links
    has_loners = (graph.present & (graph.degree == 0)).any()
    fair = (observed.degree > 1) | (graph.nodes.listed & has_loners)
    keep = fair[source] & fair[target]
    return source[keep], target[keep]


class SEALScorer(Scorer):
    block_pairs = 3000
    block_sources = 40

    def __init__(self, model: SEAL, graph: Graph, state: State) -> None:
        super().__init__(graph, state)
        self._encloser, self._sampling = (
            Encloser(model, graph),
            int(stored(state, "sampling", np.integer)) % _SEEDS,
        )
        pooled = min(int(stored(state, "pooled", np.integer)), model.max_nodes)
        self._network = _network(model, self._encloser.columns, pooled, np.random.default_rng(0))
        restore(self._network, state)
        if model.attributes:
            self.evidence |= Evidence.ATTRIBUTES
        elif graph.nodes.have_attributes:
            self.remark = "seal learned from the links alone; seal:attributes=true uses node attributes too."

    def score(self, pairs: Pairs) -> Floats:
        if not len(pairs):
            return np.empty(0)
        with inference():
            return _scores(self._network, self._encloser, *pairs.ends, self._sampling).double().numpy()


def _network(model: SEAL, columns: int, pooled: int, rng: Generator) -> nn.Module:
    if model.network == "dgcnn":
        return DGCNN(columns, max(pooled, FEWEST_POOLED), rng)
    return EndsGCN(columns, rng)


def _scores(network: nn.Module, encloser: Encloser, source: Ids, target: Ids, seed: int) -> Tensor:
    parts = encloser.parts(len(source))
    return torch.cat([network(encloser.batch(source[part], target[part], seed)) for part in parts])
