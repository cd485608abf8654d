"""What each column of a table of links means, and whether the table is one at all."""

from dataclasses import dataclass, replace

import polars as pl

from linkcast.errors import LinkcastError, did_you_mean
from linkcast.io import limits
from linkcast.io.options import Column, Options
from linkcast.io.tabular import vocabulary
from linkcast.io.tabular.delimited import MARKS, REMARK
from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.table import NUMBER, Table, all_match, shown

_SAMPLE_ROWS = 2000
_ROLES = ("source", "target", "time", "weight")
SAY_WHICH = "name the two ends with --source and --target"


@dataclass(frozen=True)
class Roles:
    source: int
    target: int
    time: int | None
    weight: int | None
    by_position: bool
    """Whether nothing but their places says that these are the ends."""


def find_roles(table: Table, options: Options) -> Roles:
    """Flags come first, then the columns' names, then their order."""
    if table.width < 2:
        example = f" ({shown(table.columns[0][0])})" if len(table) and table.width else ""
        raise LinkcastError(
            f"{table.label} has one column{example}, but a link needs two. "
            "Give a row per link, such as 'Ana,Bo', or say what separates the cells with --separator."
        )
    header = table.header or [""] * table.width
    given = {role: given_column(table, role, getattr(options, role)) for role in _ROLES}
    taken = [place for place in given.values() if place is not None]
    if len(set(taken)) < len(taken):
        raise LinkcastError(f"{table.label}: one column is given two meanings. Give each flag its own.")
    source, target, time, weight = (
        _found(table, role, taken) if getattr(options, role) is None else given[role] for role in _ROLES
    )
    ends = vocabulary.named_ends(header)
    if given["source"] is None and given["target"] is None and ends and not {*ends} & {*taken}:
        source, target = ends
        if min(ends) > 1 and vocabulary.twin(header, 0) == 1 and "target" not in header[target].lower():
            source, target = 0, 1  # 'person1, person2, from, to'
    if source is not None and target is not None:
        return Roles(source, target, time, weight, by_position=False)

    free = _without_index(table, [p for p in range(table.width) if p not in (*taken, time, weight)])
    if len(free) < [given["source"], given["target"]].count(None):
        others = " and ".join(table.title(place) for place in (time, weight) if place is not None)
        raise LinkcastError(
            f"{table.label} has one column beside {others}, but a link needs two. "
            f"Add the other, or {SAY_WHICH}."
        )
    if given["source"] is not None or given["target"] is not None:
        source, target = (free[0] if end is None else end for end in (given["source"], given["target"]))
        return Roles(source, target, time, weight, by_position=True)
    for place in free[:2]:
        if (other := vocabulary.twin(header, place)) in free and other is not None:
            if place != free[0] and _sample(table, place).is_in(_sample(table, free[0]).implode()).any():
                break  # 'person, friend1, friend2'
            return Roles(place, other, time, weight, by_position=False)
    first, second = free[1::-1] if free[1] == source or free[0] == target else free[:2]
    return Roles(first, second, time, weight, by_position=True)


def _found(table: Table, role: str, taken: list[int]) -> int | None:
    places = [place for place in vocabulary.named(table.header or [], role) if place not in taken]
    if role == "time":  # a time of day orders nothing
        places = [place for place in places if not all_match(_sample(table, place), r"^\d\d?:\d\d")]
    return next(iter(places), None)


def _sample(table: Table, place: int) -> pl.Series:
    return as_text(table.columns[place].head(_SAMPLE_ROWS))


def given_column(table: Table, role: str, column: Column) -> int | None:
    """The place of a column that the caller named or numbered."""
    if column is None or column is False:
        return None
    header, name = table.header or [], str(column).strip()
    if (
        name.isdecimal()
        and 1 <= int(name[:9]) <= table.width
        and not (name in header and table.typed and isinstance(column, str))
    ):
        return int(name) - 1
    for spelling in (str, str.casefold, vocabulary.plain):
        if spelling(name) and spelling(name) in (names := [spelling(other) for other in header]):
            return names.index(spelling(name))
    if name.lower() == "none" and role in ("time", "weight"):
        return None
    choice = f"one of {', '.join(map(shown, header[:20]))}, or " if header else ""
    raise LinkcastError(
        f"{table.label} has no column {name!r}.{did_you_mean(name, header)} "
        f"--{role} takes {choice}a position from 1 to {table.width}."
    )


def _without_index(table: Table, free: list[int]) -> list[int]:
    """The free columns but for empty ones and a leading one of row numbers."""
    filled = [place for place in free if table.columns[place].null_count() < len(table)]
    free = filled if len(filled) > 1 else free
    if len(free) < 3:
        return free
    first, second, third = (_sample(table, place) for place in free[:3])
    if first.n_unique() < len(first):
        return free
    name = table.header[free[0]] if table.header and any(table.header) else None
    counts = all_match(first, r"^\d+$") and (first.cast(pl.Int64, strict=False).diff() == 1).all()
    if (
        name is not None
        and vocabulary.is_index(name)
        and (counts or not vocabulary.plain(name).strip("unamed0"))
    ):
        return free[1:]
    is_id = name is not None and vocabulary.plain(name) in ("id", "edgeid", "linkid")
    if second.is_in(third.implode()).any() and (is_id or (counts and not all_match(second, NUMBER))):
        return free[1:]
    if is_id and counts and len(first) > 2 and not second.is_in(first.implode()).all():
        raise LinkcastError(f"{table.label}: {shown(name)} may number the rows or name nodes; {SAY_WHICH}.")
    return free


def describe(table: Table, roles: Roles) -> Table:
    """The table with its columns' meanings among its decisions."""
    table = table.saying(ends_sentence(table.title(roles.source), table.title(roles.target)))
    if roles.weight is not None:
        table = table.saying(f"Weights are in {table.title(roles.weight)} (--weight).")
    used = (roles.source, roles.target, roles.time, roles.weight)
    unused = [p for p in range(table.width) if p not in used and table.columns[p].null_count() < len(table)]
    if not unused:
        return table
    listing = ", ".join(map(table.title, unused[:8])) + (
        f" and {len(unused) - 8} more" if len(unused) > 8 else ""
    )
    return table.saying(f"Not used: {listing} (--weight or --time would use one).")


def ends_sentence(source: str, target: str) -> str:
    return f"Links join {source} and {target} (--source, --target)."


def without_remarks(table: Table, roles: Roles) -> Table:
    """Without comments among the rows, and a spreadsheet's row of totals below them."""
    if table.typed or not len(table):
        return table
    first, ends = table.columns[0], [table.columns[roles.source], table.columns[roles.target]]
    if len(table) > 1 and str(first[-1]).lower().rstrip(":") in ("total", "totals", "sum", "grand total"):
        is_last = table.rows == table.rows[-1]
        if (
            sum(int((end == first[-1]).sum()) for end in ends) <= 1
            and table.width > 2
            and ends[1][-1] is None
        ):
            return without_remarks(table.without(is_last, "rows of totals"), roles)
    marked = pl.select(pl.any_horizontal(first.str.starts_with(mark) for mark in MARKS)).to_series()
    if not marked.any():
        return table
    # '#tag' is a name, unless the other ids are numbers; '# note' is not, unless it is also a target.
    spaced = first.str.contains(REMARK.pattern) & ~first.is_in(ends[1].implode())
    numbered = all_match(first.filter(~marked), r"^\d+$") and marked.sum() < len(table) / 2
    return table.without(marked if numbered else spaced | (marked & ends[1].is_null()), "comments")


def with_clean_ends(table: Table, roles: Roles) -> Table:
    """The table with its ends checked, and '12.0' as '12' where the other end shows that ids are whole."""
    columns = list(table.columns)
    for place, other in ((roles.source, roles.target), (roles.target, roles.source)):
        if columns[place].dtype != pl.String:
            continue
        check_names(table, place)
        _check_unrounded(table, place)
        if not table.typed and all_match(columns[place], r"^\d+\.0$") and all_match(columns[other], r"^\d+$"):
            columns[place] = columns[place].str.strip_suffix(".0")
    return replace(table, columns=columns)


def _check_unrounded(table: Table, place: int) -> None:
    """A spreadsheet saves a long number as it shows it, and many ids then become one."""
    rounded = _sample(table, place).str.contains(r"^\d[.,]\d{1,5}E\+(?:1[1-9]|[2-9]\d)$")
    if not table.typed and rounded.sum() > len(rounded) / 100:
        table.refuse(
            rounded,
            place,
            "is a long id that a spreadsheet has rounded, so different nodes would be merged. "
            "Export the table again, with that column as text.",
        )


def check_names(table: Table, place: int) -> None:
    table.refuse(
        table.columns[place].str.len_bytes() > limits.NAME_BYTES,
        place,
        f"is longer than a name may be ({limits.NAME_BYTES:,} bytes). Check the separator and the columns.",
    )
