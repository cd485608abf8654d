"""One scorer on one trial: its metrics under resampling, and its curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Array, Floats, Mask, Offsets, distinct
from linkcast.evaluation import metrics as formulas
from linkcast.evaluation.intervals import Bootstrap, Estimate
from linkcast.evaluation.lists import by_chance, depth_for, listing
from linkcast.evaluation.metrics import Metric
from linkcast.evaluation.ranks import Options, Pool, Ranks
from linkcast.evaluation.trial import Trial
from linkcast.graph import Pairs, Scored
from linkcast.models import Scorer
from linkcast.ranking.blocks import score_pairs

FALSE_POSITIVE_RATES = np.concatenate([[0], np.geomspace(1e-4, 0.02, 30), np.linspace(0.025, 1, 120)])
RECALLS = np.linspace(0.005, 1, 200)
DEGREE_BOUNDS = np.array([0, 1, 2, 4, 8, 16, 32, 64, 128])
"""The least degree of each group of hidden links, by the end that has fewer."""

_FEWEST_IN_GROUP = 5


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model said. The hidden links stand in the same order throughout."""

    scored: Options
    """The trial's test pairs."""
    listed: Options | None = None
    """Under `ranking`, the model's own lists."""
    places: Floats | None = None
    shipped: Mask | None = None


def ask(scorer: Scorer | None, trial: Trial, top: int) -> Answers:
    """The scorer's answers; without one, those of chance, for which all pairs tie."""
    pairs, is_link = trial.test.pairs, trial.test.is_link
    scores = np.zeros(len(pairs)) if scorer is None else score_pairs(scorer, pairs, "Scoring")
    scored = Options(trial.lists, scores, is_link, trial.keys)
    if trial.protocol != "ranking":
        return Answers(scored)
    links = Pairs.of_keys(pairs.keys[is_link])
    if scorer is None:
        return Answers(scored, by_chance(trial.observed, links))
    return Answers(scored, *listing(scorer, Scored(links, scores[is_link]), top))


def metrics_of(trial: Trial, top: int) -> list[Metric]:
    found = formulas.metrics(top, trial.one_list)
    if trial.protocol == "ranking":
        name = f"recall@{top}"
        meaning = f"{name} counted from the very lists that predict gives, which break ties by name."
        found.append(
            replace(next(it for it in found if it.name == name), name=f"predict_{name}", meaning=meaning)
        )
    return found


@dataclass(frozen=True, eq=False)
class Marks:
    estimates: Mapping[str, Estimate]
    curves: Mapping[str, Floats]
    """Values along FALSE_POSITIVE_RATES, RECALLS, k from 1, and DEGREE_BOUNDS; NaN where there is none."""

    @classmethod
    def over_repeats(cls, marks: Sequence["Marks"], learned: bool) -> "Marks":
        estimates = {}
        for name, first in marks[0].estimates.items():
            draws = np.vstack([it.estimates[name].draws for it in marks])
            estimates[name] = Estimate(draws, first.units, draws if learned else None)
        curves = {name: np.mean([it.curves[name] for it in marks], axis=0) for name in marks[0].curves}
        return cls(estimates, curves)

    def with_luck_of(self, others: Sequence["Marks"]) -> "Marks":
        """The same values, with intervals that allow for how fits with other seeds differ from them."""
        every = Marks.over_repeats([self, *others], learned=True).estimates
        return replace(
            self, estimates={name: replace(it, fits=every[name].fits) for name, it in self.estimates.items()}
        )


def mark(answers: Answers, trial: Trial, top: int, bootstrap: Bootstrap) -> Marks:
    scored, listed = answers.scored, answers.listed
    keys, lists = scored.keys[scored.is_link], scored.lists[scored.is_link]
    pool = Pool(scored, scored.keys if trial.one_list else scored.lists)
    list_pool = pool if listed is None else Pool(listed, listed.lists)
    wanted = {metric.name: metric for metric in metrics_of(trial, top)}
    if trial.one_list:
        ranks = pool.ranks()
        estimates = _pooled(pool, list(wanted.values()), bootstrap)
    else:
        ranks = among_scored = Ranks.of(scored)
        if listed is not None:
            ranks = Ranks.of(listed if answers.places is None else listed._replace(scores=answers.places))
        estimates = _pooled(pool, [wanted["auc"]], bootstrap) | _pooled(list_pool, [wanted["ap"]], bootstrap)
        at_both_ends = ranks.joined(keys) if trial.protocol == "hard" else ranks
        per_link, per_list = {}, {}
        for name, metric in wanted.items():
            if name == "source_auc":
                per_list[name] = metric.terms(among_scored)
            elif name.startswith("predict_") and answers.shipped is not None:
                per_list[name] = answers.shipped / ranks.links, 1 / ranks.links
            elif metric.per_list:
                per_list[name] = metric.terms(ranks)
            elif name not in estimates:
                per_link[name] = metric.terms(at_both_ends)
        estimates |= _averaged(per_link, keys, bootstrap) | _averaged(per_list, lists, bootstrap)

    found = formulas.auc(ranks) if trial.one_list else formulas.in_top(ranks, top)
    lists_tested = (1 / ranks.links).sum()
    curves = {
        "roc": _roc(pool.ranks()),
        "precision_recall": _precision_recall(list_pool.ranks()),
        "precision_at_k": np.array(
            [formulas.precision(ranks, k).sum() / lists_tested for k in cutoffs(trial, top)]
        ),
        "by_degree": _by_degree(trial, found),
    }
    return Marks({name: estimates[name] for name in wanted}, curves)


def cutoffs(trial: Trial, top: int) -> Offsets:
    """The k of the precision curve."""
    deepest = 2 * int(trial.statistics["tested"]) if trial.one_list else depth_for(top) * 4 // 5
    return distinct(np.geomspace(1, deepest, 40).round().astype(np.int64))


def _pooled(pool: Pool, wanted: Sequence[Metric], bootstrap: Bootstrap) -> dict[str, Estimate]:
    """Metrics of one list. Its non-links are resampled too: a few that score high can decide a metric."""
    sums = []
    for links, units in bootstrap.weights(pool.link_keys, pool.units):
        ranks = pool.ranks(links, units)
        sums.append([[(term * links).sum(axis=1) for term in metric.terms(ranks)] for metric in wanted])
    return _estimates([metric.name for metric in wanted], np.dstack(sums), len(distinct(pool.link_keys)))


def _averaged(
    terms: Mapping[str, tuple[Floats, Floats]], units: Array, bootstrap: Bootstrap
) -> dict[str, Estimate]:
    """Metrics that are a mean over independent units, each link belonging to one."""
    parts = np.array(list(terms.values()))
    sums = [np.einsum("mtl,dl->mtd", parts, weights) for (weights,) in bootstrap.weights(units)]
    return _estimates(list(terms), np.dstack(sums), len(distinct(units)))


def _estimates(names: Sequence[str], sums: Floats, units: int) -> dict[str, Estimate]:
    """From the numerator and the denominator of each metric in each draw."""
    values = sums[:, 0] / np.where(sums[:, 1] > 0, sums[:, 1], np.nan)
    return {name: Estimate(values[None, place], units) for place, name in enumerate(names)}


def _corners(ranks: Ranks) -> tuple[Floats, Floats]:
    """The non-links and the links passed, going down one list, at the start and the end of each tie."""
    first = np.flatnonzero(ranks.offered)[np.unique(ranks.links_above[ranks.offered], return_index=True)[1]]
    non_links = np.column_stack([ranks.above[first], (ranks.above + ranks.tied)[first]])
    links = np.column_stack([ranks.links_above[first], (ranks.links_above + ranks.links_tied)[first]])
    return np.append(0, non_links), np.append(0, links)


def _roc(ranks: Ranks) -> Floats:
    non_links, links = _corners(ranks)
    return np.interp(FALSE_POSITIVE_RATES, non_links / ranks.others[0], links / ranks.links[0])


def _precision_recall(ranks: Ranks) -> Floats:
    non_links, links = _corners(ranks)
    found = RECALLS * ranks.links[0] * (1 - 1e-9)  # just short of a corner, so that it is taken from before
    return found / (found + np.interp(found, links, non_links, right=np.nan))


def _by_degree(trial: Trial, found: Floats) -> Floats:
    source, target = trial.test.pairs.where(trial.test.is_link).ends
    degree = np.minimum(trial.observed.degree[source], trial.observed.degree[target])
    group = np.searchsorted(DEGREE_BOUNDS, degree, "right") - 1
    sizes = np.bincount(group, minlength=len(DEGREE_BOUNDS))
    return np.bincount(group, found, len(DEGREE_BOUNDS)) / np.where(sizes >= _FEWEST_IN_GROUP, sizes, np.nan)
