"""What a family of features is, and the two shapes that most families take."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Ids, Singles
from linkcast.features.terrain import Terrain
from linkcast.graph import Pairs
from linkcast.kernels.lanes import Reach, Step, meet, sharpen, spread, strongest

Measure = Callable[[Pairs], Sequence[Array]]
"""Columns, or blocks of columns, with a row per pair."""


class Lead(NamedTuple):
    """A ranking that a family offers for finding candidates: one lane of what its sources reach."""

    reach: Reach
    lane: int
    share: float = 1.0
    """How long a list it deserves, beside the others."""


class View(NamedTuple):
    """What a family sees from a block of sources. It measures only pairs of those very sources."""

    measure: Measure
    leads: Callable[[], Sequence[Lead]] = tuple


class Family(ABC):
    """Related features of a pair, which share their work. A pair's values never depend on other pairs."""

    signed = False
    """Whether the values lie in a modest range around zero, unlike counts, which want a logarithm."""

    @abstractmethod
    def view(self, sources: Ids) -> View: ...


@dataclass(frozen=True)
class PerPair(Family):
    """Features that need no preparation per source."""

    measure: Measure
    signed: bool = False

    def view(self, sources: Ids) -> View:
        return View(self.measure)


def side_by_side(blocks: Iterable[Array]) -> Singles:
    """Columns, and blocks of columns, as one table."""
    return np.concatenate(
        [block[:, None] if block.ndim == 1 else block for block in blocks], 1, dtype=np.float32
    )


def per_node(*columns: Array, signed: bool = False) -> Family:
    """Measures of single nodes, taken from both ends."""
    table = side_by_side(columns)
    return PerPair(lambda pairs: [table.take(end, 0) for end in pairs.ends], signed)


@dataclass(frozen=True, eq=False)
class Walks(Family):
    """Sums over walks: two steps pushed from the source, then `last`, which the target takes backwards."""

    terrain: Terrain
    first: Step
    second: Step
    last: Step | None = None
    two_steps: bool = True
    """Whether two steps can reach a target, which on a bipartite graph two links cannot."""
    discount_ends: bool = False
    """Whether both ends of a walk take the root of what `second` takes from a node in between."""
    sharpening: tuple[Singles, tuple[int, ...]] | None = None
    """How to `sharpen` what two steps reach, so that a few close nodes outweigh many loose ones."""
    two_step_leads: Mapping[int, float] = field(default_factory=dict)
    """The share of the candidates that each of these lanes picks."""
    three_step_leads: Mapping[int, float] = field(default_factory=dict)
    beam: int = 0
    """A third step is pushed only from so many nodes: the heaviest in the lane `guide`."""
    guide: int = 0
    third: Step | None = None
    """That step, if it is not `last`."""
    four_steps: bool = False
    """Whether to measure the third step and `last` too."""

    def view(self, sources: Ids) -> View:
        size = self.terrain.size
        two = spread(spread(Reach.start(sources), self.first, size), self.second, size)
        if self.sharpening:
            sharpen(two, *self.sharpening)
        three = self._onward(two, sources) if self.four_steps else None

        def measure(pairs: Pairs) -> list[Singles]:
            blocks = [meet(two, pairs.lists, size)] if self.two_steps else []
            if self.last is not None:
                blocks += [meet(reach, pairs.lists, size, self.last) for reach in (two, three) if reach]
            if self.discount_ends:
                factors = np.multiply(*(np.sqrt(self.second.leaving.take(end, 0)) for end in pairs.ends))
                blocks = [block * factors for block in blocks]
            return blocks

        def leads() -> list[Lead]:
            found = [Lead(two, *lead) for lead in self.two_step_leads.items() if self.two_steps]
            if self.three_step_leads:
                further = three or self._onward(two, sources)
                found += [Lead(further, *lead) for lead in self.three_step_leads.items()]
            return found

        return View(measure, leads)

    def _onward(self, two: Reach, sources: Ids) -> Reach:
        step = self.third or self.last
        assert step is not None
        return spread(
            strongest(two, self.guide, self.beam, sources, self.terrain.only_itself), step, self.terrain.size
        )
