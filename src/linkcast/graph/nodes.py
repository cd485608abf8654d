"""Who the nodes are: their names, sides and attributes."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from linkcast.arrays import Array, Ids, Mask, as_ids
from linkcast.errors import LinkcastError, did_you_mean

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Side = Literal["source", "target"]


@dataclass(frozen=True, eq=False)
class Nodes:
    """Nodes are numbered from 0; every field has a row per node."""

    names: pl.Series
    listed: Mask
    """Known to exist whatever its links, such as from a node table."""
    on_target_side: Mask | None = None
    """Set for two-sided graphs, whose sides may use the same names."""
    table: pl.DataFrame | None = None
    """Numeric, categorical and text attributes."""
    features: "csr_array | None" = None

    def __len__(self) -> int:
        return len(self.names)

    @property
    def have_attributes(self) -> bool:
        return self.table is not None or self.features is not None

    def on(self, side: Side) -> Mask:
        """The nodes that may stand at this end of a pair."""
        if self.on_target_side is None:
            return np.ones(len(self), bool)
        return self.on_target_side if side == "target" else ~self.on_target_side

    def ids(self, nodes: Array) -> pl.Series:
        """These nodes under the caller's own ids and id type, for results."""
        return self.names.gather(nodes)

    def labels(self, nodes: Array) -> pl.Series:
        """These nodes' names as text, for sentences and figures."""
        return self.names.gather(nodes).cast(pl.String)

    def find(self, names: pl.Series, side: Side) -> Ids:
        """The number of each name, or -1 where that side has no such node."""
        numbers = np.flatnonzero(self.on(side))
        known = self.names if len(numbers) == len(self) else self.names.gather(numbers)
        if names.dtype != known.dtype:
            names, known = comparable(names, known)
        found = names.replace_strict(known, pl.Series(numbers), default=-1, return_dtype=pl.Int32)
        return as_ids(found.to_numpy())

    def require(self, names: pl.Series, side: Side) -> Ids:
        """As `find`, but an unknown name is an error that offers the nearest ones."""
        found = self.find(names, side)
        if (found >= 0).all():
            return found
        unknown = names.filter(found < 0).head(1)
        name = str(unknown[0])
        other: Side = "target" if side == "source" else "source"
        if self.find(unknown, other)[0] >= 0:
            raise LinkcastError(f"{name!r} is in the {other} column, but a {side} is needed here.")
        advice = did_you_mean(name, self.labels(np.flatnonzero(self.on(side))))
        raise LinkcastError(
            f"The graph has no node {name!r}.{advice or ' Check the spelling and the columns.'}"
        )

    def with_strangers(self) -> "Nodes":
        """These nodes, then two without name or attributes: one to stand as a source, one as a target."""
        features, table, sides = self.features, self.table, self.on_target_side
        if features is not None:
            features = features.copy()
            features.resize((len(self) + 2, features.shape[1]))
        return replace(
            self,
            names=self.names.extend_constant(None, 2),
            listed=np.append(self.listed, [False, False]),
            on_target_side=None if sides is None else np.append(sides, [False, True]),
            table=None if table is None else pl.concat([table, table.clear(2)]),
            features=features,
        )


def comparable(first: pl.Series, second: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Two columns of names in one type: integers where both are, else text."""
    if first.dtype.is_integer() and second.dtype.is_integer():
        kind = first.dtype if first.dtype == second.dtype else pl.Int128
        return first.cast(kind), second.cast(kind)
    return first.cast(pl.String), second.cast(pl.String)
