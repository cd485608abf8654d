"""From a score to the chance that the pair is a link, at the true balance of links and non-links."""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array, Floats, Mask

_FEWEST_LINKS = 20
_LINKS_PER_BIN = 10
_MOST_BINS = 16
_SUREST = 0.98


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising curve through knots, straight between them in log-odds and level beyond them."""

    scores: Floats
    log_odds: Floats

    def __call__(self, scores: Floats) -> Floats:
        return 1 / (1 + np.exp(-np.interp(scores, self.scores, self.log_odds)))

    def rescaled(self, ours: Floats, theirs: Floats) -> "Calibration":
        """The curve for another scorer, from the scores that both gave the same pairs, matched by rank."""
        return Calibration(np.interp(self.scores, np.sort(ours), np.sort(theirs)), self.log_odds)

    def allowing_for(self, missing: float) -> "Calibration":
        """From the chance of being a hidden link to that of being a missing one, both shares being `missing`.

        The back-test's graph lacks the links that were missing all along as well as those that it hid,
        and can only count the latter as right. So even a certain link scores there about half the time.
        The last factor keeps low chances as they were measured: a thinner graph has fewer links left to
        hide, but the same evidence counts for more in it. It fades as a link becomes certain.
        """
        absent = 1 - (1 - missing) ** 2
        true = np.minimum(self(self.scores) * absent / (absent - missing), _SUREST)
        return Calibration(
            self.scores, np.log(true / (1 - true) * missing / absent * (1 - missing) ** (1 - true))
        )

    @classmethod
    def fit(cls, scores: Floats, is_link: Mask, weights: Floats, seam: float) -> "Calibration | None":
        """Isotonic regression on bins of scores, a pair standing for `weights` like it.

        No bin crosses `seam`, where one way of sampling pairs meets another. None when there are too
        few links to tell.
        """
        if is_link.sum() < _FEWEST_LINKS:
            return None
        low = scores < seam
        edges = np.sort(
            np.concatenate([_edges(scores[is_link & low]), [seam], _edges(scores[is_link & ~low])])
        )
        _, bins = np.unique(np.searchsorted(edges, scores, "right"), return_inverse=True)
        pairs, hits = np.bincount(bins, weights), np.bincount(bins, weights * is_link)
        rates = isotonic((hits + 0.5) / (pairs + 1), pairs)
        # A bin's rate holds between the score of its typical pair and that of its typical link.
        typical_pair = np.bincount(bins, weights * scores) / pairs
        typical_link = (np.bincount(bins, weights * is_link * scores) + typical_pair) / (hits + 1)
        return cls((typical_pair + typical_link) / 2, np.log(rates / (1 - rates)))


def isotonic(values: Array, weights: Array) -> Floats:
    """The nearest rising sequence to a few positive values. SciPy's takes a third of a second to import."""
    runs = np.triu(np.tile(weights, (len(values), 1)))
    # Entry (i, j) is the mean from i to j. Each value is the most over starts of the least over ends.
    means = np.cumsum(runs * values, 1) / np.maximum(np.cumsum(runs, 1), 1e-300)
    return np.triu(np.minimum.accumulate(means[:, ::-1], 1)[:, ::-1]).max(0)


def _edges(link_scores: Floats) -> Floats:
    """Edges of bins that hold about equally many links: the more links, the more bins and the fuller each."""
    if not len(link_scores):
        return link_scores
    count = int(np.clip((len(link_scores) / _LINKS_PER_BIN) ** 0.5, 2, _MOST_BINS))
    # The surest suggestions are the ones that get read, so the last bin is halved while enough links remain.
    halvings = np.arange(1, np.log2(max(len(link_scores) / count / _LINKS_PER_BIN / 2, 1)))
    edges = np.quantile(
        link_scores, np.append(np.arange(1, count), count - 0.5**halvings) / count, method="lower"
    )
    # A score that many links share, such as a heuristic's zero, gets a bin to itself.
    shared = [edge for edge in edges if (link_scores == edge).mean() > 0.5 / count]
    return np.concatenate([edges, np.nextafter(shared, np.inf)])
