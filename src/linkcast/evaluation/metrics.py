"""Metrics as functions of ranks. Each gives a value per hidden link: its mean over all orders of ties."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from linkcast.arrays import Array, Floats
from linkcast.evaluation.ranks import Ranks


def auc(ranks: Ranks) -> Floats:
    """The share of the non-links that the link beats, a tie counting half."""
    return 1 - (ranks.above + ranks.tied / 2) / np.maximum(ranks.others, 1)


def reciprocal_rank(ranks: Ranks) -> Floats:
    """One over the link's rank among the non-links: other links do not push it down."""
    return ranks.offered * _reciprocals(ranks.above, ranks.tied + 1) / (ranks.tied + 1)


def hit(ranks: Ranks, k: int) -> Floats:
    """Whether fewer than `k` non-links come before the link."""
    return ranks.offered * np.clip((k - ranks.above) / (ranks.tied + 1), 0, 1)


def precision_at_link(ranks: Ranks) -> Floats:
    """The share of links in the list down to this one; its mean is the average precision."""
    before, width = _places(ranks)
    # Each place further down in the tie has this many more links before it.
    slope = (ranks.links_tied - 1) / np.maximum(width - 1, 1)
    rest = (ranks.links_above + 1 - (before + 1) * slope) * _reciprocals(before, width) / width
    return ranks.offered * (slope + rest)


def in_top(ranks: Ranks, k: int) -> Floats:
    """Whether the link is among the first `k` of its list."""
    before, width = _places(ranks)
    return ranks.offered * np.clip((k - before) / width, 0, 1)


def precision(ranks: Ranks, k: int) -> Floats:
    return in_top(ranks, k) / k


def recall(ranks: Ranks, k: int) -> Floats:
    return in_top(ranks, k) / ranks.links


def ndcg(ranks: Ranks, k: int) -> Floats:
    before, width = _places(ranks)
    reach = int(min(k, (before + width + ranks.links).max()))
    gains = np.append(0, np.cumsum(1 / np.log2(np.arange(reach) + 2)))

    def gain_of(first: Array) -> Floats:
        return gains[np.minimum(first, reach).astype(np.int64)]

    return ranks.offered * (gain_of(before + width) - gain_of(before)) / width / gain_of(ranks.links)


def list_auc(ranks: Ranks) -> Floats:
    return auc(ranks) / ranks.links


def _places(ranks: Ranks) -> tuple[Array, Array]:
    """How many options come before the link's tie, and how many are in it."""
    return ranks.above + ranks.links_above, ranks.tied + ranks.links_tied


def _reciprocals(before: Array, count: Array) -> Floats:
    """1 / (before + 1) + ... + 1 / (before + count)."""
    from scipy.special import digamma

    sums = 1 / (before + 1.0)
    several = count > 1
    sums[several] = digamma(before[several] + count[several] + 1.0) - digamma(before[several] + 1.0)
    return sums


@dataclass(frozen=True)
class Metric:
    name: str
    per_link: Callable[[Ranks], Floats]
    per_list: bool
    """Whether values add up within a list and are averaged over lists, or are averaged over links."""
    meaning: str

    def terms(self, ranks: Ranks) -> tuple[Floats, Floats]:
        """Each link's part of the numerator and of the denominator."""
        counts = ranks.others > 0 if self.per_link in (auc, list_auc) else np.ones(ranks.links.shape, bool)
        return counts * self.per_link(ranks), counts / (ranks.links if self.per_list else 1)


def metrics(top: int, one_list: bool) -> list[Metric]:
    """The table's metrics, in its order. With `one_list`, all pairs stand in a single list."""
    cuts = sorted({10, top})
    whose, mean = (
        ("all pairs", "") if one_list else ("a node's list", "; the mean over nodes with a hidden link")
    )
    theirs = "all" if one_list else "its"
    source_auc = Metric("source_auc", list_auc, True, f"The AUC within {whose}{mean}.")
    return [
        Metric(
            "auc", auc, False, "The chance that a hidden link outscores a non-link, over all pairs pooled."
        ),
        *([] if one_list else [source_auc]),
        Metric(
            "ap",
            precision_at_link,
            False,
            "Average precision: with all pairs pooled by score, the share of hidden links down to "
            "each one; the mean over hidden links.",
        ),
        Metric(
            "mrr",
            reciprocal_rank,
            False,
            f"One over a hidden link's rank among {theirs} non-links; the mean over hidden links.",
        ),
        *(
            Metric(
                f"hits@{k}",
                partial(hit, k=k),
                False,
                f"The share of hidden links that rank within the top {k} among {theirs} non-links.",
            )
            for k in sorted({1, *cuts})
        ),
        *(
            Metric(f"{name}@{k}", partial(per_link, k=k), True, f"{meaning}{mean}.")
            for k in cuts
            for name, per_link, meaning in (
                (
                    "precision",
                    precision,
                    f"The share of the top {k} places of {whose} that hold a hidden link",
                ),
                ("recall", recall, f"The share of the hidden links that are in the top {k} of {whose}"),
                (
                    "ndcg",
                    ndcg,
                    f"Hits in the top {k} of {whose}, worth less further down, over the best possible",
                ),
            )
        ),
    ]
