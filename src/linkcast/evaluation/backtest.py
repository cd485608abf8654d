"""The back-test: hide links, fit again, and count how often the list that `predict` gives is right."""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Floats, Ids
from linkcast.errors import counted
from linkcast.evaluation.holdout import Holdout
from linkcast.evaluation.tuning import untuned
from linkcast.graph import Graph, Pairs, Scored, Split
from linkcast.graph.sampling import random_targets
from linkcast.memory import require_memory
from linkcast.models import Model, Scorer, State, model_class
from linkcast.ranking.blocks import score_loose, score_pairs, top_targets
from linkcast.ranking.calibration import Calibration

TOP = 10
RIVALS = ("resource_allocation", "adamic_adar", "jaccard", "l3", "rooted_pagerank", "popularity")

_FEWEST_HIDDEN = 10
_FEWEST_SOURCES, _MOST_SOURCES = 1000, 6000
_ENOUGH_HIDDEN = 50_000
_RANDOM_TARGETS = 5
_LOWEST_LISTED = 0.1
_RELIABILITY_BINS = 8
_BYTES_PER_COPIED_LINK = 24
_BYTES_PER_COPIED_ROW = 12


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
    """The suggestions' fitted chance of being a hidden link, in bins from least to most sure."""
    observed: tuple[float, ...]
    """The share that was one, in each of those bins. The chances were fitted to these same links."""

    def __str__(self) -> str:
        return (
            f"Back-test on {self.hidden}: of {TOP} suggestions per node, {_figure(self.hits)} were right "
            f"(95% interval {_figure(self.hits_low)} to {_figure(self.hits_high)}, over "
            f"{counted(self.sources, 'node')}), finding {self.recall:.0%} of a node's hidden links. "
            f"The best heuristic, {self.rival}, got {_figure(self.rival_hits)}; "
            f"chance gets {_figure(self.chance_hits)}."
        )


def require_room_to_backtest(graph: Graph, model: Model) -> None:
    """Refuse, unless a second copy of the graph and a fit to it can be held."""
    columns = sum(column.nbytes for column in (graph.rows.weight, graph.rows.time) if column is not None)
    copy = _BYTES_PER_COPIED_LINK * graph.link_count + _BYTES_PER_COPIED_ROW * len(graph.rows) + columns
    fit = model.bytes_to_fit(graph)
    lighter = "Use a heuristic, such as --model resource_allocation. " if fit else ""
    require_memory(
        copy + fit,
        f"Back-testing {model.spec} on {graph.link_count:,} links",
        f"{lighter}In Python, predict(details=False) gives the list without a back-test.",
    )


def run_backtest(
    graph: Graph, model: Model, state: State, holdout: Holdout, seed: int
) -> tuple[Backtest | None, Calibration | None]:
    """The back-test, and the calibration of the fit whose state is `state`.

    Either is None where too few links can be hidden.
    """
    require_room_to_backtest(graph, model)
    rng = np.random.default_rng([seed, 1])
    # `predict` knows nothing of nodes that are yet to appear, so their links neither count nor calibrate.
    split = holdout.split(graph, rng).without_newcomers()
    if len(split.hidden_keys) < _FEWEST_HIDDEN:
        return None, None
    observed = split.observed
    sources = _tested_sources(split, rng)
    due = np.bincount(split.hidden.ends[0], minlength=graph.size)[sources]
    if not due.any():
        return None, None

    scorer = model.fit(observed, seed)
    listed = top_targets(scorer, sources, TOP, "Back-testing")
    calibration, sample = _calibrate(scorer, split, listed, rng)
    final, (chosen, learned) = calibration, untuned(model, state)
    if calibration is not None and learned and chosen.transfers:
        # A learner's scale follows the graph that it learned from, and that of the back-test was thinner.
        final_scores = score_loose(chosen.scorer_beside(scorer, learned), *sample.pairs.ends)
        final = calibration.rescaled(sample.scores, final_scores)
    del scorer  # the rivals need the room
    hits = _hits(split, listed.pairs)
    margin = 1.96 * hits.std() / np.sqrt(max(len(hits) - 1, 1))
    rivals = _rival_hits(split, sources)
    rival = max(rivals, key=rivals.__getitem__)
    options = np.maximum(observed.option_counts(sources), 1)
    hidden, chance_of = holdout.describe(graph, len(split.hidden_keys))
    promised, right = _reliability(calibration, split, listed)
    backtest = Backtest(
        hidden=hidden,
        chance_of=chance_of,
        sources=len(sources),
        hits=float(hits.mean()),
        hits_low=float(max(hits.mean() - margin, 0)),
        # With no hit at all the spread is zero, and the rule of three gives the upper end.
        hits_high=float(max(hits.mean() + margin, 3 / len(hits))),
        recall=float(np.mean(hits[due > 0] / due[due > 0])),
        rival=rival,
        rival_hits=rivals[rival],
        chance_hits=float(np.mean(due * np.minimum(TOP / options, 1))),
        promised=promised,
        observed=right,
    )
    if final is not None and holdout.cut(graph) is None:
        final = final.allowing_for(holdout.missing)
    return backtest, final


def _tested_sources(split: Split, rng: np.random.Generator) -> Ids:
    """A random sample. Where each has many hidden links, fewer tell as much, and each costs more."""
    sources = split.observed.sources
    enough = _ENOUGH_HIDDEN * len(sources) // len(split.hidden)
    return np.sort(rng.permutation(sources)[: np.clip(enough, _FEWEST_SOURCES, _MOST_SOURCES)])


def _hits(split: Split, listed: Pairs) -> Floats:
    return listed.where(split.hides(listed)).sizes.astype(float)


def _rival_hits(split: Split, sources: Ids) -> dict[str, float]:
    rivals = [kind() for kind in map(model_class, RIVALS) if split.observed.kind in kind.kinds]
    return {
        rival.name: float(_hits(split, top_targets(rival.fit(split.observed), sources, TOP).pairs).mean())
        for rival in rivals
    }


def _calibrate(
    scorer: Scorer, split: Split, listed: Scored, rng: np.random.Generator
) -> tuple[Calibration | None, Scored]:
    """On the lists themselves and, for scores lower than lists hold, on all pairs of the same sources.

    Those are the hidden links and a weighted sample of the rest. At high scores such a sample would
    hold a handful of pairs that weigh thousands each, and only add noise. Also returns pairs from the
    whole range of scores.
    """
    graph, sources = split.observed, listed.pairs.sources
    if not len(listed.scores):
        return None, listed
    floor = np.quantile(listed.scores, _LOWEST_LISTED, method="lower")
    high = listed.where(listed.scores >= floor)
    links = Pairs.of_keys(split.hidden.keys[np.isin(split.hidden.ends[0], sources)])
    rest, weights = random_targets(graph, graph.targets, sources, _RANDOM_TARGETS, rng)
    link_scores, rest_scores = score_pairs(scorer, links), score_pairs(scorer, rest)
    low_links, low_rest = link_scores[link_scores < floor], (rest_scores < floor) & ~split.hides(rest)
    calibration = Calibration.fit(
        np.concatenate([high.scores, low_links, rest_scores[low_rest]]),
        np.concatenate(
            [split.hides(high.pairs), np.ones(len(low_links), bool), np.zeros(low_rest.sum(), bool)]
        ),
        np.concatenate([np.ones(len(high.scores) + len(low_links)), weights[low_rest]]),
        floor,
    )
    return calibration, Scored.concat([listed, Scored(rest, rest_scores)])


def _reliability(calibration: Calibration | None, split: Split, listed: Scored) -> list[tuple[float, ...]]:
    """The promised and the observed rate in bins that promise about equally many hits."""
    if calibration is None:
        return [(), ()]
    order = np.argsort(listed.scores, kind="stable")
    promised, right = calibration(listed.scores[order]), split.hides(listed.pairs)[order]
    share = np.cumsum(promised) / promised.sum()
    _, bins = np.unique((share * (_RELIABILITY_BINS - 1e-9)).astype(int), return_inverse=True)
    return [tuple((np.bincount(bins, it) / np.bincount(bins)).tolist()) for it in (promised, right)]


def _figure(value: float) -> str:
    return np.format_float_positional(value, precision=2, fractional=value >= 1, trim="-")
