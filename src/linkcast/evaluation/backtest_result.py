"""A back-test's figures, and the one account of them that the terminal, Python and the report all give."""

from dataclasses import dataclass

import numpy as np

from linkcast.errors import counted
from linkcast.evaluation.hiding import not_tested

TOP = 10
SUREST = 100


@dataclass(frozen=True)
class Backtest:
    """How a model's top ten fared on hidden links. Hits are per list, averaged over the nodes tested."""

    hidden: str
    """What was hidden, in words."""
    chance_of: str
    """What a probability is the chance of, in words."""
    sources: int
    """How many nodes' lists were checked: all, or a random sample of a large graph's."""
    hits: float
    hits_low: float
    hits_high: float
    recall: float
    """The share of a node's hidden links that its list found, over the nodes that had any."""
    rival: str
    """The heuristic with the most hits on the same lists."""
    rival_hits: float
    chance_hits: float
    promised: tuple[float, ...]
    """The suggestions' fitted chance of being a hidden link, in bins from least to most sure."""
    observed: tuple[float, ...]
    """The share that was one, in each of those bins. The chances were fitted to these same links."""
    outcome: str = "were right"
    """What the right suggestions did, in words."""
    suggestions: int = 0
    """How many the lists held in all, or 0 if that is not recorded."""
    surest: int = 0
    """How many of the highest-scoring suggested links were looked at apart, and how many were right."""
    surest_hits: int = 0
    sampled: bool = False
    repeats: int = 0
    """Links of the hidden period that were known before it, and so could not be suggested."""
    newcomers: int = 0
    """Hidden links of nodes that had no other."""
    rival_is_close: bool = False
    """Whether the paired 95% interval of the lead over `rival`, or of the lag behind it, holds zero."""
    expected_hits: float | None = None
    """Without dates: `hits`, allowing for the right suggestions that were missing links all along."""
    expected_surest_hits: float | None = None
    """The same for `surest_hits`."""

    def __str__(self) -> str:
        return " ".join(self.sentences)

    @property
    def headline(self) -> str:
        """What a person would act on."""
        if not self.surest:
            if self.expected_hits is None:
                return f"Of all suggestions, {self.rate(self.hits)} {self.outcome}."
            return f"Of all suggestions, expect {self.rate(self.expected_hits)} to be missing links."
        among = f" for a random {counted(self.sources, 'node')}" if self.sampled else ""
        right = f"{self.surest_hits:,} {self.outcome}"
        if self.expected_surest_hits is not None:
            right = f"expect about {self.expected_surest_hits:.0f} to be missing links"
        return f"Of the {self.surest:,} surest suggestions{among}, {right}."

    @property
    def sentences(self) -> list[str]:
        """The headline; the rate of all suggestions, beside its baselines; and how it was measured."""
        unclear = " The model is not clearly better than chance here." * (self.hits_low <= self.chance_hits)
        parts = self.headline, self._beside_baselines + unclear, self._method
        return [part for part in (*parts, not_tested(self.repeats, self.newcomers)) if part]

    @property
    def _beside_baselines(self) -> str:
        rate = f"{self.rate(self.hits)} did"
        if self.expected_hits is not None:
            rate = f"expect {self.rate(self.expected_hits)}"
        if not (self.hits and self.chance_hits and self.rival_hits):
            rival = f"The best simple rule ({self.rival}) got {self.rate(self.rival_hits)} right."
            return f"Of all suggestions, {rate}. {rival}" if self.surest else rival
        return (
            (f"Of all suggestions, {rate}:" if self.surest else "That is")
            + f" {_ratio(self.hits / self.chance_hits)} times chance, and "
            + f"{_ratio(self.hits / self.rival_hits)} times the best simple rule ({self.rival})"
            + (", which is too close to call." if self.rival_is_close else ".")
        )

    @property
    def _method(self) -> str:
        interval = f"a 95% interval of {self.rate(self.hits_low)} to {self.rate(self.hits_high)}"
        count = f"The rate of all has {interval}."
        if self.expected_hits is not None:
            count = (
                "It counts as right only the links that it hid: "
                + f"{self.surest_hits:,} of the surest, and " * bool(self.surest)
                + f"{self.rate(self.hits)} of all, with {interval}. What to expect also allows for the links "
                "that were missing all along."
            )
        return (
            f"This back-test fitted the model again without {self.hidden}, and checked the top {TOP} of "
            f"{counted(self.sources, 'node')}. {count} Those lists found {self.recall:.0%} of a node's "
            f"hidden links; the compare command calls that recall@{TOP}, and draws its own test."
        )

    def rate(self, hits: float) -> str:
        """Hits per list as '1 in 340' of the model's suggestions."""
        share = min(hits * self.sources / (self.suggestions or TOP * self.sources), 1)
        if not share:
            return "none"
        return f"{100 * share:.0f} in 100" if share > 0.1 else f"1 in {_two_figures(1 / share)}"


def _ratio(value: float) -> str:
    return f"{value:.2f}" if value < 2 else _two_figures(value)


def _two_figures(value: float) -> str:
    return f"{float(np.format_float_positional(value, 2, fractional=False)):,.10g}"
