"""The back-test: hide links, fit again, and count how often the list that `predict` gives is right."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Floats, Ids, run_starts
from linkcast.errors import counted
from linkcast.evaluation.backtest_result import SUREST, TOP, Backtest
from linkcast.evaluation.baselines import baselines
from linkcast.evaluation.holdout import HIDDEN_SHARE, Holdout
from linkcast.evaluation.missingness import comes_in_groups, plausible_missing
from linkcast.evaluation.tuning import untuned
from linkcast.graph import Graph, Pairs, Scored, Split
from linkcast.graph.sampling import random_targets
from linkcast.memory import require_memory
from linkcast.models import Model, Scorer, State
from linkcast.ranking.blocks import score_loose, score_pairs, top_targets
from linkcast.ranking.calibration import Calibration, chance_of_missing
from linkcast.ranking.link_scores import link_scores

_FEWEST_HIDDEN = 10
_FEWEST_SOURCES, _MOST_SOURCES = 1000, 6000
_ENOUGH_HIDDEN = 50_000
_RANDOM_TARGETS = 5
_LOWEST_LISTED = 0.1
_RELIABILITY_BINS = 8
_BYTES_PER_COPIED_LINK = 24
_BYTES_PER_COPIED_ROW = 12
_IN_GROUPS = (
    "the links seem to come a group at a time, as co-authors' do, since almost no group lacks just a link or "
    "two. Hiding single links would then flatter any model. Give dates with --time"
)


class Tested(NamedTuple):
    """What the back-test gave."""

    backtest: Backtest | None = None
    calibration: Calibration | None = None
    withheld: str = "the graph has too few links to hide some and tell how often such a list is right"
    """Why either is None, if one is."""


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


def run_backtest(graph: Graph, model: Model, state: State, holdout: Holdout, seed: int) -> Tested:
    """The back-test, and the calibration of the fit whose state is `state`."""
    graph, reduction = graph.reading.unreduced or (graph, None)
    require_room_to_backtest(graph, model)
    if burst := holdout.burst(graph):
        return Tested(withheld=burst)
    rng, at_random = np.random.default_rng([seed, 1]), holdout.period(graph) is None
    whole = holdout.split(graph, rng)
    # `predict` knows nothing of nodes that are yet to appear, so their links neither count nor calibrate.
    split = whole.without_newcomers()
    newcomers = len(whole.hidden_keys) - len(split.hidden_keys)
    too_few = Tested() if at_random else Tested(withheld=_too_few_new_links(split, newcomers))
    if reduction and len(split.hidden_keys):
        if not (reduced := reduction.apply(split.observed)).link_count:
            return too_few
        split = replace(split, observed=reduced).without_newcomers()
    if len(split.hidden_keys) < _FEWEST_HIDDEN:
        return too_few
    observed, sources = split.observed, _tested_sources(split, rng)
    due = np.bincount(split.hidden.ends[0], minlength=graph.size)[sources]
    if not due.any():
        return too_few

    scorer = model.fit(observed, seed)
    if model.chosen(scorer.state).name != model.name:
        return Tested(withheld=f"without the hidden links, {model.name} has too few to learn from")
    listed = _as_links(scorer, model, top_targets(scorer, sources, TOP, "Back-testing"))
    calibration, sample = _calibrate(scorer, model, split, listed, rng)
    final, (chosen, learned) = calibration, untuned(model, state)
    if calibration is not None and learned and chosen.transfers:
        # A learner's scale follows the graph that it learned from, and that of the back-test was thinner.
        ours, theirs = scorer, chosen.scorer_beside(scorer, learned)
        final = calibration.rescaled(score_pairs(ours, sample), score_pairs(theirs, sample))
        del ours, theirs
    del scorer  # the baselines need the room
    lists = {it.spec: top_targets(it.fit(observed), sources, TOP) for it in baselines(observed)}
    findable = int(np.minimum(due, TOP).sum())
    by_score = (split.hides(it.pairs)[np.argsort(-it.scores, kind="stable")] for it in lists.values())
    if at_random and any(comes_in_groups(right, findable, holdout.missing) for right in by_score):
        return Tested(withheld=_IN_GROUPS)
    best_first = _best_first(split.observed, listed)
    is_right = split.hides(listed.pairs)
    missing = plausible_missing(is_right[best_first], holdout.missing) if at_random else holdout.missing
    # Where the assumed share is ruled out, the surest hidden links are unlike any that are really missing.
    surest = best_first[: SUREST if missing == holdout.missing else 0]

    hits = _hits(split, listed.pairs)
    margin = _margin(hits)
    rivals = {name: _hits(split, it.pairs) for name, it in lists.items()}
    rival = max(rivals, key=lambda name: rivals[name].sum())
    lead = hits - rivals[rival]
    hidden, outcome, chance_of = holdout.describe(graph, len(split.hidden_keys), missing)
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
        rival_hits=float(rivals[rival].mean()),
        chance_hits=float(np.mean(due * np.minimum(TOP / np.maximum(observed.option_counts(sources), 1), 1))),
        promised=promised,
        observed=right,
        outcome=outcome,
        suggestions=len(listed.scores),
        surest=len(surest),
        surest_hits=int(is_right[surest].sum()),
        sampled=len(sources) < len(observed.sources),
        repeats=split.repeats,
        newcomers=newcomers,
        rival_is_close=bool(lead.any() and abs(lead.mean()) <= _margin(lead)),
    )
    if calibration is not None and final is not None and at_random:
        final = final.allowing_for(missing, HIDDEN_SHARE)
        chances = calibration.allowing_for(missing, HIDDEN_SHARE)(listed.scores)
        surest_rate = np.array([backtest.surest_hits / max(len(surest), 1)])
        backtest = replace(
            backtest,
            expected_hits=float(chances.sum() / len(sources)),
            expected_surest_hits=len(surest) * chance_of_missing(surest_rate, missing, HIDDEN_SHARE).item(),
        )
    return Tested(backtest, final, "too few links could be hidden to tell")


def _too_few_new_links(split: Split, newcomers: int) -> str:
    return (
        f"the latest period has only {counted(len(split.hidden_keys), 'new link')} between nodes that were "
        f"known before it, beside {counted(split.repeats, 'repeat')} and {counted(newcomers, 'link')} of "
        "newcomers. --time none hides links at random instead"
    )


def _tested_sources(split: Split, rng: np.random.Generator) -> Ids:
    """A random sample. Where each has many hidden links, fewer tell as much, and each costs more."""
    sources = split.observed.sources
    enough = _ENOUGH_HIDDEN * len(sources) // len(split.hidden)
    return np.sort(rng.permutation(sources)[: np.clip(enough, _FEWEST_SOURCES, _MOST_SOURCES)])


def _as_links(scorer: Scorer, model: Model, scored: Scored) -> Scored:
    """The pairs with the scores that their probabilities follow."""
    score = partial(score_loose, scorer)
    return Scored(
        scored.pairs, link_scores(scorer.graph, model.symmetric, score, scored.pairs.ends, scored.scores)
    )


def _hits(split: Split, listed: Pairs) -> Floats:
    return listed.where(split.hides(listed)).sizes.astype(float)


def _margin(values: Floats) -> float:
    """Half the width of their mean's 95% interval."""
    return float(1.96 * values.std() / np.sqrt(max(len(values) - 1, 1)))


def _best_first(graph: Graph, listed: Scored) -> Array:
    """The suggestions' places, from the highest score down. An undirected link comes once."""
    keys = graph.keys_of(*listed.pairs.ends)
    by_link = np.lexsort((-listed.scores, keys))
    once = by_link[run_starts(keys[by_link])]
    return once[np.argsort(-listed.scores[once], kind="stable")]


def _calibrate(
    scorer: Scorer, model: Model, split: Split, listed: Scored, rng: np.random.Generator
) -> tuple[Calibration | None, Pairs]:
    """On the lists themselves and, for scores lower than lists hold, on all pairs of the same sources.

    Those are the hidden links and a weighted sample of the rest. At high scores such a sample would
    hold a handful of pairs that weigh thousands each, and only add noise. Also returns pairs from the
    whole range of scores.
    """
    graph, sources = split.observed, listed.pairs.sources
    if not len(listed.scores):
        return None, listed.pairs
    floor = np.quantile(listed.scores, _LOWEST_LISTED, method="lower")
    high = listed.where(listed.scores >= floor)
    links = Pairs.of_keys(split.hidden.keys[np.isin(split.hidden.ends[0], sources)])
    rest, weights = random_targets(graph, graph.targets, sources, _RANDOM_TARGETS, rng)
    hidden_scores, rest_scores = score_pairs(scorer, links), score_pairs(scorer, rest)
    low_links, low_rest = hidden_scores[hidden_scores < floor], (rest_scores < floor) & ~split.hides(rest)
    calibration = Calibration.fit(
        np.concatenate([high.scores, low_links, rest_scores[low_rest]]),
        np.concatenate(
            [split.hides(high.pairs), np.ones(len(low_links), bool), np.zeros(low_rest.sum(), bool)]
        ),
        np.concatenate([np.ones(len(high.scores) + len(low_links)), weights[low_rest]]),
        floor,
    )
    return calibration, Pairs.concat([listed.pairs, rest])


def _reliability(calibration: Calibration | None, split: Split, listed: Scored) -> list[tuple[float, ...]]:
    """The promised and the observed rate in bins that promise about equally many hits."""
    if calibration is None:
        return [(), ()]
    order = np.argsort(listed.scores, kind="stable")
    promised, right = calibration(listed.scores[order]), split.hides(listed.pairs)[order]
    share = np.cumsum(promised) / promised.sum()
    _, bins = np.unique((share * (_RELIABILITY_BINS - 1e-9)).astype(int), return_inverse=True)
    return [tuple((np.bincount(bins, it) / np.bincount(bins)).tolist()) for it in (promised, right)]
