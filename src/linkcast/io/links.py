"""What every format is read into."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from linkcast.arrays import Floats, Mask
from linkcast.graph import Clock
from linkcast.io.bibliography.papers import Bibliography
from linkcast.io.layout import Layout
from linkcast.io.tabular.numbers import as_text

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Links:
    """Clean columns, with whatever else the input declares."""

    label: str
    source: pl.Series
    target: pl.Series
    weight: Floats | None = None
    time: Floats | None = None
    clock: Clock = Clock.STEPS
    undated: Mask | None = None
    """The rows whose time is unknown, if any are."""
    relation: pl.Series | None = None
    directed: bool = False
    bipartite: bool = False
    nodes: pl.DataFrame | None = None
    """Ids, then attributes."""
    on_target_side: pl.Series | None = None
    """For each of `nodes`, where the input says."""
    features: "csr_array | None" = None
    skipped: dict[str, int] = field(default_factory=dict)
    layout: Layout = field(default_factory=Layout)
    bibliography: Bibliography | None = None
    """If set, the links are the pairs of each paper's authors, whom `source` will list."""
    heading: frozenset[str] | None = None
    """Of a table with a header: the ends' names if only their values chose them, else empty."""
    is_result: bool = False
    """Whether the table has the columns that `predict` or `score` writes."""

    @classmethod
    def of_papers(
        cls, label: str, papers: Bibliography, clock: Clock, skipped: dict[str, int], layout: Layout
    ) -> "Links":
        nobody = pl.Series(dtype=pl.String)
        return cls(
            label,
            nobody,
            nobody,
            None,
            papers.time,
            clock,
            skipped=skipped,
            layout=layout,
            bibliography=papers,
        )

    def deciding(self, **decisions: Any) -> "Links":
        """With these fields of its layout set."""
        return replace(self, layout=replace(self.layout, **decisions))

    def remarking(self, *remarks: str) -> "Links":
        return self.deciding(remarks=(*self.layout.remarks, *remarks))

    def as_text(self) -> "Links":
        """With ids as text, as those of every file are."""
        nodes = self.nodes
        if nodes is not None:
            nodes = nodes.with_columns(as_text(nodes.to_series()))
        return replace(self, source=as_text(self.source), target=as_text(self.target), nodes=nodes)
