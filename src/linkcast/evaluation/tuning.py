"""A small random search over a model's settings, judged on links held out of the graph that it is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from linkcast import progress
from linkcast.errors import LinkcastError
from linkcast.evaluation.contest import Contest, run_models, settle
from linkcast.evaluation.hiding import Hiding
from linkcast.evaluation.protocols import Protocol
from linkcast.evaluation.trial import Trial
from linkcast.graph import Clock, Graph
from linkcast.graph.labels import Labels
from linkcast.models import Model, Scorer, State, resolve

TRIALS = 12

_CHOSEN = "chosen model"
_LIVES = (0.02, 0.06, 0.2, 0.6)
"""Half-lives, as shares of the time that the graph spans."""
_TREES = {"depth": (3, 6, 12, 20), "leaf": (5, 20, 50, 200)}
_ENCODER = {"rate": (0.003, 0.01, 0.03), "dimensions": (16, 32, 64, 128), "dropout": (0.0, 0.3, 0.6)}
_AUTOENCODER = {**_ENCODER, "encoder": ("gcn", "sage", "gat"), "masking": (0.0, 0.25, 0.5, 0.75)}
_CHOICES: dict[str, Mapping[str, Sequence[Any]]] = {
    "auto": {"without": (None, ("similarity",), ("distance",), ("position",), ("position", "diffusion"))},
    "katz": {"beta": (0.0005, 0.005, 0.05, 0.2), "max_length": (2, 3, 4)},
    "rooted_pagerank": {"restart": (0.05, 0.15, 0.3, 0.5, 0.8)},
    "logistic": {"c": (0.001, 0.01, 0.1, 1.0, 10.0)},
    "svm": {"c": (0.03, 0.3, 1.0, 10.0), "kernel": ("rbf", "linear")},
    "knn": {"k": (10, 25, 50, 100, 200)},
    "decision_tree": _TREES,
    "random_forest": _TREES,
    "xgboost": {"trees": (100, 300, 600), "depth": (2, 4, 6), "learning_rate": (0.03, 0.1, 0.2)},
    "gae": _AUTOENCODER,
    "vgae": _AUTOENCODER,
    "ncn": {**_ENCODER, "rate": (0.002, 0.005, 0.015), "dimensions": (32, 64, 256)},
    "seal": {"rate": (0.001, 0.003, 0.01), "network": ("gcn", "dgcnn"), "max_nodes": (24, 64, 128)},
    "srw": {
        "strength": ("logistic", "exponential"),
        "restart": (0.15, 0.3, 0.5, 0.7),
        "margin": (0.0003, 0.001, 0.003, 0.01),
        "penalty": (0.01, 0.1, 1.0, 10.0),
    },
    "slpps": {
        "loss": ("wmw", "hinge", "huber"),
        "encoder": ("mean", "product", "lstm"),
        "rate": (0.001, 0.003, 0.01),
        "penalty": (0.0, 1e-5, 1e-4, 1e-3),
    },
}


def choices(model: Model, graph: Graph) -> dict[str, list[Any]]:
    """The values to try for each setting that the caller left at its default.

    A model of your own names them in a class attribute `choices`, a mapping from setting to values.
    """
    offered = dict(_CHOICES.get(model.name, {}))
    if len(graph.rows) > graph.link_count or graph.rows.weight is not None:
        offered["weighted"] = (False, True)
    if graph.rows.time is not None and (span := np.ptp(graph.rows.time)):
        unit = 86_400 if graph.clock is Clock.SECONDS else 1  # a bare half-life counts days
        lives = (
            np.format_float_positional(share * span / unit, 2, fractional=False, trim="-") for share in _LIVES
        )
        offered["half_life"] = (None, *lives)
    offered |= getattr(model, "choices", {})
    free = [it.name for it in fields(model) if it.name in offered and getattr(model, it.name) == it.default]
    return {name: list(offered[name]) for name in free}


def mirroring(test: Trial) -> Protocol:
    """Validation like a test: the same protocol and kind of split."""
    hiding = Hiding(at_random=test.period is None)
    if test.protocol != "two-hop":
        return Protocol(test.protocol, hiding)
    # Few nodes close three triangles in a short period, so more is held out.
    return Protocol("two-hop", replace(hiding, test_share=0.4), sample=1500, every_source=True)


@dataclass(frozen=True)
class Tuned(Model):
    """A model whose every fit begins with the search. So it learns of no link that a plain fit would not."""

    model: Model
    trials: int = TRIALS
    protocol: Protocol = field(default_factory=Protocol)
    top: int | None = None
    metric: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", resolve(self.model))
        if self.trials < 2:
            raise LinkcastError(f"--tune needs at least 2 trials to choose between, not {self.trials}.")

    @property
    def spec(self) -> str:
        return f"{self.model.spec}, tuned"

    @property
    def takes_labels(self) -> bool:  # type: ignore[override]
        return self.model.takes_labels

    @property
    def libraries(self) -> tuple[str, ...]:
        return ("sklearn.model_selection", *getattr(self.model, "libraries", ()))

    def fit(self, graph: Graph, seed: int = 0, labels: Labels | None = None) -> Scorer:
        chosen = self.choose(graph, seed, labels)
        scorer = chosen.fit(graph, seed) if labels is None else chosen.fit(graph, seed, labels)
        scorer.state = {**scorer.state, _CHOSEN: chosen}
        if chosen != self.model:
            scorer.remark = "; ".join(filter(None, [f"tuned to {chosen.spec}", scorer.remark]))
        return scorer

    def scorer(self, graph: Graph, state: State) -> Scorer:
        chosen, learned = untuned(self, state)
        return chosen.scorer(graph, learned)

    def chosen(self, state: State) -> Model:
        model, learned = untuned(self, state)
        return self if model.chosen(learned) is model else model.chosen(learned)

    def bytes_to_fit(self, graph: Graph) -> int:
        return self.model.bytes_to_fit(graph)

    def choose(self, graph: Graph, seed: int, labels: Labels | None = None) -> Model:
        """The best of the model as given and of its variants. It wins their ties."""
        self.model.check(graph)
        variants = self._variants(graph, seed)
        if len(variants) == 1:
            return self.model
        trial = self._validation(graph, seed, labels)
        top, metric = settle(trial, self.top, self.metric)
        contest = Contest([trial], run_models([trial], variants, top, seed), top, metric)
        values = {name: contest.interval(name).value for name in variants if name in contest.marks}
        if not values:
            raise LinkcastError(f"Every trial of {self.model.name} {contest.failures[self.model.spec]}")
        best = max(values, key=values.__getitem__)
        before = f", from {values[self.model.spec]:.4f}" if self.model.spec in values.keys() - {best} else ""
        progress.note(
            f"Of {len(values)} settings, {best} validated best within {graph.link_count:,} links: "
            f"{metric} {values[best]:.4f}{before}."
        )
        return variants[best]

    def _variants(self, graph: Graph, seed: int) -> dict[str, Model]:
        from sklearn.model_selection import ParameterGrid, ParameterSampler

        space = choices(self.model, graph)
        count = min(self.trials, len(ParameterGrid(space)))
        drawn = (
            replace(self.model, **it) for it in ParameterSampler(space, count, random_state=seed % 2**32)
        )
        return dict(list({it.spec: it for it in (self.model, *drawn)}.items())[: self.trials])

    def _validation(self, graph: Graph, seed: int, labels: Labels | None) -> Trial:
        if labels is not None:
            return Trial("two-hop", graph, labels.validation, None, labels.validation, labels.training)
        try:
            return self.protocol.trial(graph, np.random.default_rng([seed, 5]))
        except LinkcastError as error:
            raise LinkcastError(f"--tune cannot hold out links to validate on. {error}") from None


def untuned(model: Model, state: State) -> tuple[Model, State]:
    """The model that a search chose, and what it learned. Any other model is returned as it is."""
    if not isinstance(model, Tuned):
        return model, state
    return state[_CHOSEN], {key: value for key, value in state.items() if key != _CHOSEN}
