"""Links and non-links to learn from and to validate on."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from linkcast.arrays import Array, Ids, Mask
from linkcast.errors import LinkcastError, counted
from linkcast.graph import Graph, Split
from linkcast.graph.sampling import random_targets

_FEWEST_LINKS = 10
_VALIDATED_SHARE = 0.05
_FEWEST_VALIDATED, _MOST_VALIDATED = 50, 2000
_DRAWS = 30


@dataclass(frozen=True, eq=False)
class Examples:
    """Pairs, and whether each is a link."""

    source: Ids
    target: Ids
    linked: Mask

    @classmethod
    def around(cls, graph: Graph, links: tuple[Ids, Ids], rng: Generator, per_link: int = 1) -> "Examples":
        """`links`, and `per_link` times as many random pairs that are not links of `graph`."""
        count, found = len(links[0]), [links]
        wanted = missing = per_link * count
        for attempt in range(_DRAWS):  # only a dense graph needs a second
            asked = rng.choice(graph.sources, (missing + missing // 8 + 8) * (1 + attempt))
            found.append(random_targets(graph, graph.targets, asked, 1, rng)[0].ends)
            if (missing := missing - len(found[-1][0])) <= 0:
                break
        if missing == wanted:
            raise LinkcastError("Too few pairs are unlinked to learn from. Use a heuristic such as l3.")
        source, target = (np.concatenate(ends)[: count + wanted] for ends in zip(*found, strict=True))
        return cls(source, target, np.arange(len(source)) < count)

    def __len__(self) -> int:
        return len(self.linked)

    def __getitem__(self, keep: Array | slice) -> "Examples":
        return Examples(self.source[keep], self.target[keep], self.linked[keep])

    def loss(self, scores: Tensor) -> Tensor:
        """The mean cross-entropy."""
        return binary_cross_entropy_with_logits(scores, torch.from_numpy(self.linked).to(scores))

    def auc(self, scores: Tensor) -> float:
        """The chance that a link outscores a non-link, ties counting half; NaN if a score is not finite."""
        values = scores.cpu().numpy()
        if not np.isfinite(values).all():
            return np.nan
        links, others = np.sort(values[self.linked]), np.sort(values[~self.linked])
        beaten = np.searchsorted(others, links, "left") + np.searchsorted(others, links, "right")
        return float(beaten.mean() / (2 * len(others)))


def hold_out(graph: Graph, rng: Generator, per_link: int) -> tuple[Graph, Examples]:
    """The graph to train on, and examples to validate on that it knows nothing of."""
    count = graph.link_count
    require_links(count)
    hidden = min(max(_VALIDATED_SHARE * count, _FEWEST_VALIDATED), _MOST_VALIDATED, count / 5)
    split = Split.at_random(graph, hidden / count, rng)
    known = split.without_newcomers()
    links = (known if len(known.hidden_keys) else split).hidden_links
    return split.observed, Examples.around(graph, links, rng, per_link)


def require_links(count: int) -> None:
    if count < _FEWEST_LINKS:
        raise LinkcastError(
            f"The graph has too few links to train a network on: {counted(count, 'link')} can serve as "
            f"examples, and {_FEWEST_LINKS} are needed. Use a heuristic such as l3."
        )


def some_links(links: tuple[Ids, Ids], most: int, rng: Generator) -> tuple[Ids, Ids]:
    """All of `links`, or a random `most` of them."""
    source, target = links
    if len(source) <= most:
        return links
    chosen = np.sort(rng.choice(len(source), most, replace=False, shuffle=False))
    return source[chosen], target[chosen]
