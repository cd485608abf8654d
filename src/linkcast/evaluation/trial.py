"""One test that every model sits: the graph that it may see, and the pairs that it is asked about."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from linkcast.arrays import Array, Mask, Offsets
from linkcast.graph import Graph
from linkcast.graph.labels import Labelled, Labels

ProtocolName = Literal["ranking", "sampled", "hard", "two-hop"]


@dataclass(frozen=True, eq=False)
class Trial:
    protocol: ProtocolName
    observed: Graph
    """All that a model is given, but for `labels`."""
    test: Labelled
    """The tested links and their non-links. `ranking` has only a sample of the latter here, for the AUC."""
    by_target: Mask | None = None
    """Test pairs that stand in their target's list of sources, not their source's list of targets."""
    validation: Labelled | None = None
    """Other links than the tested ones, with other non-links, to choose settings by."""
    training: Labelled | None = None
    """Only with same-period labels."""
    period: tuple[float, float] | None = None
    """For a split by date: the first time observed, and the first hidden."""
    statistics: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What was hidden, ranked against and left out, a sentence each."""

    @property
    def one_list(self) -> bool:
        return self.protocol == "sampled"

    @property
    def lists(self) -> Array:
        """The list that each test pair stands in."""
        source, target = self.test.pairs.ends
        if self.one_list:
            return np.zeros_like(source)
        return (
            source
            if self.by_target is None
            else np.where(self.by_target, self.observed.size + target, source)
        )

    @property
    def keys(self) -> Offsets:
        """A key per test pair, equal for pairs that are the same link."""
        return self.observed.keys_of(*self.test.pairs.ends)

    @property
    def labels(self) -> Labels | None:
        if self.training is None or self.validation is None:
            return None
        return Labels(self.training, self.validation)
