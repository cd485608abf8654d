"""The report of a comparison."""

from linkcast.evaluation.contest import Contest
from linkcast.evaluation.lists import depth_for
from linkcast.graph import Graph
from linkcast.report.compare_figures import available, figure, styles
from linkcast.report.drawing import data_address
from linkcast.report.pages import render, traits
from linkcast.report.tables import main_metrics, rows

_MOST_TRAINING_FIGURES = 24
_STATISTICS = {
    "nodes": "nodes to learn from (N)",
    "links": "links to learn from (E)",
    "hidden": "hidden links to find",
    "tested": "of them tested",
    "repeats": "repeats of old links, not tested",
    "newcomers": "links of newcomers, not tested",
    "sources": "sources (S)",
    "mean_destinations": "destinations per source",
    "mean_candidates": "candidates per source",
}


def compare_page(contest: Contest, graph: Graph, seed: int, title: str) -> str:
    plots, statistics = available(contest), contest.statistics
    unshown = [name for name, plot in plots.items() if plot.section == "training"][_MOST_TRAINING_FIGURES:]
    pictures = [
        (plot, data_address(figure(contest, name, key=False)))
        for name, plot in plots.items()
        if name not in unshown
    ]
    best, protocol = next(iter(contest.marks)), contest.trials[0].protocol
    main, every = main_metrics(contest), [metric.name for metric in contest.metrics]
    return render(
        "compare.html",
        title=title,
        traits=[*traits(graph), f"protocol {protocol}", f"seed {seed}"],
        contest=contest,
        meaning=contest.metrics[every.index(contest.metric)].meaning,
        protocol=protocol,
        depth=depth_for(contest.top),
        main=(main, rows(contest, main)),
        every=(every, rows(contest, every)),
        styles=styles(contest),
        gaps={model: contest.difference(best, model) for model in contest.marks},
        pictures=pictures,
        unshown=len(unshown),
        statistics=[
            (
                f"{value:,}"
                if isinstance(value := statistics[key], int)
                else f"{value:,.{int(value < 1000)}f}",
                label,
            )
            for key, label in _STATISTICS.items()
            if key in statistics
        ],
    )
