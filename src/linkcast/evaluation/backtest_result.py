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

    def __str__(self) -> str:
        return " ".join(self.sentences)

    @property
    def headline(self) -> str:
        """What a person would act on."""
        if not self.surest:
            return f"Over all lists, {self.rate(self.hits)} suggestions {self.outcome}."
        among = f" for a random {counted(self.sources, 'node')}" if self.sampled else ""
        return f"Of the {self.surest:,} surest suggestions{among}, {self.surest_hits:,} {self.outcome}."

    @property
    def sentences(self) -> list[str]:
        """The headline; the rate over all lists, beside its baselines; and how it was measured."""
        over_all = f"Over all lists, {self.rate(self.hits)} did" if self.surest else "That is"
        if self.hits and self.chance_hits and self.rival_hits:
            over_all += (
                f"{':' if self.surest else ''} {_ratio(self.hits / self.chance_hits)} times chance, and "
                f"{_ratio(self.hits / self.rival_hits)} times the best simple rule ({self.rival})"
            )
        else:
            over_all += f"; for the best simple rule ({self.rival}) it was {self.rate(self.rival_hits)}"
        method = (
            f"This back-test fitted the model again without {self.hidden}, and checked the top {TOP} of "
            f"{counted(self.sources, 'node')}. The 95% interval for all lists is {self.rate(self.hits_low)} "
            f"to {self.rate(self.hits_high)}. They held {self.recall:.0%} of a node's hidden links, which "
            f"compare calls recall@{TOP} and measures on a draw of its own."
        )
        unclear = "The model is not clearly better than chance here." * (self.hits_low <= self.chance_hits)
        parts = self.headline, f"{over_all}.", unclear, method, not_tested(self.repeats, self.newcomers)
        return [part for part in parts if part]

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
