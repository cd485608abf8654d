"""Which links stand in for the ones that `predict` is asked to find."""

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from linkcast.errors import LinkcastError, counted
from linkcast.graph import Clock, Graph, Split
from linkcast.graph.split import last_time, time_at, times_of

PAST_SHARE = 0.8
HIDDEN_SHARE = 0.1
"""Without dates. It does not follow `missing`: hiding half would test a model on another kind of graph."""

_DAY = 86_400
_BURST_SHARE = 0.25
_BURST_RATIO = 10


class Period(NamedTuple):
    """The hidden rows of a dated graph."""

    after: float
    """The last time that is observed."""
    first: float
    last: float


@dataclass(frozen=True)
class Holdout:
    """The question that a probability answers.

    With dates: will the link appear within `horizon` (by default the span of the latest fifth of the
    rows)? Without: is it a missing link, if a share `missing` of all true links is missing?
    """

    missing: float = 0.1
    horizon: str | float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.missing, Real) or not 0 < float(self.missing) < 1:
            raise LinkcastError(
                f"--missing is a share of all links, between 0 and 1, not {self.missing!r:.40}."
            )

    def period(self, graph: Graph) -> Period | None:
        """The times to hide, or None where links are hidden at random."""
        first = time_at(graph, PAST_SHARE) if self.horizon is None else self._first_within_horizon(graph)
        if first is None or first > (last := last_time(graph)):
            return None
        time = times_of(graph)
        return Period(float(time[time < first].max()), first, last)

    def split(self, graph: Graph, rng: np.random.Generator) -> Split:
        if (period := self.period(graph)) is None:
            return Split.at_random(graph, HIDDEN_SHARE, rng)
        return Split.at_time(graph, period.first, period.last)

    def describe(self, graph: Graph, hidden: int, missing: float) -> tuple[str, str, str]:
        """In words: what is hidden, what a right suggestion did, and what a probability is the chance of.

        `missing` is the share that the probabilities go by, which is lower if the graph rules ours out.
        """
        period, clock = self.period(graph), graph.clock
        if period is None or clock is None:
            lower = f". The graph rules out {100 * self.missing:.3g}%: its densest parts lack too few links"
            return (
                f"{counted(hidden, 'link')} hidden at random",
                "turned out to be hidden links",
                f"the pair is a missing link, if {100 * missing:.3g}% of all true links are missing"
                + (lower if missing < self.missing else ""),
            )
        span = (
            clock.show_span(period.last - period.after) if self.horizon is None else clock.echo(self.horizon)
        )
        first, last = clock.show(period.first), clock.show(period.last)
        return (
            f"{counted(hidden, 'new link')} "
            + (f"dated {last}" if first == last else f"from {first} to {last}"),
            f"came true within {span}",
            f"the link appears within {span}, if that period is like the last",
        )

    def burst(self, graph: Graph) -> str | None:
        """If one day holds so much of the hidden period that the next will be nothing like it, a sentence.

        A busy day that has its like in the past, as a yearly conference has, is no such day.
        """
        period, clock = self.period(graph), graph.clock
        if period is None or clock is None:
            return None
        time = times_of(graph) if graph.rows.undated is None else times_of(graph)[~graph.rows.undated]
        unit = _DAY if clock is Clock.SECONDS and period.last - period.after > 7 * _DAY else 0
        times, counts = np.unique(time // unit * unit if unit else time, return_counts=True)
        hidden = (times > period.first - unit if unit else times >= period.first) & (times <= period.last)
        busiest = int(np.argmax(counts * hidden))
        others = np.sort(np.delete(counts, busiest))
        usual = others[-min(3, len(others))] if len(others) else np.inf
        if counts[busiest] < max(_BURST_SHARE * counts[hidden].sum(), _BURST_RATIO * usual, 50):
            return None
        return (
            f"{counts[busiest]:,} of the {counts[hidden].sum():,} latest rows are dated "
            f"{clock.show(times[busiest])}, as after a bulk import, so that period says nothing of the next. "
            "Empty the dates of those rows and give --undated earliest, or give --time none"
        )

    def _first_within_horizon(self, graph: Graph) -> float:
        time, clock = times_of(graph), graph.clock
        assert clock is not None
        assert self.horizon is not None
        span, last = clock.parse_span(self.horizon), last_time(graph)
        times = np.unique(time[time <= last])
        step = float(np.median(np.diff(times[-20:]))) if len(times) > 1 else 0.0
        # Months and years differ in length, so a time just one horizon back counts as outside it.
        hidden = times[times > last - span + min(step, span) / 8]
        if len(hidden) == len(times):
            raise LinkcastError(
                f"A horizon of {clock.echo(self.horizon)} leaves no past to test from: the rows span "
                f"{clock.show_span(last - times[0])}."
            )
        if len(hidden) < 5 and abs(len(hidden) * step - span) > span / 5:
            raise LinkcastError(
                f"The latest dates are typically {clock.show_span(step)} apart, so they cannot tell what "
                f"comes within {clock.echo(self.horizon)}. Make --horizon a multiple of that."
            )
        return float(hidden[0])
