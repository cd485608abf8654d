"""A fitted model that speaks in the user's own names."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from linkcast import progress
from linkcast.api.explanation import Explanation
from linkcast.api.text_files import PAGE_SUFFIXES, Where, write_text
from linkcast.arrays import Floats, Ids, as_ids
from linkcast.errors import LinkcastError, counted
from linkcast.evaluation.backtest import Backtest, run_backtest
from linkcast.evaluation.holdout import Holdout
from linkcast.graph import Graph, Scored
from linkcast.graph.nodes import column_of
from linkcast.io import read, read_pairs
from linkcast.models import Model, Scorer, resolve
from linkcast.ranking.blocks import map_top, score_loose, top_overall
from linkcast.ranking.calibration import Calibration
from linkcast.ranking.reasons import reasons

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tested = tuple[Backtest | None, Calibration | None]


def fit(
    graph: Any,
    model: Model | str = "auto",
    *,
    seed: int = 0,
    missing: float = 0.1,
    horizon: str | float | None = None,
) -> "Predictor":
    """Train `model` on a graph, or on anything that `read` takes.

    `missing` (without dates) and `horizon` (with dates, such as '90 days') say what a probability is
    the chance of. They change no score.
    """
    if seed < 0:
        raise LinkcastError(f"seed must be 0 or more, not {seed}.")
    graph, model, holdout = read(graph), resolve(model), Holdout(missing, horizon)
    if horizon is not None:
        holdout.cut(graph)  # refuse an impossible horizon before the training, not after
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
        self.seed = seed
        self.holdout = holdout
        self._tested = tested

    def __repr__(self) -> str:
        return f"<Predictor: {self.model.spec} on {self.graph!r}>"

    @property
    def graph(self) -> Graph:
        return self.scorer.graph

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
        return pl.concat(self.predict_blocks(top, sources=sources, overall=overall, details=details))

    def predict_blocks(
        self,
        top: int = 10,
        *,
        sources: Iterable[Any] | None = None,
        overall: int | None = None,
        details: bool = True,
    ) -> Iterator[pl.DataFrame]:
        """As `predict`, a block of sources at a time, so that a large result need not fit in memory."""
        asked = self._asked(sources, top, overall)
        if details:
            self._test()  # here, not in whichever block asks first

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

        if overall is not None:
            return iter([table(top_overall(self.scorer, asked, overall, "Ranking"))])
        if not len(asked):
            return iter([table(Scored.concat([]))])
        return map_top(self.scorer, asked, top, table, "Ranking")

    def score(self, pairs: Any) -> Floats:
        """A raw score per pair, in order. A name that the graph lacks is scored as a node without links."""
        return self._score(*read_pairs(pairs, self.graph))

    def score_table(self, pairs: Any) -> pl.DataFrame:
        """As `score`, as a table of source, target, score and probability."""
        source, target = read_pairs(pairs, self.graph)
        scores = self._score(source, target, remarks=True)
        return pl.DataFrame({"source": source, "target": target, "score": scores}).with_columns(
            self.probability(scores)
        )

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
        page = predict_page(self.scorer, self.model.spec, self._test(), asked, top, overall, title)
        return write_text(page, path, PAGE_SUFFIXES)

    def plot(self) -> "Figure":
        """The calibration: how often suggestions were right, against the probability that they were given."""
        from linkcast.report.predict_page import calibration_figure

        if self.backtest is None or not self.backtest.promised:
            raise LinkcastError("The graph has too few links to calibrate on, so there is nothing to plot.")
        return calibration_figure(self.backtest)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, its graph and its back-test to one file that `load` opens."""
        from linkcast.api.saving import save

        save(self, path)

    def _asked(self, sources: Iterable[Any] | None, top: int, overall: int | None) -> Ids:
        for setting, value in ("top", top), ("overall", overall):
            if value is not None and value < 1:
                raise LinkcastError(f"{setting} must be at least 1, not {value}.")
        return find_sources(self.graph, sources)

    def _test(self) -> Tested:
        if self._tested is None:
            self._tested = run_backtest(self.graph, self.model, self.holdout, self.seed)
        return self._tested

    def _score(self, source_names: pl.Series, target_names: pl.Series, remarks: bool = False) -> Floats:
        graph = self.graph
        source, target = graph.nodes.find(source_names, "source"), graph.nodes.find(target_names, "target")
        known = (source >= 0) & (target >= 0)
        if remarks and (linked := int(graph.has_link(source[known], target[known]).sum())):
            progress.note(f"Already linked: {counted(linked, 'pair')}.")
        if known.all():
            return score_loose(self.scorer, source, target, "Scoring")

        names = {*source_names.filter(source < 0).to_list(), *target_names.filter(target < 0).to_list()}
        progress.note(
            f"Not in the graph{' on that side' if graph.bipartite else ''}, so scored as nodes without links: "
            f"{counted(len(names), 'name')}, such as {min(map(str, names))!r}."
        )
        source[source < 0], target[target < 0] = graph.size, graph.size + 1
        scores = np.empty(len(source))
        for scorer, chosen in (self.scorer, known), (self._scorer_of_strangers, ~known):
            scores[chosen] = score_loose(scorer, source[chosen], target[chosen], "Scoring")
        return scores

    @cached_property
    def _scorer_of_strangers(self) -> Scorer:
        return self.model.scorer(self.graph.with_strangers(), self.scorer.state)


def find_pair(graph: Graph, source: Any, target: Any) -> tuple[int, int]:
    first, second = (
        graph.nodes.require(column_of([source]), "source"),
        graph.nodes.require(column_of([target]), "target"),
    )
    if first[0] == second[0]:
        raise LinkcastError(f"{source!r} is at both ends. Name two different nodes.")
    return int(first[0]), int(second[0])


def find_sources(graph: Graph, names: Iterable[Any] | None) -> Ids:
    """The nodes with these names, once each, in the order given; every source for None."""
    if names is None:
        return graph.sources
    found = graph.nodes.require(column_of([names] if isinstance(names, str | int) else names), "source")
    return as_ids(found[np.sort(np.unique(found, return_index=True)[1])])
