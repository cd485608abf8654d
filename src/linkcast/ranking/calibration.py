"""From a score to the chance that the pair is a link, at the true balance of links and non-links."""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Floats, Mask

_FEWEST_LINKS = 20
_LINKS_PER_BIN = 10
_MOST_BINS = 16


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising curve through knots, straight between them in log-odds and level beyond them."""

    scores: Floats
    log_odds: Floats

    def __call__(self, scores: Floats) -> Floats:
        return 1 / (1 + np.exp(-np.interp(scores, self.scores, self.log_odds)))

    @classmethod
    def fit(cls, scores: Floats, is_link: Mask, weights: Floats, seam: float) -> "Calibration | None":
        """Isotonic regression on bins of scores, a pair standing for `weights` like it.

        No bin crosses `seam`, where one way of sampling pairs meets another. None when there are too
        few links to tell.
        """
        from scipy.optimize import isotonic_regression

        if is_link.sum() < _FEWEST_LINKS:
            return None
        low = scores < seam
        edges = np.sort(
            np.concatenate([_edges(scores[is_link & low]), [seam], _edges(scores[is_link & ~low])])
        )
        _, bins = np.unique(np.searchsorted(edges, scores, "right"), return_inverse=True)
        pairs, hits = np.bincount(bins, weights), np.bincount(bins, weights * is_link)
        rates = isotonic_regression((hits + 0.5) / (pairs + 1), weights=pairs).x
        # A bin's rate holds between the score of its typical pair and that of its typical link.
        typical_pair = np.bincount(bins, weights * scores) / pairs
        typical_link = (np.bincount(bins, weights * is_link * scores) + typical_pair) / (hits + 1)
        return cls((typical_pair + typical_link) / 2, np.log(rates / (1 - rates)))


def _edges(link_scores: Floats) -> Floats:
    """Edges of bins that hold about equally many links: the more links, the more bins and the fuller each."""
    if not len(link_scores):
        return link_scores
    count = int(np.clip((len(link_scores) / _LINKS_PER_BIN) ** 0.5, 2, _MOST_BINS))
    edges = np.quantile(link_scores, np.arange(1, count) / count, method="lower")
    # A score that many links share, such as a heuristic's zero, gets a bin to itself.
    shared = [edge for edge in edges if (link_scores == edge).mean() > 0.5 / count]
    return np.concatenate([edges, np.nextafter(shared, np.inf)])
