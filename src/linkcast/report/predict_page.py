"""The report of a prediction: the back-test, the calibration, and suggestions to search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from linkcast import progress
from linkcast.arrays import Floats, Ids, as_ids
from linkcast.errors import counted
from linkcast.evaluation.backtest import Tested
from linkcast.evaluation.backtest_result import Backtest
from linkcast.graph import Scored
from linkcast.models import Scorer
from linkcast.ranking.blocks import top_overall, top_targets
from linkcast.ranking.connections import arrows, connecting_paths
from linkcast.ranking.link_scores import Chances
from linkcast.ranking.reasons import directions, reasons
from linkcast.report.drawing import ACCENT, MUTED, data_address, drawing, short
from linkcast.report.pages import render, traits

MOST_BYTES = 4_800_000

_MOST_SUGGESTIONS = 20_000
_MOST_PER_NODE = 100
_PATHS = 4
_LONGEST_NAME, _LONGEST_REASON = 150, 300


def calibration_figure(backtest: Backtest) -> Figure:
    promised, observed = backtest.promised, backtest.observed
    with drawing(5.6, 3.1) as figure:
        axes, end = figure.subplots(), min(1.12 * max(*promised, *observed, 1e-6), 1.02)
        axes.plot([0, end], [0, end], color=MUTED, linestyle=":", label="promise kept exactly")
        axes.plot(promised, observed, "o-", color=ACCENT, label="suggestions, in groups")
        axes.set(
            xlabel="fitted chance of a hidden link", ylabel="share that was one", xlim=(0, end), ylim=(0, end)
        )
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(lambda value, _: f"{100 * value:g}%")
        axes.legend(loc="lower right")
    return figure


def predict_page(
    scorer: Scorer,
    model: str,
    tested: Tested,
    chances: Chances,
    asked: Ids,
    top: int,
    overall: int | None,
    title: str,
) -> str:
    """Of a large result the page keeps the likeliest links overall, or the best-connected nodes' lists."""
    graph, backtest = scorer.graph, tested.backtest
    per_node = min(top, _MOST_PER_NODE)
    if overall is None:
        busiest = asked[np.argsort(-graph.degree[asked], kind="stable")[: _MOST_SUGGESTIONS // per_node]]
        best = top_targets(scorer, as_ids(busiest), per_node, "Ranking for the report")
    else:
        best = top_overall(scorer, asked, min(overall, _MOST_SUGGESTIONS), "Ranking for the report")
    rows = _suggestions(scorer, best, chances(best.pairs.ends, best.scores))
    plot = data_address(calibration_figure(backtest)) if backtest and backtest.promised else None

    kept = len(best.pairs.sources)
    while True:
        shown = rows[: best.pairs.indptr[kept]]
        left_out = []
        if overall is None and kept < len(asked):
            left_out.append(f"the lists of the {kept:,} best-connected of {counted(len(asked), 'node')}")
        if overall is None and per_node < top:
            left_out.append(f"the first {per_node} of each node's {top:,} suggestions")
        if overall is not None and kept < overall and (kept < len(rows) or kept == _MOST_SUGGESTIONS):
            left_out.append(f"the first {kept:,} of the {overall:,} links asked for")
        page = render(
            "predict.html",
            title=title,
            traits=[*traits(graph), f"model {model}"],
            model=model,
            backtest=backtest,
            withheld=tested.withheld,
            calibrated=tested.calibration is not None,
            plot=plot,
            left_out=left_out,
            paths=_PATHS,
            data={
                **_named(scorer, shown),
                "directed": graph.directed,
                "mutual": graph.mutual,
                "lists": overall is None,
            },
        )
        if (size := len(page.encode(errors="replace"))) <= MOST_BYTES or not kept:
            return page
        kept = int(kept * 0.95 * MOST_BYTES / size)


def _suggestions(scorer: Scorer, best: Scored, probabilities: Floats | None) -> list[list[Any]]:
    """A row each: source, target, score, probability, reason, and each path's inner nodes and arrows."""
    graph, lists = scorer.graph, directions(scorer)
    chances = [None] * len(best.scores) if probabilities is None else _rounded(probabilities, 3)
    ends = (end.tolist() for end in best.pairs.ends)
    columns = zip(*ends, _rounded(best.scores, 5), chances, reasons(scorer, best.pairs), strict=True)
    rows = []
    with progress.task("Finding paths", len(best.scores)) as advance:
        for source, target, score, chance, reason in columns:
            paths = connecting_paths(graph, source, target, *lists, _PATHS)
            ways = [arrows(graph, path) for path in paths] if graph.directed else []
            rows.append(
                [
                    source,
                    target,
                    score,
                    chance,
                    short(reason, _LONGEST_REASON),
                    [it[1:-1] for it in paths],
                    ways,
                ]
            )
            advance(1)
    return rows


def _rounded(values: Any, digits: int) -> Sequence[float | None]:
    return [float(f"{value:.{digits}g}") for value in values]


def _named(scorer: Scorer, rows: list[list[Any]]) -> dict[str, Any]:
    """The rows with their nodes as places in a list of only the names that they use."""
    places: dict[int, int] = {}

    def place(node: int) -> int:
        return places.setdefault(node, len(places))

    rows = [
        [place(source), place(target), *figures, [list(map(place, path)) for path in paths], ways]
        for source, target, *figures, paths, ways in rows
    ]
    names = scorer.graph.nodes.labels(as_ids(list(places)))
    return {"names": [short(name, _LONGEST_NAME) for name in names], "rows": rows}
