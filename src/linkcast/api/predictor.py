"""A fitted model that speaks in the user's own names."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from datetime import timedelta
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from linkcast import progress
from linkcast.api.explanation import Explanation
from linkcast.api.names import find_ends, find_pair, find_sources
from linkcast.api.shards import Work, identity_of, write_shards
from linkcast.api.text_files import PAGE_SUFFIXES, Where, write_text
from linkcast.arrays import Floats, Ids
from linkcast.errors import LinkcastError, counted, require_whole
from linkcast.evaluation.backtest import Tested, run_backtest
from linkcast.evaluation.backtest_result import Backtest
from linkcast.evaluation.holdout import Holdout
from linkcast.graph import Scored
from linkcast.graph.split import times_of
from linkcast.io import read, read_pairs
from linkcast.kernels.pool import map_blocks
from linkcast.models import Model, Scorer, resolve
from linkcast.option_names import for_caller
from linkcast.ranking.blocks import map_top, require_room, score_loose, top_overall
from linkcast.ranking.calibration import Calibration
from linkcast.ranking.link_scores import link_scores
from linkcast.ranking.reasons import reasons

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SOURCES_PER_SHARD = 4096
_PAIRS_PER_SHARD = 250_000
_MOST_LINKS_FOR_TWO_SCORERS = 20_000_000
_ROWS_SCORED_TOGETHER = 2_000_000
_BYTES_PER_ROW = 64
_BYTES_PER_DETAILED_ROW = 140
# Threads that ask at once share one back-test. A lock of its own would keep a predictor from being pickled.
_BACKTESTING = threading.RLock()


def fit(
    graph: Any,
    model: Model | str = "auto",
    *,
    seed: int = 0,
    missing: float = 0.1,
    horizon: str | float | timedelta | None = None,
) -> "Predictor":
    """Train `model` on a graph, or on anything that `read` takes.

    `missing` (without dates) and `horizon` (with dates, such as '90 days') say what a probability is
    the chance of. They change no score.
    """
    require_whole("seed", seed, 0)
    if isinstance(horizon, timedelta):
        days, seconds = horizon / timedelta(1), horizon.total_seconds()
        horizon = f"{days:.0f} day{'s' * (days != 1)}" if days.is_integer() else f"{seconds:f} seconds"
    graph, model, holdout = read(graph), resolve(model), Holdout(missing, horizon)
    period = holdout.period(graph)  # refuses an impossible horizon before the training, not after
    if period is not None and missing != Holdout.missing:
        progress.warn("The graph has dates, so probabilities follow --horizon, and --missing is not used.")
    if period is not None and (strays := int((times_of(graph) > period.last).sum())) and graph.clock:
        progress.warn(
            f"The back-test leaves out {counted(strays, 'row')} dated far beyond the rest, up to "
            f"{graph.clock.show(times_of(graph).max())}. Check for a mistyped year."
        )
    scorer = model.fit(graph, seed)
    chosen = model.chosen(scorer.state)
    if scorer.remark:
        (progress.note if chosen is model else progress.warn)(scorer.remark)
    return Predictor(chosen, scorer if chosen is model else chosen.fit(graph, seed), seed, holdout)


class Predictor:
    """What `fit` and `load` return. The back-test and the calibration are computed on first use."""

    def __init__(
        self, model: Model, scorer: Scorer, seed: int, holdout: Holdout, tested: Tested | None = None
    ) -> None:
        self.model = model
        self.scorer = scorer
        self.graph, self.state = scorer.graph, scorer.state
        self.seed = seed
        self.holdout = holdout
        self._tested = tested

    def __repr__(self) -> str:
        return f"<Predictor: {self.model.spec} on {self.graph!r}>"

    @cached_property
    def scorer(self) -> Scorer:
        """The fit at work. It is built here only after the back-test of a huge graph took its room."""
        return self.model.scorer(self.graph, self.state)

    @property
    def backtest(self) -> Backtest | None:
        """How often such a list was right on hidden links. If that cannot be told, see `withheld`."""
        return self._test().backtest

    @property
    def withheld(self) -> str | None:
        """Why there is no back-test or no probability, if either is lacking."""
        tested = self._test()
        return (
            for_caller(f"{tested.withheld}.")
            if tested.backtest is None or tested.calibration is None
            else None
        )

    @property
    def calibration(self) -> Calibration | None:
        return self._test().calibration

    def predict(
        self,
        top: int = 10,
        *,
        sources: Iterable[Any] | None = None,
        overall: int | None = None,
        details: bool = True,
    ) -> pl.DataFrame:
        """The `top` likeliest new links of every node, or of `sources`; or the `overall` likeliest.

        The columns are source, target, rank, score and, with `details`, probability and reason.
        """
        asked = self._asked(sources, top, overall)
        if overall is None:
            per_row = _BYTES_PER_DETAILED_ROW if details else _BYTES_PER_ROW
            way_out = "Lower top, name fewer sources, or use predict_blocks or predict_shards."
            require_room(self.scorer, asked, top, per_row, way_out)
        return pl.concat(self._suggestions(asked, top, overall, details, "Ranking"))

    def predict_blocks(
        self,
        top: int = 10,
        *,
        sources: Iterable[Any] | None = None,
        overall: int | None = None,
        details: bool = True,
    ) -> Iterator[pl.DataFrame]:
        """As `predict`, a block of sources at a time, so that a large result need not fit in memory."""
        return self._suggestions(self._asked(sources, top, overall), top, overall, details, "Ranking")

    def predict_shards(
        self,
        folder: Where,
        top: int = 10,
        *,
        sources: Iterable[Any] | None = None,
        details: bool = True,
        cluster: Any = None,
    ) -> pl.LazyFrame:
        """As `predict`, into a folder of Parquet files; a second run writes only those that are missing.

        `cluster` is a Dask scheduler's address, or a `distributed.Client`, whose workers see the folder.
        """
        asked = self._asked(sources, top, None)
        calibration = self.calibration if details else None
        work = Work(
            lambda block: self._suggestions(asked[block], top, None, details),
            len(asked),
            _SOURCES_PER_SHARD,
            "Ranking",
            identity_of(self.model, self.graph, self.state, calibration, ("predict", asked, top, details)),
        )
        return write_shards(work, folder, cluster)

    def score(self, pairs: Any) -> Floats:
        """A raw score per pair, in order. A name that the graph lacks is scored as a node without links."""
        return self._score(*find_ends(self.graph, *read_pairs(pairs, self.graph)), "Scoring")

    def score_table(self, pairs: Any) -> pl.DataFrame:
        """As `score`, as a table of source, target, score and probability."""
        names = read_pairs(pairs, self.graph)
        return self._score_table(names, find_ends(self.graph, *names, count_links=True), "Scoring")

    def score_shards(self, pairs: Any, folder: Where, *, cluster: Any = None) -> pl.LazyFrame:
        """As `score_table`, into a folder of Parquet files, in the way of `predict_shards`."""
        first, second = read_pairs(pairs, self.graph)
        source, target = find_ends(self.graph, first, second, count_links=True)
        calibration = self.calibration
        if (np.maximum(source, target) >= self.graph.size).any():
            _ = self._scorer_of_strangers  # built here once, not by every block or worker that needs it
        work = Work(
            lambda at: [self._score_table((first[at], second[at]), (source[at], target[at]))],
            len(source),
            _PAIRS_PER_SHARD,
            "Scoring",
            identity_of(self.model, self.graph, self.state, calibration, ("score", first, second)),
        )
        return write_shards(work, folder, cluster)

    def explain(self, source: Any, target: Any) -> Explanation:
        """Why a pair scores as it does: the paths that join it, and the evidence that moved the score."""
        ends = find_pair(self.graph, source, target)
        return Explanation.of(self.scorer, self._chances, *ends)

    def embeddings(self) -> pl.DataFrame:
        """A vector per node, for the models that have them."""
        from linkcast.api.embeddings import embedding_table

        return embedding_table(self.model, self.scorer)

    def to_html(
        self,
        path: Where | None = None,
        top: int = 10,
        *,
        sources: Iterable[Any] | None = None,
        overall: int | None = None,
        title: str = "",
    ) -> str:
        """The back-test and `predict`'s suggestions as one offline page, also written to `path` if given."""
        from linkcast.report.predict_page import predict_page

        asked = self._asked(sources, top, overall)
        tested = self._test()
        page = predict_page(self.scorer, self.model.spec, tested, self._chances, asked, top, overall, title)
        return write_text(page, path, PAGE_SUFFIXES)

    def plot(self) -> "Figure":
        """The calibration: how often suggestions were right, against the probability that they were given."""
        from linkcast.report.predict_page import calibration_figure

        if self.backtest is None or not self.backtest.promised:
            raise LinkcastError(f"There is no calibration to plot: {self.withheld}")
        return calibration_figure(self.backtest)

    def save(self, path: Where) -> None:
        """Write the model, its graph and its back-test to one file that `load` opens."""
        from linkcast.api.saving import save

        save(self, self._test(), path)

    def _asked(self, sources: Iterable[Any] | None, top: int, overall: int | None) -> Ids:
        require_whole("top", top, 1)
        if overall is not None:
            require_whole("overall", overall, 1)
        return find_sources(self.graph, sources)

    def _test(self) -> Tested:
        with _BACKTESTING if self._tested is None else nullcontext():
            if self._tested is None:
                if self.graph.link_count > _MOST_LINKS_FOR_TWO_SCORERS:
                    vars(self).pop("scorer", None)
                self._tested = run_backtest(self.graph, self.model, self.state, self.holdout, self.seed)
                if self._tested.calibration is None:
                    lacking = "back-test and no " if self._tested.backtest is None else ""
                    progress.warn(
                        f"There is no {lacking}probability: {self._tested.withheld}.", summarised=True
                    )
        return self._tested

    def _suggestions(
        self, asked: Ids, top: int, overall: int | None, details: bool, label: str = ""
    ) -> Iterator[pl.DataFrame]:
        def table(best: Scored, chances: Floats | None = None) -> pl.DataFrame:
            source, target = best.pairs.ends
            frame = pl.DataFrame(
                {
                    "source": self.graph.nodes.ids(source),
                    "target": self.graph.nodes.ids(target),
                    "rank": 1 + (best.pairs.places if overall is None else np.arange(len(target))),
                    "score": best.scores,
                }
            )
            if not details:
                return frame
            return frame.with_columns(_probability(chances, len(frame)), reasons(self.scorer, best.pairs))

        def tables(blocks: list[Scored]) -> Iterator[pl.DataFrame]:
            whole = Scored.concat(blocks)
            chances = self._chances(whole.pairs.ends, whole.scores) if details else None
            bounds = np.cumsum([len(block.scores) for block in blocks[:-1]], dtype=int)
            parts = [None] * len(blocks) if chances is None else np.split(chances, bounds)
            return map_blocks(lambda part: table(*part), list(zip(blocks, parts, strict=True)))

        if details:
            self._test()  # here, not in whichever block asks first
        if overall is not None:
            return tables([top_overall(self.scorer, asked, overall, label)])
        if not len(asked):
            return tables([Scored.concat([])])
        if details and self.graph.mutual and not self.model.symmetric:
            # Some links are scored again from their other end, and an end costs as much for one as for many.
            groups = _grouped(map_top(self.scorer, asked, top, lambda block: block, label))
            return chain.from_iterable(map(tables, groups))
        return map_top(self.scorer, asked, top, lambda block: next(tables([block])), label)

    def _chances(self, ends: tuple[Ids, Ids], scores: Floats) -> Floats | None:
        """The probability of pairs that have these scores, or None if it cannot be told."""
        if self.calibration is None:
            return None
        return self.calibration(link_scores(self.graph, self.model.symmetric, self._score, ends, scores))

    def _score_table(
        self, names: tuple[pl.Series, pl.Series], ends: tuple[Ids, Ids], label: str = ""
    ) -> pl.DataFrame:
        scores = self._score(*ends, label)
        table = pl.DataFrame({"source": names[0], "target": names[1], "score": scores})
        return table.with_columns(_probability(self._chances(ends, scores), len(scores)))

    def _score(self, source: Ids, target: Ids, label: str = "") -> Floats:
        known = np.maximum(source, target) < self.graph.size
        if known.all():
            return score_loose(self.scorer, source, target, label)
        scores = np.empty(len(source))
        for scorer, chosen in (self.scorer, known), (self._scorer_of_strangers, ~known):
            scores[chosen] = score_loose(scorer, source[chosen], target[chosen], label)
        return scores

    @cached_property
    def _scorer_of_strangers(self) -> Scorer:
        return self.model.scorer(self.graph.with_strangers(), self.state)


def _probability(chances: Floats | None, rows: int) -> pl.Series:
    if chances is None:
        return pl.Series("probability", [None] * rows, pl.Float64)
    return pl.Series("probability", chances).round_sig_figs(4)


def _grouped(blocks: Iterator[Scored]) -> Iterator[list[Scored]]:
    """The first block alone, which is all that a terminal shows, then many at a time."""
    group: list[Scored] = []
    rows = _ROWS_SCORED_TOGETHER
    for block in blocks:
        group.append(block)
        if (rows := rows + len(block.scores)) >= _ROWS_SCORED_TOGETHER:
            yield group
            group, rows = [], 0
    if group:
        yield group
