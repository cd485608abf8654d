"""Several models on the same trials: their results, the table and the verdict."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module

import numpy as np
import polars as pl

from linkcast import progress
from linkcast.arrays import Floats
from linkcast.errors import LinkcastError, did_you_mean
from linkcast.evaluation.intervals import Bootstrap, Estimate, Interval
from linkcast.evaluation.judging import Marks, ask, mark, metrics_of
from linkcast.evaluation.metrics import Metric
from linkcast.evaluation.trial import Trial
from linkcast.kernels.stopwatch import working_seconds
from linkcast.models import Model
from linkcast.models.base import SECONDS_TO_BEST

CHANCE, POPULARITY = "chance", "popularity"
SAME_PERIOD = "trained on same-period labels"

_FEWEST_UNITS = 10
_SEEDS = 3
_CLOSE_CALL = 4
"""A gap of under so many margins of error may be the luck of training."""
_LIBRARIES = ("scipy.optimize", "scipy.sparse.csgraph")


@dataclass(frozen=True, eq=False)
class Result:
    """One model's results. Without `marks` it failed, and `note` says how."""

    marks: Marks | None = None
    seconds: float | None = None
    """To fit and to answer, per repeat."""
    history: Mapping[str, Floats] = field(default_factory=dict)
    """The first repeat's training curves."""
    note: str = ""
    seconds_to_best: float | None = None
    """Of `seconds`, those until the best validation score, where the model tells."""
    learned: bool = False
    """Whether the model was trained, and so may have been lucky with its seed."""


@dataclass(frozen=True, eq=False, repr=False)
class Contest:
    trials: Sequence[Trial]
    results: Mapping[str, Result]
    top: int
    metric: str
    """The one that the verdict goes by."""

    @property
    def metrics(self) -> list[Metric]:
        return metrics_of(self.trials[0], self.top)

    @property
    def statistics(self) -> dict[str, float]:
        """The first split in figures: nodes, links, hidden, repeats, newcomers, sources and so on."""
        return dict(self.trials[0].statistics)

    @property
    def notes(self) -> list[str]:
        """What was hidden, ranked against and left out."""
        repeats = len(self.trials)
        more = f"That is the first of {repeats} repeats, whose means are shown."
        return [*self.trials[0].notes, *([more] if repeats > 1 else [])]

    @cached_property
    def marks(self) -> dict[str, Marks]:
        """The models that finished, best first."""
        done = {name: result.marks for name, result in self.results.items() if result.marks is not None}
        return dict(
            sorted(
                done.items(), key=lambda it: (-round(it[1].estimates[self.metric].value, 12), it[0] != CHANCE)
            )
        )

    @property
    def failures(self) -> dict[str, str]:
        return {name: result.note for name, result in self.results.items() if result.marks is None}

    def interval(self, model: str, metric: str | None = None) -> Interval:
        """A model's value and its 95% interval."""
        return self._estimate(model, metric).interval()

    def difference(self, model: str, other: str, metric: str | None = None) -> Interval:
        """How far `model` is ahead of `other`, with a 95% interval that is paired over the same links."""
        return self._estimate(model, metric).minus(self._estimate(other, metric))

    def _estimate(self, model: str, metric: str | None) -> Estimate:
        if model not in self.marks:
            raise LinkcastError(f"No model {model!r} has a result.{did_you_mean(model, self.marks)}")
        estimates, metric = self.marks[model].estimates, metric or self.metric
        if metric not in estimates:
            raise LinkcastError(f"There is no metric {metric!r}. Choose from {', '.join(estimates)}.")
        return estimates[metric]

    def shown(self, value: float, metric: str | None = None) -> str:
        """With three decimals, or more where even the best model's value is small."""
        best = max(marks.estimates[metric or self.metric].value for marks in self.marks.values())
        return f"{value:z.{3 + (0 < best < 0.1) + (0 < best < 0.001)}f}"

    @property
    def leaders(self) -> list[str]:
        """The best model, then those that it is not clearly ahead of."""
        best, *rest = self.marks
        if self._too_small:
            return [best, *rest]
        return [best, *(name for name in rest if not self.difference(best, name).low > 1e-12)]

    @property
    def winner(self) -> str | None:
        """The model that is clearly ahead of every other, if one is."""
        leaders = self.leaders
        return leaders[0] if len(leaders) == 1 and leaders[0] != CHANCE else None

    @property
    def _too_small(self) -> bool:
        return self.marks[CHANCE].estimates[self.metric].units < _FEWEST_UNITS

    @property
    def headline(self) -> str:
        if self._too_small:
            return "No clear winner: too few links were tested to tell."
        if CHANCE in self.leaders:
            return "No clear winner: no model is clearly better than chance."
        if self.winner is None:
            return f"No clear winner: {listed(self.leaders)} are too close to tell apart."
        return f"{self.winner} is clearly the best on {self.metric}."

    @property
    def grounds(self) -> str:
        """The figures behind the headline."""
        # The runner-up may be clearly behind while a noisier model is not: that one is then the rival.
        order = dict.fromkeys([*self.leaders, *self.marks])
        best, second = [*(name for name in order if name != CHANCE), CHANCE, CHANCE][:2]
        gap, low, high = map(self.shown, self.difference(best, second))
        value = {name: self.shown(self.interval(name).value) for name in self.marks}
        floors = [
            f"{name} {value[name]}"
            for name in (POPULARITY, CHANCE)
            if name in value and name not in (best, second)
        ]
        return (
            f"On {self.metric}, {best} scores {value[best]} and {second} {value[second]}: a gap of "
            f"{gap}, with a 95% interval from {low} to {high}."
            + (f" For scale: {listed(floors)}." if floors else "")
            + (f" {best} was {SAME_PERIOD}." if SAME_PERIOD in self.results[best].note else "")
        )

    @property
    def verdict(self) -> str:
        return f"{self.headline} {self.grounds}"

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row per model, best first. `gap` is how far it is behind the best in the verdict's metric."""
        best = next(iter(self.marks))
        names = [metric.name for metric in self.metrics]
        rows = []
        for model in [*self.marks, *self.failures]:
            cells: list[float | None] = [None] * (3 * len(names) + 3)
            if model in self.marks:
                intervals = [*(self.interval(model, name) for name in names), self.difference(best, model)]
                cells = [cell for interval in intervals for cell in interval]
            rows.append([model, *cells, self.results[model].seconds, self.results[model].note or None])
        numbers = [*(name + end for name in [*names, "gap"] for end in ("", "_low", "_high")), "seconds"]
        schema = {"model": pl.String, **dict.fromkeys(numbers, pl.Float64), "note": pl.String}
        table = pl.DataFrame(rows, schema, orient="row").fill_nan(None)
        for name in self.timings[1:]:
            times = [getattr(self.results[model], name) for model in table["model"]]
            table.insert_column(table.width - 1, pl.Series(name, times, pl.Float64))
        return table

    @property
    def timings(self) -> list[str]:
        """The fields of `Result` that hold times, as far as any model has them."""
        told = any(result.seconds_to_best is not None for result in self.results.values())
        return ["seconds", *(["seconds_to_best"] if told else [])]


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def settle(trial: Trial, top: int | None, metric: str | None) -> tuple[int, str]:
    """The length of the lists and the verdict's metric: as given, or the protocol's own."""
    if top is None:
        top = 20 if trial.protocol == "two-hop" else 10
    if top < 1:
        raise LinkcastError(f"--top must be at least 1, not {top}.")
    usual = {"ranking": f"recall@{top}", "sampled": "auc", "hard": "mrr", "two-hop": f"precision@{top}"}
    metric, known = metric or usual[trial.protocol], [it.name for it in metrics_of(trial, top)]
    if metric not in known:
        raise LinkcastError(
            f"There is no metric {metric!r} here.{did_you_mean(metric, known)} "
            f"Choose from {', '.join(known)}; --top sets another k."
        )
    return top, metric


def run_models(
    trials: Sequence[Trial], models: Mapping[str, Model], top: int, seed: int
) -> dict[str, Result]:
    """Each model's result, and that of chance. A model that fails takes no other down."""
    bootstrap = Bootstrap(int(trials[0].test.is_link.sum()), seed)
    entrants: dict[str, Model | None] = {**models, CHANCE: None}
    runs: dict[str, list[Result]] = {name: [] for name in entrants}
    failed: dict[str, Result] = {}
    for repeat, trial in enumerate(trials):
        trial = _prepared(trial)
        for name, model in entrants.items():
            if name in failed:
                continue
            try:
                with progress.task(name if len(trials) == 1 else f"{name}, repeat {repeat + 1}", 1):
                    runs[name].append(_run(model, trial, top, seed + repeat, bootstrap))
            except Exception as error:
                if model is None:
                    raise
                cause = str(error) if isinstance(error, LinkcastError) else f"{type(error).__name__}: {error}"
                failed[name] = Result(note=f"failed: {cause}")
                progress.warn(f"{name} failed, and the others go on: {cause}")
    return {name: failed.get(name) or _over_repeats(results) for name, results in runs.items()}


def with_close_calls_repeated(contest: Contest, models: Mapping[str, Model], seed: int) -> dict[str, Result]:
    """The results, after learners in a close call were trained with more seeds on the same split.

    One fit cannot show how far a learner's result depends on its seed, and on its own would often name a
    false winner. Gaps that are not clear, or far too wide for luck, need no more fits. Nor does a lead over
    chance, which no seed can give to a model that learns nothing. The further fits only widen intervals:
    a model's value stays that of `seed`, as in `predict`, whatever its rivals are.
    """
    trial, repeated = _prepared(contest.trials[0]), set[str]()
    bootstrap = Bootstrap(int(trial.test.is_link.sum()), seed)
    while len(contest.trials) == 1 and (names := _in_close_calls(contest) - repeated):
        results = dict(contest.results)
        for name in sorted(names):
            others = []
            for more in range(1, _SEEDS):
                with progress.task(f"{name}, seed {more + 1} of {_SEEDS}", 1):
                    others.append(_run(models[name], trial, contest.top, seed + more, bootstrap).marks)
            marks = contest.marks[name].with_luck_of([it for it in others if it is not None])
            results[name] = replace(results[name], marks=marks)
        contest, repeated = replace(contest, results=results), repeated | names
    return dict(contest.results)


def _in_close_calls(contest: Contest) -> set[str]:
    best, *rest = contest.marks
    leaders, close = contest.leaders, set()
    for name in rest:
        gap = contest.difference(best, name)
        if name not in (*leaders, CHANCE) and gap.value < _CLOSE_CALL * (gap.value - gap.low):
            close |= {best, name}
    return {name for name in close if contest.results[name].learned}


def _prepared(trial: Trial) -> Trial:
    """With lists that no model is timed for building, and that are freed when the repeat is over."""
    observed = replace(trial.observed)
    _ = observed.successors, observed.predecessors, observed.targets, observed.sources
    return replace(trial, observed=observed)


def _load_libraries(model: Model) -> None:
    """Or the first model to need one would be timed for its import. A class names its own in `libraries`."""
    for library in (*_LIBRARIES, *getattr(model, "libraries", ())):
        with suppress(ImportError):  # the model says what to install
            import_module(library)


def _run(model: Model | None, trial: Trial, top: int, seed: int, bootstrap: Bootstrap) -> Result:
    if model is None:
        return Result(mark(ask(None, trial, top), trial, top, bootstrap))
    labels = trial.labels if model.takes_labels else None
    _load_libraries(model)
    start = working_seconds()
    scorer = model.fit(trial.observed, seed) if labels is None else model.fit(trial.observed, seed, labels)
    answers = ask(scorer, trial, top)
    seconds = working_seconds() - start
    note = "; ".join(filter(None, [SAME_PERIOD if labels else "", scorer.remark]))
    to_best = float(scorer.state[SECONDS_TO_BEST]) if SECONDS_TO_BEST in scorer.state else None
    return Result(
        mark(answers, trial, top, bootstrap), seconds, scorer.history, note, to_best, bool(scorer.state)
    )


def _over_repeats(results: Sequence[Result]) -> Result:
    def mean(times: list[float | None]) -> float | None:
        return None if None in times else float(np.mean(np.array(times)))

    seconds, to_best = mean([it.seconds for it in results]), mean([it.seconds_to_best for it in results])
    marks = Marks.over_repeats([it.marks for it in results if it.marks is not None], results[0].learned)
    return replace(results[0], marks=marks, seconds=seconds, seconds_to_best=to_best)
