"""What the classifiers share: their examples, their inputs and their scorer."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from linkcast import progress
from linkcast.arrays import Floats, Mask, Singles, slices
from linkcast.errors import LinkcastError, counted, did_you_mean
from linkcast.features import embeddings
from linkcast.features.attributes import attribute_blocks
from linkcast.features.link_features import checked_names, names_for
from linkcast.graph import Graph, Pairs
from linkcast.graph.labels import Labels
from linkcast.kernels.pool import map_blocks, serial_blas
from linkcast.models.base import Evidence, Model, Scorer, State
from linkcast.models.classifiers.examples import Examples, from_labels, from_splits
from linkcast.models.classifiers.pair_features import (
    AVERAGE,
    EMBEDDINGS,
    FEATURES,
    HEURISTICS,
    LINK_FEATURES,
    OPERATORS,
    SIMILARITY,
    PairFeatures,
)
from linkcast.models.registry import model_class
from linkcast.models.stored import require_sound, stored

Decide = Callable[[Singles], Floats]
"""A score per row of standardised features, which does not depend on the other rows."""

_FEWEST_EXAMPLES = 5
_FOLDS, _FOLDS_WITH_EMBEDDINGS = 10, 3
_BLOCK_PAIRS = 5000


@dataclass(frozen=True, kw_only=True)
class PairClassifier(Model):
    """Learns to tell links that it hid from itself from non-links, by the features of the pair."""

    takes_labels = True
    libraries: ClassVar[tuple[str, ...]] = ("sklearn.feature_extraction.text",)
    """What `compare` imports before it starts the clock."""
    most_links: ClassVar[int] = 12_000
    """How many links to learn from, at most."""
    odds: ClassVar[float] = 100
    """How much the non-links may outweigh the links. The true balance would leave little to learn from."""
    odds_of_labels: ClassVar[float] = 100
    """The same for given labels, whose non-links are all near misses."""

    features: tuple[str, ...] | None = None
    operators: tuple[Literal["hadamard", "mean", "l1", "l2"], ...] = ("hadamard",)
    dimensions: int = 32
    p: float = 1.0
    q: float = 1.0

    def __post_init__(self) -> None:
        for setting, known in ("features", FEATURES), ("operators", tuple(OPERATORS)):
            if (value := getattr(self, setting)) is not None:
                names = tuple(value.split("+") if isinstance(value, str) else value)
                object.__setattr__(self, setting, names)
                self.require(len(names) > 0, setting, "at least one name")
                if unknown := [name for name in names if name not in known]:
                    raise LinkcastError(
                        f"{self.name}: {setting} cannot be {unknown[0]!r}."
                        f"{did_you_mean(str(unknown[0]), known)} Choose from {', '.join(known)}."
                    )
        self.require(1 <= self.dimensions <= 512, "dimensions", "from 1 to 512")
        for setting in "p", "q":
            self.require(0.1 <= getattr(self, setting) <= 10, setting, "from 0.1 to 10")

    @abstractmethod
    def train(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int) -> State:
        """Fit the classifier proper."""

    @abstractmethod
    def decider(self, state: State, width: int) -> Decide:
        """What `train` learned, for rows this wide. The state may come from a file, so it must be checked."""

    @property
    def transfers(self) -> bool:  # type: ignore[override]
        return not self._vector_features

    @property
    def _vector_features(self) -> list[str]:
        return [name for name in (*EMBEDDINGS, AVERAGE) if name in (self.features or ())]

    def check(self, graph: Graph) -> None:
        for name in self.features or ():
            if name in HEURISTICS:
                model_class(name)().check(graph)
            if name in (AVERAGE, SIMILARITY) and not attribute_blocks(graph.nodes):
                raise LinkcastError(f"{self.name}: {name} needs node attributes. Give --nodes or --features.")

    def learn(self, graph: Graph, seed: int) -> State:
        folds = _FOLDS_WITH_EMBEDDINGS if set(EMBEDDINGS) & set(self._vector_features) else _FOLDS
        return self._learn(
            graph, from_splits(graph, self.most_links, folds, np.random.default_rng(seed)), self.odds, seed
        )

    def learn_from(self, graph: Graph, labels: Labels, seed: int) -> State:
        examples = from_labels(graph, labels.training, self.most_links, np.random.default_rng(seed))
        return self._learn(graph, [examples], self.odds_of_labels, seed)

    def _learn(self, graph: Graph, folds: Iterable[Examples], odds: float, seed: int) -> State:
        self._require_examples(graph.link_count)
        vectors = {name: self._embed(name, graph, seed) for name in self._vector_features}
        parts, named = [], {}
        with progress.task(f"Training {self.name}", min(graph.link_count, self.most_links)) as advance:
            for fold in folds:
                # An embedding that had seen the hidden links would hand their ends to the classifier.
                blind = {
                    name: embeddings.aligned(self._embed(name, fold.graph, seed), like=whole)
                    for name, whole in vectors.items()
                    if name in EMBEDDINGS and fold.graph is not graph
                }
                if LINK_FEATURES in (self.features or ()):  # a fold of random links has no papers
                    named = {LINK_FEATURES: np.array(names_for(fold.graph))}
                measure = self._measure(fold.graph, vectors | blind, named)
                spans = slices(len(fold.pairs), _BLOCK_PAIRS)
                rows = map_blocks(measure, [fold.pairs.span(it.start, it.stop) for it in spans])
                parts += [
                    (*row, fold.is_link[it], fold.weights[it]) for row, it in zip(rows, spans, strict=True)
                ]
                advance(int(fold.is_link.sum()))
        if not parts:
            self._require_examples(0)
        counts, others, is_link, weights = map(np.concatenate, zip(*parts, strict=True))
        self._require_examples(min(is_link.sum(), (~is_link).sum()))

        scaling = _Scaling.of(counts, others)
        weights = weights / weights[is_link].mean()
        weights[~is_link] *= min(1, odds * is_link.sum() / weights[~is_link].sum())
        with serial_blas:
            learned = self.train(scaling(counts, others), is_link, weights, seed % 2**31)
        return {
            **learned,
            **vars(scaling),
            **named,
            **{f"vectors/{name}": it for name, it in vectors.items()},
        }

    def _require_examples(self, count: int) -> None:
        if count < _FEWEST_EXAMPLES:
            raise LinkcastError(
                f"The graph has too few links or non-links for {self.name} to learn from. "
                "Use a heuristic such as l3."
            )

    def _embed(self, name: str, graph: Graph, seed: int) -> Singles:
        if name == "node2vec":
            return embeddings.node2vec(graph, self.dimensions, self.p, self.q, seed)
        embed = embeddings.spectral if name == "spectral" else embeddings.attribute_vectors
        return embed(graph, self.dimensions, seed % 2**31)

    def _measure(self, graph: Graph, vectors: dict[str, Singles], state: State) -> PairFeatures:
        names = self.features or ("heuristics", "degrees", SIMILARITY)
        of_links = checked_names(graph, state.get(LINK_FEATURES)) if LINK_FEATURES in names else None
        return PairFeatures(graph, names, self.operators, vectors, of_links)

    def scorer(self, graph: Graph, state: State) -> Scorer:
        vectors = {}
        for name in self._vector_features:
            rows = stored(state, f"vectors/{name}", np.float32, None, None)
            require_sound(len(rows) in (graph.size, graph.size - 2), name)
            vectors[name] = np.pad(rows, ((0, graph.size - len(rows)), (0, 0)))  # zeros for the strangers
        measure = self._measure(graph, vectors, state)
        counts, others = (part.shape[1] for part in measure(Pairs.concat([])))
        if (learned := len(stored(state, "mean", np.float64, None))) != counts + others:
            raise LinkcastError(
                f"This {self.name} model learned from {counted(learned, 'feature')}, but this graph gives "
                f"{counts + others}: its kind or its attributes differ. Fit the model again."
            )
        scaling = _Scaling(
            stored(state, "unit", np.float64, counts),
            stored(state, "mean", np.float64, learned),
            stored(state, "spread", np.float64, learned),
        )
        require_sound(bool((scaling.unit > 0).all() and (scaling.spread > 0).all()), "spread")
        decide = self.decider(state, learned)
        scorer = _ClassifierScorer(graph, state, lambda pairs: decide(scaling(*measure(pairs))))
        scorer.evidence = self._evidence(graph)
        return scorer

    def _evidence(self, graph: Graph) -> Evidence:
        by_degree = ("degrees", "popularity", "preferential_attachment", "total_neighbors")
        kinds = {
            **dict.fromkeys(by_degree, Evidence.DEGREES),
            **dict.fromkeys(("heuristics", LINK_FEATURES, *EMBEDDINGS), Evidence.PATHS),
            **dict.fromkeys((AVERAGE, SIMILARITY), Evidence.ATTRIBUTES),
        }
        evidence = Evidence(0)
        for name in self.features or ("heuristics", "degrees", *[SIMILARITY] * graph.nodes.have_attributes):
            evidence |= kinds.get(name, Evidence.ARROWS)
        return evidence


@dataclass(frozen=True, eq=False)
class _Scaling:
    """Counts go on a logarithmic scale, in units of their lower quartile; then all is standardised."""

    unit: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, counts: Floats, others: Singles) -> "_Scaling":
        unit = np.array([np.quantile(it[it > 0], 0.25) if it.any() else 1.0 for it in counts.T])
        inputs = np.hstack([np.log1p(counts / unit), others])
        return cls(unit, inputs.mean(axis=0), np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), 1))

    def __call__(self, counts: Floats, others: Singles) -> Singles:
        inputs = np.hstack([np.log1p(counts / self.unit), others])
        return ((inputs - self.mean) / self.spread).astype(np.float32, order="C")


class _ClassifierScorer(Scorer):
    block_pairs = _BLOCK_PAIRS

    def __init__(self, graph: Graph, state: State, score: Callable[[Pairs], Floats]) -> None:
        super().__init__(graph, state)
        self._score = score

    def score(self, pairs: Pairs) -> Floats:
        # A block of long lists would hold all its features at once.
        parts = (self._score(pairs.span(it.start, it.stop)) for it in slices(len(pairs), 4 * _BLOCK_PAIRS))
        return np.concatenate([np.empty(0), *parts])


def log_odds(chance: Floats) -> Floats:
    """Finite at 0 and 1, where a vote or a leaf is unanimous."""
    return np.log((chance + 1e-9) / (1 - chance + 1e-9))
