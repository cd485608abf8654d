"""Pairs whose answers are known."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Mask, pack
from linkcast.graph.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Labelled:
    """Pairs, and whether each is a link that the observed graph lacks."""

    pairs: Pairs
    is_link: Mask

    @classmethod
    def of(cls, links: tuple[Array, Array], non_links: tuple[Array, Array]) -> "Labelled":
        """The pairs by source and target, so that their order betrays no answer."""
        source, target = (np.concatenate(ends) for ends in zip(links, non_links, strict=True))
        keys = pack(source, target)
        order = np.argsort(keys)
        return cls(Pairs.of_keys(keys[order]), order < len(links[0]))


class Labels(NamedTuple):
    """Answers from the test period, for other sources than the tested ones."""

    training: Labelled
    validation: Labelled
