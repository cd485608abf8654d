"""The last check on a table's ends, which catches what their names and order made look right."""

import polars as pl

from linkcast.io import limits
from linkcast.io.tabular import values, vocabulary
from linkcast.io.tabular.ends import Ends
from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.refusal import unrecognised
from linkcast.io.tabular.roles import Roles
from linkcast.io.tabular.table import NUMBER, Table, all_match

SOME_ROWS = 10
"""In fewer rows than this, ids that never repeat and columns of one value prove nothing."""
_ROUNDED = r"^-?\d[.,]\d{1,5}E\+(?:1[1-9]|[2-9]\d)$|^-?\d\.\d{6,}[eE]\+?(?:1[6-9]|[2-9]\d)$|^9\d{15}\.0$"


def check_not_printed(table: Table) -> None:
    """Refuse rows that each open a bracket which their first cell does not close."""
    if not table.typed and all_match(values.sample(table.columns[0]), r"^[\[({][^\])}]*$"):
        raise table.error(
            0,
            "this looks like a printed tuple or list, whose brackets would become part of the names. "
            "Write a row per link, such as 'Ana,Bo', with quotes around names that hold the separator.",
        )


def check_cells(table: Table, roles: Roles) -> None:
    """Refuse rows that were not split into the cells that their writer meant."""
    if table.typed or not len(table):
        return
    named, ends = table.header_width, roles.ends
    if named is None or not 1 < named < table.width:
        return
    extra = table.columns[named]
    if named == 2 and not extra.has_nulls() and all_match(extra, NUMBER):
        return  # a column of numbers that the header leaves out
    if max(place or 0 for place in roles.used) < named - 1:  # if the last column spilt, nothing is lost
        numbered = all(values.kind(table.columns[end]) == "integer" for end in (ends.source, ends.target))
        if (numbered and roles.weight is None) or (
            ends.evidence != "values" and extra.str.contains(" ").all()
        ):
            return
    check_no_spill(table)


def check_no_spill(table: Table) -> None:
    """A row longer than the header has a separator inside a cell, which shifts the cells after it."""
    if (named := table.header_width) is not None and 1 < named < table.width:
        longer = pl.select(pl.any_horizontal(c.is_not_null() for c in table.columns[named:])).to_series()
        if longer.any():
            raise table.error(
                longer.arg_true()[0],
                f"there are more cells than the header's {named}. Put quotes around a name or number that "
                "holds the separator, or give every column a name.",
            )


def check_names(table: Table, place: int) -> None:
    """Refuse ids that are too long, or that were rounded on their way here, so that several became one."""
    column = table.columns[place]
    way_out = "so different nodes would be merged. Export the table again, with that column as text."
    if column.dtype.is_float():
        exact = 2.0 ** (24 if column.dtype == pl.Float32 else 53)
        table.refuse(
            column.abs() >= exact, place, f"is too long an id for a floating-point number, {way_out}"
        )
    if column.dtype != pl.String:
        return
    table.refuse(
        column.str.len_bytes() > limits.NAME_BYTES,
        place,
        f"is longer than a name may be ({limits.NAME_BYTES:,} bytes). Check the separator and the columns.",
    )
    if not table.typed and (cells := values.sample(column)).str.contains(_ROUNDED).sum() > len(cells) / 100:
        table.refuse(
            column.str.contains(_ROUNDED),
            place,
            f"is a long id that a spreadsheet has rounded, {way_out}",
        )


def check_ends(table: Table, ends: Ends) -> None:
    """Refuse ends that the reader chose, if one is no column of nodes, or if most rows give no link."""
    source, target = table.columns[ends.source], table.columns[ends.target]
    bare = source.is_null() & target.is_not_null()
    if not table.typed and 2 * bare.sum() > len(table) and not bare[0]:
        raise table.error(
            bare.arg_true()[0],
            f"{table.title(ends.source)} is empty here and in most rows, as in a pivot table. "
            "If that means the name above, repeat it in every row; otherwise remove those rows.",
        )
    if ends.evidence in ("flags", "export"):
        return
    step = len(table) // 10_000 + 1
    first, second = (as_text(end.gather_every(step)) for end in (source, target))
    useless = int(((first.is_null() != second.is_null()) | (first == second)).sum())
    if len(table) >= SOME_ROWS and useless > len(first) / 2:
        titles = f"{table.title(ends.source)} and {table.title(ends.target)}"
        raise unrecognised(table, f"in most rows, {titles} are the same or one of them is empty")
    comments = table.skipped.get("comments", 0) - len(table.comments)
    if comments >= SOME_ROWS and comments > len(table) / 10:
        raise unrecognised(table, f"{comments:,} comments stand among its rows, and may be part of the data")
    if ends.evidence != "names" and (cause := _unfit(table, ends)):
        raise unrecognised(table, cause)


def _unfit(table: Table, ends: Ends) -> str | None:
    """Why one of the ends is no column of nodes, if it is not."""
    places = sorted((ends.source, ends.target))
    first, second = (table.columns[place] for place in places)
    kinds = [values.kind(first), values.kind(second)]
    for place, kind in zip(places, kinds, strict=True) if ends.evidence == "values" else ():
        if vocabulary.named([table.name(place)], "measurement") and kind != "text":
            return f"{table.title(place)} is a measurement"
        if vocabulary.named([table.name(place)], "attribute"):
            return f"{table.title(place)} describes a row, and names no node"
        if vocabulary.kind(table.name(place)) == "basket" and table.width > 2:
            return f"{table.title(place)} groups the rows, as an order's number does"
        if kind in ("decimal", "date") and values.overlap(first, second) < 0.2:
            return f"{table.title(place)} holds {'dates' if kind == 'date' else 'measurements'}"
    is_id = vocabulary.plain(table.name(places[0])) in ("id", "name", "key", "node", "nodeid")
    is_long = len(table) >= SOME_ROWS
    suspect = is_id or (is_long and (table.width > 2 or kinds[0] != kinds[1] or ends.evidence == "kinds"))
    if suspect and len(table) > 1 and values.never_repeats(first):
        points_back = values.overlap(first, second) >= (0.9 if kinds[1] == "integer" and is_id else 0.01)
        if not points_back:
            return f"{table.title(places[0])} never repeats, like a row id"
    if ends.evidence == "values" and table.width > 2 and is_long:
        few = values.distinct(second) <= 3 < values.distinct(first) / 2
        if few and (kinds[1] == "integer" or not values.overlap(first, second)):
            return f"{table.title(places[1])} has only a few values, as a type of link does"
    return None
