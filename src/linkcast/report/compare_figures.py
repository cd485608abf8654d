"""The figures of a comparison."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from linkcast.arrays import Array, Floats, distinct
from linkcast.errors import LinkcastError, did_you_mean
from linkcast.evaluation.contest import CHANCE, POPULARITY, Contest
from linkcast.evaluation.judging import DEGREE_BOUNDS, FALSE_POSITIVE_RATES, RECALLS, cutoffs
from linkcast.graph.two_hops import two_hops
from linkcast.report.drawing import ACCENT, COLORS, CONTRAST, MUTED, drawing, log_scale, short

_MOST_SOURCES_COUNTED = 2000
_DASHES = ("-", "-.", (0, (5, 1)))

Draw = Callable[[Axes, Contest], None]


class Plot(NamedTuple):
    section: str
    title: str
    caption: str
    draw: Callable[[Figure], None]
    keyed: bool = False
    """Whether it tells models apart by colour alone, and so needs a key."""


def styles(contest: Contest) -> dict[str, dict[str, Any]]:
    """Each model's colour and dashes. The baselines are grey."""
    found: dict[str, dict[str, Any]] = {
        POPULARITY: {"color": MUTED, "linestyle": "--"},
        CHANCE: {"color": "#9aa5b4", "linestyle": ":"},
    }
    for place, name in enumerate(name for name in contest.marks if name not in found):
        round_, color = divmod(place, len(COLORS))
        found[name] = {"color": COLORS[color], "linestyle": _DASHES[round_ % len(_DASHES)]}
    return {name: found[name] for name in contest.marks}


def available(contest: Contest) -> dict[str, Plot]:
    trial, metric, top = contest.trials[0], contest.metric, contest.top
    whose = "all pairs" if trial.one_list else "a node's list"
    found = "AUC" if trial.one_list else f"share in the top {top}"
    about_models: dict[str, tuple[Draw, str, str]] = {
        "verdict": (
            _verdict,
            f"{metric}, with 95% intervals",
            "The verdict goes by paired gaps, which are tighter.",
        ),
        "time": (
            _time,
            "Accuracy against time",
            "Fitting and scoring together. Up and to the left is better.",
        ),
        "roc": (_roc, "ROC curve", "All tested pairs, pooled. The area under a curve is its auc."),
        "precision_recall": (
            _precision_recall,
            "Precision and recall",
            "All suggestions, pooled by score. A curve ends where the model's lists do."
            if trial.protocol == "ranking"
            else "All tested pairs, pooled by score. Precision depends on this mix of links and non-links.",
        ),
        "precision_at_k": (
            _precision_at_k,
            "Precision at k",
            f"The share of hidden links in the first k of {whose}.",
        ),
        "by_degree": (
            partial(_by_degree, label=found),
            "Results by degree",
            "Hidden links by the degree of their less connected end. Groups of under 5 are left out.",
        ),
    }
    about_data = {
        "degrees": (_degrees, "Degrees", "Links per node in the training graph."),
        "candidates": (_candidates, "Candidates", "How many nodes lie two steps from each tested source."),
        "new_links": (_new_links, "New links", "How many hidden links each tested source has."),
    }
    plots = {
        name: Plot("models", title, caption, partial(_on_axes, draw, contest), keyed=name != "verdict")
        for name, (draw, title, caption) in about_models.items()
    }
    for model in contest.marks:
        if history := contest.results[model].history:
            plots[f"training:{model}"] = Plot("training", model, "", partial(_training, history))
    for name, (draw, title, caption) in about_data.items():
        plots[name] = Plot("data", title, caption, partial(_on_axes, draw, contest))
    return plots


def figure(contest: Contest, name: str, key: bool = True) -> Figure:
    plots = available(contest)
    if name not in plots:
        raise LinkcastError(
            f"There is no figure {name!r}.{did_you_mean(name, plots)} Choose from {', '.join(plots)}."
        )
    plot = plots[name]
    key = key and plot.keyed
    height = max(3.3, 0.6 + 0.24 * len(contest.marks)) if key or name == "verdict" else 3.3
    with drawing(7.2 if key else 4.8, height) as canvas:
        plot.draw(canvas)
        if key:
            lines = {line.get_gid(): line for line in canvas.axes[0].lines}
            shown = [model for model in contest.marks if model in lines]
            canvas.legend([lines[it] for it in shown], list(map(short, shown)), loc="outside right upper")
        for line in canvas.axes[0].lines:
            line.set_gid(None)
    return canvas


def _on_axes(draw: Draw, contest: Contest, canvas: Figure) -> None:
    draw(canvas.subplots(), contest)


def _verdict(axes: Axes, contest: Contest) -> None:
    for place, (model, style) in enumerate(styles(contest).items()):
        value, low, high = contest.interval(model)
        axes.plot([low, high], [place, place], color=style["color"], linewidth=2.5, alpha=0.55)
        axes.plot(value, place, "o", color=style["color"])
    axes.set_yticks(range(len(contest.marks)), [short(model, 24) for model in contest.marks])
    axes.set(xlabel=contest.metric, ylim=(len(contest.marks) - 0.4, -0.6))


def _time(axes: Axes, contest: Contest) -> None:
    times = []
    for model, style in styles(contest).items():
        (value, low, high), seconds = contest.interval(model), contest.results[model].seconds
        if seconds is None:
            axes.axhline(value, gid=model, **style)
            continue
        times.append(seconds := max(seconds, 1e-4))
        axes.vlines(seconds, low, high, color=style["color"], alpha=0.4)
        axes.plot(seconds, value, "o", color=style["color"], markersize=7, gid=model)
    low, high = min(times, default=1) / 2, max(times, default=1) * 2
    log_scale(axes, "x", high / low)
    axes.set(
        xlabel="seconds",
        ylabel=contest.metric,
        xlim=(low, high),
        ylim=(0 if "auc" not in contest.metric else None, None),
    )


def _curves(axes: Axes, contest: Contest, name: str, x: Array, **more: Any) -> None:
    for place, (model, style) in enumerate(styles(contest).items()):
        # The best is drawn on top.
        axes.plot(x, contest.marks[model].curves[name], gid=model, zorder=3 - place / 1000, **style, **more)


def _roc(axes: Axes, contest: Contest) -> None:
    _curves(axes, contest, "roc", FALSE_POSITIVE_RATES)
    axes.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(-0.01, 1), ylim=(0, 1.02))


def _precision_recall(axes: Axes, contest: Contest) -> None:
    _curves(axes, contest, "precision_recall", RECALLS)
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, None))


def _precision_at_k(axes: Axes, contest: Contest) -> None:
    k = cutoffs(contest.trials[0], contest.top)
    _curves(axes, contest, "precision_at_k", k)
    log_scale(axes, "x", k[-1])
    axes.set(xlabel="k", ylabel="precision", ylim=(0, None))


def _by_degree(axes: Axes, contest: Contest, label: str) -> None:
    groups = [str(low) if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(DEGREE_BOUNDS)]
    groups.append(f"{DEGREE_BOUNDS[-1]}+")
    _curves(axes, contest, "by_degree", np.arange(len(groups)), marker="o", markersize=3.5)
    filled = np.flatnonzero(~np.isnan(contest.marks[CHANCE].curves["by_degree"]))
    axes.set_xticks(filled, [groups[it] for it in filled], fontsize=9 if len(filled) > 6 else None)
    axes.set(xlabel="degree", ylabel=label, ylim=(0, None))


def _training(history: Mapping[str, Floats], canvas: Figure) -> None:
    """A panel per quantity, with its training and validation curves together."""
    panels: dict[str, dict[str, Floats]] = {}
    for name, curve in history.items():
        part, _, rest = name.partition(" ")
        if part in ("training", "validation") and rest:
            panels.setdefault(rest, {})[part] = curve
        elif name != "seconds" or len(history) == 1:
            panels[name] = {"": curve}
    canvas.set_figheight(max(3.3, 1.4 * len(panels)))
    grid = canvas.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (quantity, curves) in zip(grid, panels.items(), strict=True):
        for part, curve in curves.items():
            color, marker = CONTRAST if part == "validation" else ACCENT, "o" if len(curve) < 15 else ""
            axes.plot(
                np.arange(len(curve)) + 1, curve, color=color, marker=marker, markersize=3.5, label=part
            )
        axes.set_ylabel(short(quantity))
        if any(curves):
            axes.legend()
    grid[-1].set_xlabel("round of training")
    grid[-1].xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))


def _degrees(axes: Axes, contest: Contest) -> None:
    graph = contest.trials[0].observed
    _histogram(axes, graph.degree[graph.present], "links", "nodes")


def _candidates(axes: Axes, contest: Contest) -> None:
    trial = contest.trials[0]
    sources = distinct(trial.test.pairs.ends[0][trial.test.is_link])
    sources = sources[:: -(-len(sources) // _MOST_SOURCES_COUNTED)]
    counts = np.concatenate([block.sizes for block in two_hops(trial.observed, sources)])
    _histogram(axes, counts, "nodes two steps away", "sources")


def _new_links(axes: Axes, contest: Contest) -> None:
    trial = contest.trials[0]
    source, target = trial.test.pairs.where(trial.test.is_link).ends
    if trial.one_list and trial.observed.mutual:
        source = np.concatenate([source, target])
    counts = np.bincount(source) // (1 if trial.by_target is None else 2)
    _histogram(axes, counts[counts > 0], "hidden links", "sources")


def _histogram(axes: Axes, values: Array, what: str, of: str) -> None:
    """Counts have long tails, so beyond the first few each bar is twice as wide as the one before."""
    if values.max() <= 12:
        bounds = np.arange(values.min(), values.max() + 2)
    else:
        bounds = np.append(0, 2 ** np.arange(int(values.max()).bit_length() + 1))
        bounds = bounds[np.searchsorted(bounds, values.min(), "right") - 1 :]
    names = [f"{low:,}" if high == low + 1 else f"{low:,}–{high - 1:,}" for low, high in pairwise(bounds)]
    axes.bar(range(len(names)), np.histogram(values, bounds - 0.5)[0], color=ACCENT, alpha=0.8)
    tilt: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(names)), names, **(tilt if len(names) * len(names[-1]) > 32 else {}))
    axes.set(xlabel=f"{what} (mean {values.mean():,.1f})", ylabel=of)
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.grid(False)
