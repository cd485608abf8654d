"""The back-test: hide links, fit again, and count how often the list that `predict` gives is right."""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Floats, Ids
from linkcast.errors import counted
from linkcast.evaluation.holdout import Holdout
from linkcast.graph import Graph, Pairs, Scored, Split
from linkcast.graph.sampling import random_targets
from linkcast.models import Model, Scorer, model_class
from linkcast.ranking.blocks import score_pairs, top_targets
from linkcast.ranking.calibration import Calibration

TOP = 10
RIVALS = ("resource_allocation", "adamic_adar", "jaccard", "l3", "rooted_pagerank", "popularity")

_FEWEST_HIDDEN = 10
_MOST_SOURCES = 4000
_CALIBRATED_DEPTH = 30
_RANDOM_TARGETS = 10
_RELIABILITY_BINS = 8


@dataclass(frozen=True)
class Backtest:
    """How a model's top ten fared on hidden links. Hits are per list, averaged over the nodes tested."""

    hidden: str
    """What was hidden, in words."""
    chance_of: str
    """What a probability is the chance of, in words."""
    sources: int
    """How many nodes' lists were checked: all, or a random sample of a large graph's."""
    hits: float
    hits_low: float
    hits_high: float
    recall: float
    """The share of a node's hidden links that its list found, over the nodes that had any."""
    rival: str
    """The heuristic with the most hits on the same lists."""
    rival_hits: float
    chance_hits: float
    promised: tuple[float, ...]
    """The mean probability of the suggestions, in bins from least to most sure."""
    observed: tuple[float, ...]
    """The share that was right in each of those bins. The probabilities were fitted to these same links."""

    def __str__(self) -> str:
        return (
            f"Back-test on {self.hidden}: of {TOP} suggestions per node, {_figure(self.hits)} were right "
            f"(95% interval {_figure(self.hits_low)} to {_figure(self.hits_high)}, {counted(self.sources, 'node')}), "
            f"finding {self.recall:.0%} of a node's hidden links. The best heuristic, {self.rival}, got "
            f"{_figure(self.rival_hits)}; chance gets {_figure(self.chance_hits)}."
        )


def run_backtest(
    graph: Graph, model: Model, holdout: Holdout, seed: int
) -> tuple[Backtest | None, Calibration | None]:
    """The back-test and the calibration that it yields; None for either where too few links can be hidden."""
    rng = np.random.default_rng([seed, 1])
    # `predict` knows nothing of nodes that are yet to appear, so their links neither count nor calibrate.
    split = holdout.split(graph, rng).without_newcomers()
    if len(split.hidden_keys) < _FEWEST_HIDDEN:
        return None, None
    observed = split.observed
    sources = np.sort(rng.permutation(observed.sources)[:_MOST_SOURCES])
    due = np.bincount(split.hidden.ends[0], minlength=graph.size)[sources]
    if not due.any():
        return None, None

    scorer = model.fit(observed, seed)
    deep = top_targets(scorer, sources, _CALIBRATED_DEPTH, "Back-testing")
    listed = deep.where(deep.pairs.places < TOP)
    calibration = _calibrate(scorer, split, deep, rng)
    hits = _hits(split, listed.pairs)
    margin = 1.96 * hits.std() / np.sqrt(max(len(hits) - 1, 1))
    rivals = _rival_hits(split, sources)
    rival = max(rivals, key=rivals.__getitem__)
    options = np.maximum(observed.option_counts(sources), 1)
    backtest = Backtest(
        *holdout.describe(graph, len(split.hidden_keys)),
        sources=len(sources),
        hits=float(hits.mean()),
        hits_low=float(max(hits.mean() - margin, 0)),
        # With no hit at all the spread is zero, and the rule of three gives the upper end.
        hits_high=float(max(hits.mean() + margin, 3 / len(hits))),
        recall=float(np.mean(hits[due > 0] / due[due > 0])),
        rival=rival,
        rival_hits=rivals[rival],
        chance_hits=float(np.mean(due * np.minimum(TOP / options, 1))),
        **_reliability(calibration, split, listed),
    )
    return backtest, calibration


def _hits(split: Split, listed: Pairs) -> Floats:
    return listed.where(split.hides(listed)).sizes.astype(float)


def _rival_hits(split: Split, sources: Ids) -> dict[str, float]:
    rivals = [kind() for kind in map(model_class, RIVALS) if split.observed.kind in kind.kinds]
    return {
        rival.name: float(_hits(split, top_targets(rival.fit(split.observed), sources, TOP).pairs).mean())
        for rival in rivals
    }


def _calibrate(scorer: Scorer, split: Split, listed: Scored, rng: np.random.Generator) -> Calibration | None:
    """On every pair of the tested sources: the listed ones, the other hidden links, and a sample of the rest."""
    graph, sources = split.observed, listed.pairs.sources
    listed_keys = listed.pairs.keys
    missed = split.hidden.where(
        np.isin(split.hidden.ends[0], sources) & ~np.isin(split.hidden.keys, listed_keys)
    )
    missed = Pairs.of_keys(missed.keys)
    rest, weights = random_targets(graph, graph.targets, sources, _RANDOM_TARGETS, rng)
    unseen = ~split.hides(rest) & ~np.isin(rest.keys, listed_keys)
    rest, weights = rest.where(unseen), weights[unseen]
    return Calibration.fit(
        np.concatenate([listed.scores, score_pairs(scorer, missed), score_pairs(scorer, rest)]),
        np.concatenate([split.hides(listed.pairs), np.ones(len(missed), bool), np.zeros(len(rest), bool)]),
        np.concatenate([np.ones(len(listed.pairs) + len(missed)), weights]),
    )


def _reliability(
    calibration: Calibration | None, split: Split, listed: Scored
) -> dict[str, tuple[float, ...]]:
    if calibration is None or not len(listed.scores):
        return {"promised": (), "observed": ()}
    order = np.argsort(listed.scores, kind="stable")
    promised, right = calibration(listed.scores[order]), split.hides(listed.pairs)[order]
    # Each bin promises about as many hits as the next, so that each is as well measured.
    bins = np.unique(
        (np.cumsum(promised) / promised.sum() * (_RELIABILITY_BINS - 1e-9)).astype(int), return_inverse=True
    )[1]
    sizes = np.bincount(bins)
    return {
        "promised": tuple((np.bincount(bins, promised) / sizes).tolist()),
        "observed": tuple((np.bincount(bins, right) / sizes).tolist()),
    }


def _figure(value: float) -> str:
    return np.format_float_positional(value, precision=2, fractional=value >= 1, trim="-")
