"""Which two columns of a table are the ends of its links. Without evidence for a pair, it is refused."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io.options import Options
from linkcast.io.tabular import values, vocabulary
from linkcast.io.tabular.table import Table, all_match

_NARROW = 6
"""The most columns that a table may have for their order to count as evidence."""
_SHARED = 0.2
"""Two columns of text with this much overlap hold the same kind of node."""
_COLUMNS_SEARCHED = 40
_RELATION_WORD = r"^(?:[a-z_/][\w/.:-]*|[A-Z]+(?:_[A-Z]+)+|[A-Z][a-z>][A-Z]|P\d+|<?https?:\S+|[-<=>–→]+)$"


@dataclass(frozen=True)
class Ends:
    source: int
    target: int
    evidence: Literal["flags", "export", "names", "kinds", "values"]
    """'names' are such as source and target, and 'kinds' such as customer and product."""
    relation: int | None = None
    """The column between the ends of a triple."""


def find_ends(table: Table, options: Options, free: list[int], known: pl.Series | None = None) -> Ends | None:
    """The best supported pair among the `free` columns. `known` are names that are surely nodes."""
    places = _without_index(table, free)
    candidates = (_by_names(table, free, places), _by_values(table, options, places), _by_known(table, known))
    return next(
        (ends for found in candidates for ends in found if {ends.source, ends.target} <= {*free}), None
    )


def _by_names(table: Table, free: list[int], places: list[int]) -> Iterator[Ends]:
    if table.header is None:
        return
    header = [name if place in free else "" for place, name in enumerate(table.header)]
    triple, sides = vocabulary.named_triple(header), vocabulary.trusted_sides(header)
    for pair in vocabulary.named_ends(header):
        if table.width > 2 and (_is_period(table, *pair) or _is_provenance(table, *pair)):
            continue
        if sides and not {*sides} & {*pair} and not vocabulary.plain(header[pair[1]]).startswith("target"):
            rivals = " or ".join(" and ".join(map(table.title, it)) for it in (sides, pair))
            raise LinkcastError(
                f"{table.label}: the ends may be {rivals}. Name them with --source and --target."
            )
        yield Ends(*pair, "names", triple[1] if triple and triple[::2] == pair else None)
    if sides:
        yield Ends(*sides, "kinds")
    for place in places:
        if (other := vocabulary.twin(header, place)) is not None and _twins_are_ends(
            table, place, other, places
        ):
            yield Ends(place, other, "names")
    with_kind = [place for place in places if vocabulary.kind(header[place])]
    if len(with_kind) < 2:
        return
    first, second, *more = with_kind
    sides = vocabulary.as_sides(header, first, second)
    if sides and ([first, second] == places[:2] or (not more and len(places) <= _NARROW)):
        yield Ends(*sides, "kinds")
    elif [first, second] == places[:2] and vocabulary.kind(header[first]) != "basket":
        is_one_kind = not more or values.overlap(table.columns[first], table.columns[second]) >= _SHARED
        if is_one_kind and vocabulary.kind(header[second]) != "basket":
            yield Ends(first, second, "kinds")


def _twins_are_ends(table: Table, first: int, second: int, places: list[int]) -> bool:
    """Not so in 'student, test1, test2', where they describe the column before them."""
    name = table.name(places[0])
    is_about = vocabulary.kind(name) in ("user", "person") or vocabulary.plain(name) == "name"
    if (first != places[0] and is_about) or holds_more_nodes(table, first, second, places):
        return False
    pair = table.columns[first], table.columns[second]
    return first in places[:2] or (values.kind(pair[0]) == "text" and values.overlap(*pair) >= _SHARED)


def _is_period(table: Table, start: int, end: int) -> bool:
    """Whether 'from' and 'to' are dates or years."""
    first, last = (values.sample(table.columns[place]) for place in (start, end))
    if values.kind(first) == "date":
        return True
    years = all(all_match(column, r"^(?:1[89]|20)\d\d(?:\.0)?$") for column in (first, last))
    return years and min(start, end) > 0


def _is_provenance(table: Table, source: int, target: int) -> bool:
    """Whether 'source' says where a row came from, as in 'drug, target, source'."""
    columns = table.columns
    if not 0 < target < source or values.distinct(columns[source]) >= values.distinct(columns[target]):
        return False
    return not values.overlap(columns[source], columns[target])


def _by_values(table: Table, options: Options, places: list[int]) -> Iterator[Ends]:
    if len(places) < 2:
        return
    first, second, *others = places
    if others and _is_triple(table, first, second, others[0]):
        if len(places) <= _NARROW and not holds_more_nodes(table, first, others[0], others[1:]):
            yield Ends(first, others[0], "values", relation=second)
        return
    kinds = [values.kind(table.columns[place]) for place in places[: _NARROW + 1]]
    if not others:  # under names that say nothing, numbers beside text are more likely a count than ids
        is_mixed = table.header is not None and {*kinds} == {"text", "integer"} and not options.bipartite
        if not is_mixed or values.overlap(table.columns[first], table.columns[second]):
            yield Ends(first, second, "values")
        return
    if holds_more_nodes(table, first, second, others):
        return
    is_plain = len(places) <= _NARROW and "text" not in kinds[2:]
    if is_plain and (kinds[0] == kinds[1] or options.bipartite):
        yield Ends(first, second, "values")
    elif kinds[0] == kinds[1] and (kinds[0] == "text" or len(places) <= _NARROW):
        if values.overlap(table.columns[first], table.columns[second]) >= _SHARED:
            yield Ends(first, second, "values")
    elif is_plain and values.overlap(table.columns[first], table.columns[second]) >= _SHARED:
        yield Ends(first, second, "values")


def _is_triple(table: Table, *places: int) -> bool:
    """Whether rows read 'Ana knows Bo': the outer columns are alike, and the middle one is unlike them."""
    first, middle, last = (table.columns[place] for place in places)
    kinds = [values.kind(column) for column in (first, middle, last)]
    if kinds[0] != kinds[2] or kinds[0] not in ("integer", "text"):
        return False
    counts = [values.distinct(column) for column in (first, middle, last)]
    if kinds == ["integer"] * 3:
        return _is_numbered_triple(first, middle, last)
    if kinds[1] == "text" and max(values.overlap(middle, end) for end in (first, last)) >= _SHARED:
        return False
    if vocabulary.named([table.name(places[1])], "relation"):
        return True
    is_word = table.header is None and all_match(values.sample(middle), _RELATION_WORD)
    if kinds[0] == "text" and values.overlap(first, last) >= _SHARED:
        return kinds[1] != "text" or counts[1] <= counts[2] or is_word or 4 * counts[1] < len(table)
    if kinds[0] == "integer" and not values.overlap(first, last):
        return False
    return is_word and 2 * counts[1] <= min(counts[::2])


def _is_numbered_triple(*columns: pl.Series) -> bool:
    """Every number is also some node's id, so only ranges tell: the outer two agree, the middle differs."""
    first, middle, last = (values.largest(column) for column in columns)
    counts = [values.distinct(column) for column in columns]
    agree = min(first, last) >= 0.8 * max(first, last) and max(counts[::2]) <= 3 * min(counts[::2])
    differs = 2 * middle <= min(first, last) or (
        middle >= 2 * max(first, last) and counts[0] == counts[2] >= 10
    )
    return agree and differs and min(counts[::2]) >= 6 and values.overlap(columns[0], columns[2]) >= _SHARED


def holds_more_nodes(table: Table, source: int, target: int, places: list[int]) -> bool:
    """Whether further columns hold nodes too, as in an adjacency list, so that no two are the ends."""
    ends = [table.columns[source], table.columns[target]]
    stem = re.sub(r"\d+", "", table.name(target))
    for place in [place for place in places if place not in (source, target)][:_NARROW]:
        column = table.columns[place]
        is_sibling = re.sub(r"\d+", "", table.name(place)) == stem  # as all columns without a header are
        if is_sibling and stem and re.sub(r"\d+", "", table.name(source)) != stem:  # 'name, friend1, friend2'
            return True
        if (kind := values.kind(column)) == "text":
            ragged = table.header is None and table.layout.separator == " " and column.has_nulls()
            shared = max(values.share_among(values.sample(column), end) for end in ends)
            if ragged or shared >= 0.5 or (is_sibling and column.has_nulls() and table.is_ragged):
                return True
        elif kind == "integer" and is_sibling and values.kind(ends[1]) == "integer":
            if column.has_nulls() and table.is_ragged:
                return True
            varied = 2 * values.distinct(column) > values.distinct(ends[1]) > 3
            if varied and values.never_repeats(ends[0]) and values.overlap(column, ends[1]) >= 0.5:
                return True
    return False


def _by_known(table: Table, known: pl.Series | None) -> Iterator[Ends]:
    if known is None:
        return
    columns = enumerate(table.columns[:_COLUMNS_SEARCHED])
    places = [place for place, column in columns if values.share_among(values.sample(column), known) >= 0.5]
    if len(places) == 2:
        yield Ends(places[0], places[1], "values")


def _without_index(table: Table, free: list[int]) -> list[int]:
    """The free columns but for empty ones and a leading one of row numbers."""
    filled = [place for place in free if table.columns[place].null_count() < len(table)]
    free = filled if len(filled) > 1 else free
    if len(free) < 3:
        return free
    first, second, third = (table.columns[place] for place in free[:3])
    if not values.sample(first).is_unique().all():
        return free
    name, counts = table.name(free[0]), values.counts_rows(first)
    is_unnamed = not vocabulary.plain(name).strip("unamed0")
    if any(table.header or []) and vocabulary.is_index(name) and (counts or is_unnamed):
        return free[1:]
    is_id = vocabulary.plain(name) in ("id", "edgeid", "linkid")
    if (is_id or (counts and values.kind(second) == "text")) and values.overlap(second, third):
        return free[1:]
    return free
