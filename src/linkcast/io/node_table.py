"""A table of nodes: their ids, sides and attributes."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from linkcast.arrays import distinct
from linkcast.errors import LinkcastError, counted, shown
from linkcast.graph.nodes import column_of, comparable, places_in
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular import checks, vocabulary
from linkcast.io.tabular.frames import is_a
from linkcast.io.tabular.header import with_header
from linkcast.io.tabular.load import read_table
from linkcast.io.tabular.numbers import as_text, refuse_open_mark, to_numbers
from linkcast.io.tabular.table import Table, all_match, blank

_LARGEST = float(np.finfo(np.float32).max)
_SPREADSHEET_ERROR = r"^#[A-Z/0]+[!?]$"
_SIDE_COLUMNS = ("side", "bipartite", "type")
# What Gephi and others compute from all the links, hidden ones too. Some, such as communities, cannot be
# told by their values, as `derived_columns` tells the rest.
_FROM_LINKS = re.compile(
    r"(?:weighted)?(?:in|out)?degree|modularity(?:class)?|.*centrality|betweenness|closeness|pageranks?|"
    r"eccentricity|triangles|clustering|authority|hub|componentnumber|strongcompnum"
)
_SIDES = {"source": False, "0": False, "false": False, "target": True, "1": True, "true": True}


def with_node_table(links: Links, data: Any, options: Options, bipartite: bool) -> Links:
    """The links with a table of nodes, which takes the place of any that their own file had."""
    known = pl.concat([end.rename("name") for end in comparable(links.source, links.target)]).unique()
    if is_a(data, "pandas", "DataFrame") and not is_a(data.index, "pandas", "RangeIndex"):
        data = data.reset_index(allow_duplicates=True)
    if isinstance(data, list | tuple | set | range) and not any(
        isinstance(row, list | tuple | dict) for row in data
    ):
        data = column_of(data)
    own = Options(decimal=options.decimal)
    table = with_header(read_table(data, "the node table", own, one_column=True), own, "nodes", known)
    if not len(table):
        raise LinkcastError(f"{table.label} lists no nodes. Give a row per node, with its id first.")
    place = _id_column(table, known)
    table = _without_remarks(table, place, known)
    ids = table.columns[place]
    checks.check_names(table, place)
    if ids.dtype == pl.String:
        ids = _as_in_links(ids, known)
    if not (found := _matches(ids, known)) and len(known):
        example = shown(ids.drop_nulls()[0]) if ids.count() else "empty cells"
        raise LinkcastError(
            f"No id in {table.label} is a node of {links.label}: it has {example}, "
            f"where the links have {shown(links.source[0])}. Put the ids first, spelt as in the links."
        )
    sides, side_place = sides_of(table, strict=True) if bipartite else (None, None)
    others = [p for p in range(table.width) if p not in (place, side_place) and not _is_row_numbers(table, p)]
    nodes, decisions = attributes(ids, table, others, options)
    if not table.typed:
        decisions.append(f"The node table has {'a' if table.header else 'no'} header.")
    decisions.append(
        f"The node table lists {counted(ids.count(), 'node')} in {table.title(place)}, "
        f"with {counted(nodes.width - 1, 'attribute')}."
    )
    if found < len(known):
        decisions.append(f"The node table lacks {len(known) - found:,} of the names in the links.")
    if ids.has_nulls():
        decisions.append(f"The node table has {counted(ids.null_count(), 'row')} without an id, left unused.")
    _check_repeats(table, nodes, sides)
    if bipartite and sides is None and nodes.width > 1:
        check_sides_apart(links, ids, table.label)
    return replace(links, nodes=nodes, on_target_side=sides, features=None).remarking(*decisions)


def _matches(ids: pl.Series, known: pl.Series) -> int:
    """How many of the known names are among these ids."""
    places = places_in(known, ids)
    return len(distinct(places[places >= 0]))


def _as_in_links(ids: pl.Series, known: pl.Series) -> pl.Series:
    """Ids as the links spell them, where they are the same names to the eye."""
    if known.dtype != pl.String or known.is_empty():
        return ids
    places = places_in(known, ids)
    spelt = known.gather(np.maximum(places, 0))
    return spelt.zip_with(pl.Series(places >= 0) & ~spelt.is_in(ids.implode()), ids)


def _id_column(table: Table, known: pl.Series) -> int:
    """The first column, unless one named like an id, or after row numbers, fits the links better."""
    places = [0, *vocabulary.named(table.header or [], "id")]
    if table.width > 1 and _is_row_numbers(table, 0):
        places = [*places[1:], 1, 0]
    best = max(places, key=lambda place: _matches(table.columns[place], known))
    if _matches(table.columns[best], known) or table.width > 50:
        return best
    return max(range(table.width), key=lambda place: _matches(table.columns[place], known))


def _is_row_numbers(table: Table, place: int) -> bool:
    if place or not table.header or not vocabulary.is_index(table.header[0]):
        return False
    return all_match(as_text(table.columns[0]), r"^\d+$") and table.columns[0].n_unique() == len(table)


def _without_remarks(table: Table, place: int, known: pl.Series) -> Table:
    if table.typed:
        return table
    first = table.columns[0]
    unknown = ~table.columns[place].is_in(known.cast(pl.String).implode()).fill_null(False)
    is_total = first.str.contains("(?i)^(?:grand )?totals?:?$") & (table.rows == table.rows[-1])
    table = table.without((first.str.contains(r"^(?:[#%](?: |$)|```)") | is_total) & unknown, "comments")
    if table.header_width is not None and table.header_width < table.width:
        table.refuse(
            table.columns[table.header_width].is_not_null(),
            table.header_width,
            "lies beyond the header. Put quotes around text that holds the separator, or name the column.",
        )
    return table


def sides_of(table: Table, *, strict: bool) -> tuple[pl.Series | None, int | None]:
    """Whether each row is a node of the target side, and the column that says so, if one does."""
    for place, name in enumerate(table.header or []):
        if name.lower() in _SIDE_COLUMNS:
            words = as_text(table.columns[place]).str.to_lowercase().str.strip_suffix(".0")
            sides = words.replace_strict(_SIDES, default=None, return_dtype=pl.Boolean)
            if sides.n_unique() == 2 == sides.drop_nulls().n_unique() or (
                strict and name.lower() != "type" and sides.count()
            ):
                table.refuse(sides.is_null(), place, "is no side. Write 'source' or 'target'.")
                return sides, place
    return None, None


def check_sides_apart(links: Links, ids: pl.Series, label: str) -> None:
    """Attributes of 'id 7' are of no use where each side has a node 7."""
    source, target = comparable(links.source.unique(), links.target.unique())
    shared, ids = comparable(source.filter(source.is_in(target.implode())), ids)
    if len(both := shared.filter(shared.is_in(ids.implode())).sort()):
        raise LinkcastError(
            f"{label}: {shown(both[0])} is a node on both sides, so its row could describe either. "
            "Give --nodes a column 'side' that says 'source' or 'target'."
        )


def attributes(
    ids: pl.Series, table: Table, places: list[int], options: Options
) -> tuple[pl.DataFrame, list[str]]:
    """Ids, then the attributes that hold anything, under distinct names; and a sentence on any left out."""
    frame, computed = {"": ids}, []
    for place in places:
        name = (table.header[place] if table.header else "") or f"column {place + 1}"
        column = _attribute(table, place, options.decimal)
        if column.dtype.is_numeric() and _FROM_LINKS.fullmatch(vocabulary.plain(name)):
            computed.append(shown(name))
        elif column.count():
            frame[name if name not in frame else f"{name} ({place + 1})"] = column
    remark = f"Not used, since the links themselves give it: {', '.join(computed)}. --features would use it."
    return pl.DataFrame(frame), [remark] if computed else []


def _attribute(table: Table, place: int, decimal: str | None) -> pl.Series:
    """A column as numbers if it holds numbers, else as text; null where a node has no value."""
    column = table.columns[place]
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.epoch("s").cast(pl.Float64)
    if column.dtype == pl.Object or column.dtype.is_nested():  # a list of keywords, say
        cells = [", ".join(map(str, c)) if isinstance(c, list | tuple | set) else c for c in column.to_list()]
        column = as_text(column_of(cells))
    if not column.dtype.is_numeric() and column.dtype != pl.Boolean:
        column = as_text(column).str.normalize("NFC")
        if table.typed or column.str.contains(r"^0\d+$").any():  # '007' is a code
            return column
    numbers, mark = to_numbers(column, decimal)
    words = numbers.is_null() & ~blank(column)
    if words.any():
        errors = all_match(column.filter(words), _SPREADSHEET_ERROR) and numbers.count()
        if errors or (words.sum() <= 0.1 * numbers.count() and numbers.n_unique() > 10):
            table.refuse(
                words, place, "is not a number, as the rest of that column is. Correct it, or empty it."
            )
        return column
    if mark is None:
        refuse_open_mark(table, place)
    table.refuse(numbers.abs() > _LARGEST, place, "is infinite, or too large. Correct it, or empty it.")
    return numbers


def _check_repeats(table: Table, nodes: pl.DataFrame, sides: pl.Series | None) -> None:
    """A node may be listed again, but not described otherwise."""
    keys = pl.DataFrame({"id": as_text(nodes.to_series()), "side": False if sides is None else sides})
    again = ~keys.select(pl.struct(pl.all()).is_first_distinct()).to_series() & keys["id"].is_not_null()
    if again.any():
        whole = keys.hstack([column.rename(str(p)) for p, column in enumerate(nodes.get_columns()[1:])])
        differs = again & whole.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        if differs.any():
            index = differs.arg_true()[0]
            first = (keys["id"] == keys["id"][index]).arg_true()[0]
            raise table.error(
                index,
                f"{shown(keys['id'][index])} is also in row {table.rows[first]}, with other attributes. "
                "Keep one row per node.",
            )
