"""Which links stand in for the ones that `predict` is asked to find."""

from dataclasses import dataclass

import numpy as np

from linkcast.errors import LinkcastError, counted
from linkcast.graph import Graph, Split
from linkcast.graph.split import time_at, times_of

_PAST_SHARE = 0.8


@dataclass(frozen=True)
class Holdout:
    """The question that a probability answers.

    With dates: will the link appear within `horizon` (by default the span of the latest fifth of the
    rows)? Without: is it a missing link, if a share `missing` of all true links is missing?
    """

    missing: float = 0.1
    horizon: str | float | None = None

    def __post_init__(self) -> None:
        if not 0 < self.missing < 1:
            raise LinkcastError(f"missing is a share of all links, between 0 and 1, not {self.missing}.")

    def cut(self, graph: Graph) -> float | None:
        """The first time to hide, or None where links are hidden at random."""
        if self.horizon is None:
            return time_at(graph, _PAST_SHARE)
        time = times_of(graph)
        assert graph.clock is not None
        hidden = time > time.max() - graph.clock.parse_span(self.horizon)
        if hidden.all():
            whole = graph.clock.show_span(np.ptp(time))
            raise LinkcastError(
                f"A horizon of {self.horizon} leaves no past to test from: the rows span {whole}."
            )
        return float(time[hidden].min())

    def split(self, graph: Graph, rng: np.random.Generator) -> Split:
        cut = self.cut(graph)
        return Split.at_random(graph, self.missing, rng) if cut is None else Split.at_time(graph, cut)

    def describe(self, graph: Graph, hidden: int) -> tuple[str, str]:
        """In words: what a split of this graph hides, and what a probability is then the chance of."""
        cut = self.cut(graph)
        if cut is None or graph.clock is None:
            share = f"{100 * self.missing:.3g}%"
            return (
                f"{counted(hidden, 'link')} hidden at random",
                f"the pair is a missing link, if {share} of all true links are missing",
            )
        time = times_of(graph)
        span = (
            time.max() - time[time < cut].max()
            if self.horizon is None
            else graph.clock.parse_span(self.horizon)
        )
        return (
            f"{counted(hidden, 'new link')} from {graph.clock.show(cut)} on",
            f"the link appears within {graph.clock.show_span(span)}",
        )
