"""The shapes that walk features take. Each carries eight ways of weighing links through one traversal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from linkcast.arrays import Ids, Singles
from linkcast.features.terrain import Family, Lead, Terrain, View
from linkcast.graph import Pairs
from linkcast.kernels.lanes import Lanes, meet, sharpen, spread, strongest


@dataclass(frozen=True, eq=False)
class Walks(Family):
    """Sums over the walks of two and three steps from source to target, and onward by the heaviest routes.

    The first two steps are pushed from the source, and the target takes the last one backwards.
    """

    terrain: Terrain
    first: Lanes
    second: Lanes
    last: Lanes | None
    squarings: Sequence[int] = ()
    """How often to square each lane after two steps, so that a few close peers outweigh many loose ones."""
    two_step_leads: Mapping[int, float] = field(default_factory=dict)
    """The share of candidates that each of these lanes picks."""
    three_step_leads: Mapping[int, float] = field(default_factory=dict)
    onward: int = 0
    """Further steps to push, each from the `beam` nodes that are heaviest in the lane `guide`."""
    beam: int = 0
    guide: int = 0
    third: Lanes | None = None
    """The links of those steps, if not `second`."""

    def view(self, sources: Ids) -> View:
        size = self.terrain.size
        reaches = [spread(self.first.rows(sources), self.second, size)]
        if self.squarings:
            sharpen(reaches[0].values, np.array(self.squarings))
        for _ in range(max(self.onward, bool(self.three_step_leads))):
            heaviest = strongest(reaches[-1], self.guide, self.beam, sources, self.terrain.only_itself)
            reaches.append(spread(reaches[-1].entries(heaviest), self.third or self.second, size))

        def measure(pairs: Pairs) -> list[Singles]:
            # No walk of two steps joins the two sides.
            skip = self.terrain.graph.bipartite and self.last is not None
            blocks = [] if skip else [meet(reaches[0], pairs.lists, size)]
            if self.last is not None:
                walked = reaches[: self.onward + 1 : 2 if skip else 1]
                blocks += [meet(reach, pairs.lists, size, self.last) for reach in walked]
            return blocks

        leads = [Lead(reaches[0], *lead) for lead in self.two_step_leads.items()]
        return View(measure, leads + [Lead(reaches[1], *lead) for lead in self.three_step_leads.items()])
