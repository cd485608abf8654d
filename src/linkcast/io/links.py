"""What every format is read into, and the way there from a table."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import polars as pl

from linkcast.arrays import Floats
from linkcast.graph import Clock
from linkcast.io.bibliography.papers import Bibliography
from linkcast.io.options import Options
from linkcast.io.tabular import columns, vocabulary
from linkcast.io.tabular.delimited import trimmed
from linkcast.io.tabular.numbers import as_text, read_weights
from linkcast.io.tabular.shapes import check_shape
from linkcast.io.tabular.table import Table, all_match
from linkcast.io.tabular.times import read_times

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_KONECT = re.compile(r"%\s*(sym|asym|bip)\s+\w+\s*")


@dataclass(frozen=True, eq=False)
class Links:
    """Clean columns, with whatever else the input declares."""

    label: str
    source: pl.Series
    target: pl.Series
    weight: Floats | None = None
    time: Floats | None = None
    clock: Clock = Clock.STEPS
    directed: bool = False
    bipartite: bool = False
    nodes: pl.DataFrame | None = None
    """Ids, then attributes."""
    on_target_side: pl.Series | None = None
    """For each of `nodes`, where the input says."""
    features: "csr_array | None" = None
    skipped: dict[str, int] = field(default_factory=dict)
    decisions: tuple[str, ...] = ()
    bibliography: Bibliography | None = None
    """If set, the links are the pairs of each paper's authors, whom `source` will list."""
    heading: frozenset[str] | None = None
    """Of a table with a header: the ends' names if only their places chose them, else empty."""
    is_result: bool = False
    """Whether the table has the columns that `predict` or `score` writes."""

    @classmethod
    def of_papers(cls, label: str, papers: Bibliography, clock: Clock, skipped: dict[str, int]) -> "Links":
        nobody = pl.Series(dtype=pl.String)
        return cls(label, nobody, nobody, None, papers.time, clock, skipped=skipped, bibliography=papers)

    def saying(self, *decisions: str) -> "Links":
        return replace(self, decisions=(*self.decisions, *decisions))

    def as_text(self) -> "Links":
        """With ids as text, as those of every file are."""
        nodes = self.nodes
        if nodes is not None:
            nodes = nodes.with_columns(as_text(nodes.to_series()))
        return replace(self, source=as_text(self.source), target=as_text(self.target), nodes=nodes)


def links_of_table(table: Table, options: Options) -> Links:
    """The links of a table whose header is settled."""
    konect = _KONECT.fullmatch(table.comments[0]) if table.comments else None
    if konect and table.header is None and table.width <= 4:
        table = replace(table, header=["source", "target", "weight", "time"][: table.width])
    table = _without_size_line(table)
    roles = columns.find_roles(table, options)
    table = columns.without_remarks(table, roles)
    check_shape(table, roles)
    ends = [table.columns[roles.source], table.columns[roles.target]]
    if any(end.has_nulls() for end in ends):
        table = table.without(ends[0].is_null() | ends[1].is_null(), "rows that lack an end")
    table = columns.describe(columns.with_clean_ends(table, roles), roles)

    source, target = table.columns[roles.source], table.columns[roles.target]
    links = Links(table.label, source, target, skipped=table.skipped, decisions=table.decisions)
    if table.header:
        names = [vocabulary.plain(name) for name in table.header]
        guessed = roles.by_position and options.source is None and options.target is None
        heading = frozenset({names[roles.source], names[roles.target]} if guessed else ())
        links = replace(links, heading=heading, is_result={"score", "probability"} <= set(names))
    if roles.weight is not None:
        weight, decisions = read_weights(table, roles.weight, options.decimal)
        links = replace(links, weight=weight).saying(*decisions)
    if roles.time is not None and (times := read_times(table, roles.time, options)):
        links = replace(links, time=times[0], clock=times[1]).saying(*times[2])
    if konect:
        return replace(links, directed=konect[1] == "asym", bipartite=konect[1] == "bip")
    return replace(links, directed=_gephi_says_directed(table))


def _without_size_line(table: Table) -> Table:
    """Some files open with their size: 'rows columns entries', or 'nodes links'."""
    if table.header is not None or not table.separator or len(table) < 4:
        return table
    *sizes, count = [cell for cell in table.cells(0) if cell]
    if count != str(len(table) - 1) or not sizes or not sizes[0].isdecimal():
        return table
    rest = table.after(1).counting("size lines", 1)
    is_square = len(sizes) == 2 and sizes[0] == sizes[1]
    # In a short file, a link such as '4 3' could fit by chance.
    if is_square or (len(sizes) == 1 and len(table) > 20 and rest.columns[0].n_unique() <= float(sizes[0])):
        return trimmed(rest)
    return table


def _gephi_says_directed(table: Table) -> bool:
    names = [vocabulary.plain(name) for name in table.header or []]
    if "type" not in names or (kinds := table.columns[names.index("type")]).dtype != pl.String:
        return False
    return all_match(kinds, "(?i)^directed$")
