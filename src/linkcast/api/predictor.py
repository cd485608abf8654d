"""A fitted model that speaks in the user's own names."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from linkcast import progress
from linkcast.api.explanation import Explanation
from linkcast.api.names import find_ends, find_pair, find_sources
from linkcast.api.shards import Work, identity_of, write_shards
from linkcast.api.text_files import PAGE_SUFFIXES, Where, write_text
from linkcast.arrays import Floats, Ids
from linkcast.errors import LinkcastError, require_whole
from linkcast.evaluation.backtest import Backtest, run_backtest
from linkcast.evaluation.holdout import Holdout
from linkcast.graph import Scored
from linkcast.io import read, read_pairs
from linkcast.models import Model, Scorer, resolve
from linkcast.ranking.blocks import map_top, require_room, score_loose, top_overall
from linkcast.ranking.calibration import Calibration
from linkcast.ranking.reasons import reasons

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tested = tuple[Backtest | None, Calibration | None]

_SOURCES_PER_SHARD = 4096
_PAIRS_PER_SHARD = 250_000
_MOST_LINKS_FOR_TWO_SCORERS = 20_000_000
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
        horizon = f"{horizon.total_seconds():f} seconds"
    graph, model, holdout = read(graph), resolve(model), Holdout(missing, horizon)
    if holdout != Holdout():
        cut = holdout.cut(graph)  # refuses an impossible horizon before the training, not after
        if cut is not None and missing != Holdout.missing:
            progress.note(
                "The graph has dates, so probabilities follow the horizon, and missing is not used."
            )
    scorer = model.fit(graph, seed)
    if scorer.remark:
        progress.note(scorer.remark)
    return Predictor(model, scorer, seed, holdout)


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
        """How often such a list was right on hidden links; None if the graph is too small to tell."""
        return self._test()[0]

    @property
    def calibration(self) -> Calibration | None:
        return self._test()[1]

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
        scores = self._score(*find_ends(self.graph, *names, count_links=True), "Scoring")
        return self._score_table(*names, scores)

    def score_shards(self, pairs: Any, folder: Where, *, cluster: Any = None) -> pl.LazyFrame:
        """As `score_table`, into a folder of Parquet files, in the way of `predict_shards`."""
        first, second = read_pairs(pairs, self.graph)
        source, target = find_ends(self.graph, first, second, count_links=True)
        calibration = self.calibration
        if (np.maximum(source, target) >= self.graph.size).any():
            _ = self._scorer_of_strangers  # built here once, not by every block or worker that needs it
        work = Work(
            lambda at: [self._score_table(first[at], second[at], self._score(source[at], target[at]))],
            len(source),
            _PAIRS_PER_SHARD,
            "Scoring",
            identity_of(self.model, self.graph, self.state, calibration, ("score", first, second)),
        )
        return write_shards(work, folder, cluster)

    def explain(self, source: Any, target: Any) -> Explanation:
        """Why a pair scores as it does: the paths that join it, and the evidence that moved the score."""
        ends = find_pair(self.graph, source, target)
        return Explanation.of(self.scorer, self.calibration, *ends)

    def embeddings(self) -> pl.DataFrame:
        """A vector per node, for the models that have them."""
        from linkcast.api.embeddings import embedding_table

        return embedding_table(self.model, self.scorer)

    def probability(self, scores: Floats) -> pl.Series:
        """The calibrated chance for each score; nulls if the graph is too small to tell."""
        if self.calibration is None:
            return pl.Series("probability", [None] * len(scores), pl.Float64)
        return pl.Series("probability", self.calibration(np.asarray(scores))).round_sig_figs(4)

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
        page = predict_page(self.scorer, self.model.spec, tested, asked, top, overall, title)
        return write_text(page, path, PAGE_SUFFIXES)

    def plot(self) -> "Figure":
        """The calibration: how often suggestions were right, against the probability that they were given."""
        from linkcast.report.predict_page import calibration_figure

        if self.backtest is None or not self.backtest.promised:
            raise LinkcastError("The graph has too few links to calibrate on, so there is nothing to plot.")
        return calibration_figure(self.backtest)

    def save(self, path: Where) -> None:
        """Write the model, its graph and its back-test to one file that `load` opens."""
        from linkcast.api.saving import save

        save(self, path)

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
        return self._tested

    def _suggestions(
        self, asked: Ids, top: int, overall: int | None, details: bool, label: str = ""
    ) -> Iterator[pl.DataFrame]:
        def table(best: Scored) -> pl.DataFrame:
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
            return frame.with_columns(self.probability(best.scores), reasons(self.scorer, best.pairs))

        if details:
            self._test()  # here, not in whichever block asks first
        if overall is not None:
            return iter([table(top_overall(self.scorer, asked, overall, label))])
        if not len(asked):
            return iter([table(Scored.concat([]))])
        return map_top(self.scorer, asked, top, table, label)

    def _score_table(self, source: pl.Series, target: pl.Series, scores: Floats) -> pl.DataFrame:
        table = pl.DataFrame({"source": source, "target": target, "score": scores})
        return table.with_columns(self.probability(scores))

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
