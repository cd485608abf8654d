"""Supervised link prediction with path scores: training and scoring."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from linkcast.arrays import Floats, Singles, as_ids, slices
from linkcast.features.link_features import links_of_entries
from linkcast.graph import Graph, Pairs
from linkcast.graph.labels import Labelled
from linkcast.kernels.trails import Roads, Trails, trails
from linkcast.models.base import Evidence, Scorer, State
from linkcast.models.lessons import TOP, Examiner, Lesson, link_counts, some_sources
from linkcast.models.neural.path_networks import PathNetwork
from linkcast.models.neural.slpps import SLPPS
from linkcast.models.neural.training import Descent, inference, restore, train
from linkcast.models.pairwise import learned_features
from linkcast.models.stored import stored

_PATHS_AT_ONCE = 1024
_PAIRS_AT_ONCE = 20_000
_AVERAGING = 0.99
_MOST_EXPLAINED = 100_000


class PathSums:
    """A network on one graph: finds pairs' paths, and sums their scores."""

    def __init__(self, model: SLPPS, graph: Graph, features: Singles, rng: Generator) -> None:
        self.model, self.network = model, PathNetwork(model, features.shape[1], rng)
        self._features = np.pad(features, ((0, 1), (0, 0)))
        forward = links_of_entries(graph)
        backward = links_of_entries(graph, backward=True) if graph.directed else forward
        self._roads = Roads(graph.successors, forward, graph.predecessors, backward)

    def paths(self, pairs: Pairs, seed: int, cap: int | None = None) -> Trails:
        model = self.model
        return trails(self._roads, pairs.sources, pairs.lists, model.max_length, cap or model.max_paths, seed)

    def path_scores(self, paths: Trails) -> Floats:
        """Without gradients, in batches that fit the processor's cache."""
        scores = np.empty(len(paths.links))
        for part in slices(len(scores), _PATHS_AT_ONCE):
            scores[part] = self.network(self._features, paths.links[part]).numpy()
        return scores

    def scores(self, pairs: Pairs, seed: int) -> Floats:
        sums = np.empty(len(pairs))
        for part in slices(len(pairs), _PAIRS_AT_ONCE):
            paths = self.paths(pairs.span(part.start, part.stop), seed)
            sums[part] = _summed(paths, self.path_scores(paths), part.stop - part.start)
        return sums

    def loss(self, batch: Labelled, rng: Generator) -> Tensor:
        """The mean of the sources' losses, plus the penalty."""
        model, kept = self.model, np.ones(len(batch.pairs.sources))
        if model.negatives is not None:
            kept = np.minimum(model.negatives / (batch.pairs.sizes - link_counts(batch)), 1)
            drawn = batch.is_link | (rng.random(len(batch.pairs)) < np.repeat(kept, batch.pairs.sizes))
            batch = Labelled(batch.pairs.where(drawn), batch.is_link[drawn])
        paths = self.paths(batch.pairs, _seed(rng))
        scores = self.network(self._features, paths.links)
        sums = _summed(paths, scores.detach().numpy(), len(batch.pairs))
        value, slopes = model.ranking_loss(batch, kept).of(sums)
        # The loss is computed outside torch. This has its value, and its slope in each path's score.
        by_path = torch.from_numpy((slopes[paths.pair] * paths.weight).astype(np.float32))
        loss = ((scores - scores.detach()) @ by_path + value) / len(kept)
        if model.penalty:
            loss = (
                loss
                + model.penalty * torch.cat([it.flatten() for it in self.network.parameters()]).square().sum()
            )
        return loss


def _summed(paths: Trails, scores: Floats, pairs: int) -> Floats:
    return np.bincount(paths.pair, scores * paths.weight, pairs).astype(np.float64)


def _seed(rng: Generator) -> int:
    return int(rng.integers(2**63))


def study(model: SLPPS, lesson: Lesson, features: Singles, rng: Generator) -> tuple[State, float]:
    sums, seed, examiner = PathSums(model, lesson.graph, features, rng), _seed(rng), Examiner(lesson)

    def losses() -> Iterator[Tensor]:
        order = rng.permutation(len(lesson.training.pairs.sources))
        for part in slices(len(order), model.batch):
            yield sums.loss(some_sources(lesson.training, order[part]), rng)

    def validate() -> float:
        return examiner.merit(lambda pairs: sums.scores(pairs, seed))

    descent = Descent(model.optimizer, averaging=_AVERAGING if model.optimizer == "adam" else 0)
    trained = train(model, sums.network, losses, validate, metric=f"precision@{TOP}", descent=descent)
    return {**trained.state, **examiner.curves, "seed": np.array(seed)}, trained.seconds_to_best


class PathScorer(Scorer):
    evidence = Evidence.ARROWS

    def __init__(self, model: SLPPS, graph: Graph, state: State) -> None:
        super().__init__(graph, state)
        self._seed = int(stored(state, "seed", np.integer)) % 2**63
        with inference():
            self._sums = PathSums(model, graph, learned_features(graph, state)[1], np.random.default_rng(0))
            restore(self._sums.network, state)

    def score(self, pairs: Pairs) -> Floats:
        with inference():
            return self._sums.scores(pairs, self._seed)

    def best_paths(self, source: int, target: int, most: int) -> dict[tuple[int, ...], float]:
        pair, _ = Pairs.group(as_ids([source]), as_ids([target]))
        paths = self._sums.paths(pair, self._seed, _MOST_EXPLAINED)
        with inference():
            scores = self._sums.path_scores(paths)
        (first, second), best = self.graph.links, {}
        for place in np.argsort(-scores, kind="stable")[:most]:
            nodes = [source]
            for link in paths.links[place][paths.links[place] >= 0]:
                nodes.append(int(first[link]) + int(second[link]) - nodes[-1])
            best[tuple(nodes)] = float(scores[place])
        return best
