"""From a score to the chance that the pair is a link, at the true balance of links and non-links."""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array, Floats, Mask

_FEWEST_LINKS = 20
_LINKS_PER_BIN = 10
_MOST_BINS = 16
_SUREST = 0.99
_SHARPNESS = 8
"""How abruptly a chance that would pass certainty is bent back below it."""
_SLOPES = 0.05, 0.7
"""The least and the most that log-odds may gain above the last bin, where the rank is e times better."""
_SLOPE_DOUBT = 0.3
"""The standard deviation of that gain about the trend of the bins."""
_EVIDENCE_TO_FALL = 14
"""In log-likelihood. It is high, since an undirected link is often listed from both ends and counts twice."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """A curve through knots, straight between them in log-odds and level beyond them."""

    scores: Floats
    log_odds: Floats

    def __call__(self, scores: Floats) -> Floats:
        return 1 / (1 + np.exp(-np.interp(scores, self.scores, self.log_odds)))

    def rescaled(self, ours: Floats, theirs: Floats) -> "Calibration":
        """The curve for another scorer, from the scores that both gave the same pairs, matched by rank."""
        ours, theirs = np.sort(ours), np.sort(theirs)
        beyond = np.maximum(self.scores - ours[-1], 0) * np.ptp(theirs) / max(np.ptp(ours), 1e-300)
        return Calibration(np.interp(self.scores, ours, theirs) + beyond, self.log_odds)

    def allowing_for(self, missing: float, hidden: float) -> "Calibration":
        """The curve of the chance of being a missing link, not a hidden one."""
        chances = chance_of_missing(self(self.scores), missing, hidden)
        return Calibration(self.scores, np.log(chances / (1 - chances)))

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
        trend = _trend(pairs, hits)
        # Bins that were pooled get one knot between them, so that the curve is nowhere level.
        is_new = np.append(True, rates[1:] > rates[:-1] * (1 + 1e-9))
        rates, bins = rates[is_new], (np.cumsum(is_new) - 1)[bins]
        pairs, hits = np.bincount(bins, weights), np.bincount(bins, weights * is_link)
        # A bin's rate holds between the score of its typical pair and that of its typical link.
        typical_pair = np.bincount(bins, weights * scores) / pairs
        typical_link = (np.bincount(bins, weights * is_link * scores) + typical_pair) / (hits + 1)
        curve = cls((typical_pair + typical_link) / 2, np.log(rates / (1 - rates)))
        above = np.flatnonzero(scores > curve.scores[-1])
        right = is_link[above[np.argsort(-scores[above], kind="stable")]]
        return curve._continued(np.sort(scores), _borne_out(trend, curve.log_odds[-1], right))

    def _continued(self, scores: Floats, trend: float) -> "Calibration":
        """The curve beyond its last knot, where too few links lie to fill another bin.

        Log-odds rise about evenly with the logarithm of a pair's rank, whatever the scale of the scores, so
        their `trend` in those terms goes on up to the highest of the sorted `scores`, and a little past it.
        """
        rank = max(len(scores) - int(np.searchsorted(scores, self.scores[-1])), 1)
        better = np.unique((rank * 0.5 ** np.arange(1, np.log2(rank) + 1)).astype(int).clip(1))[::-1]
        knots, first = np.unique(scores[len(scores) - better], return_index=True)
        gains = np.log(rank / better[first])[knots > self.scores[-1]]
        knots = np.append(self.scores, knots[knots > self.scores[-1]])
        far = knots[-1] + 3 * max(knots[-1] - np.median(self.scores), abs(knots[-1]) / 10, 1e-9)
        gains = trend * np.append(gains, gains.max(initial=0) + 1)
        return Calibration(np.append(knots, far), np.append(self.log_odds, self.log_odds[-1] + gains))


def _trend(pairs: Array, hits: Array) -> float:
    """What log-odds gain where the rank is e times better, in the bins with the surest third of the links.

    It is taken before bins are pooled, which would make noise look like a rise, and less its standard
    error, since it is carried far beyond those bins.
    """
    pairs, hits = pairs[::-1], hits[::-1] + 0.5
    near = np.cumsum(hits) <= max(hits.sum() / 3, hits[:3].sum())
    if near.sum() < 2:
        return _SLOPES[0]
    ranks, rates = (np.cumsum(pairs) - pairs / 2)[near], (hits / (pairs + 1))[near]
    precision = np.sqrt(hits[near] * (1 - rates))
    (slope, _), errors = np.polyfit(
        np.log(ranks), np.log(rates / (1 - rates)), 1, w=precision, cov="unscaled"
    )
    return float(np.clip(-slope - np.sqrt(errors[0, 0]), *_SLOPES))


def _borne_out(trend: float, log_odds: float, right: Mask) -> float:
    """The likeliest slope up to `trend`, given which pairs above the last knot are `right`, surest first.

    Some scores are at their best below the very top, where hubs or twins that are no link crowd out the
    rest. So the slope may be negative, but only on overwhelming evidence.
    """
    slopes = np.append(np.linspace(_SLOPES[0], trend, 14), -np.linspace(0.1, 2, 20))
    logits = log_odds + slopes[:, None] * np.log(len(right) / np.arange(1, len(right) + 1))
    likelihood = (logits * right - np.logaddexp(0, logits)).sum(axis=1)
    doubt = np.where(slopes > 0, ((slopes - trend) / _SLOPE_DOUBT) ** 2 / 2, _EVIDENCE_TO_FALL)
    return float(slopes[np.argmax(likelihood - doubt)])


def chance_of_missing(rates: Floats, missing: float, hidden: float) -> Floats:
    """From the chance of being a hidden link to that of being a missing one, given the two shares.

    The back-test's graph lacks the links that were missing all along as well as those that it hid, and can
    only count the latter as right. So even a certain link scores there only `countable`. The last factor
    keeps low chances as they were measured: a thinner graph has fewer links left to hide, but the same
    evidence counts for more in it. It fades as a link becomes certain.
    """
    share = countable(missing, hidden)
    true = rates / share
    true = _SUREST * true / (_SUREST**_SHARPNESS + true**_SHARPNESS) ** (1 / _SHARPNESS)
    odds = true / (1 - true) * (1 - share) * (1 - hidden) ** (1 - true)
    return odds / (1 + odds)


def countable(missing: float, hidden: float) -> float:
    """Of the true links that a back-test's graph lacks, the share that the back-test hid and so can count."""
    return (1 - missing) * hidden / (missing + (1 - missing) * hidden)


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
