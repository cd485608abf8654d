"""What each column of a table of links means: by flags first, then by its export, its name or its values."""

import re
from dataclasses import dataclass

import polars as pl

from linkcast.errors import LinkcastError, did_you_mean, shown
from linkcast.io.options import Column, Options
from linkcast.io.tabular import values, vocabulary
from linkcast.io.tabular.ends import Ends, find_ends
from linkcast.io.tabular.profiles import Profile
from linkcast.io.tabular.refusal import unrecognised
from linkcast.io.tabular.table import Table, all_match
from linkcast.io.tabular.times import are_calendar_numbers

_OPTION_OF_ROLE = {
    "source": "source",
    "target": "target",
    "time": "time",
    "weight": "weight",
    "relation": "relation_column",
    "link_if": "link_if",
}
_COLUMNS_SEARCHED = 200


@dataclass(frozen=True)
class Roles:
    """The place of the column in each role."""

    ends: Ends
    time: int | None = None
    weight: int | None = None
    relation: int | None = None
    link_if: int | None = None
    date_columns: tuple[int, ...] = ()
    """Several columns of dates, none of which is named as the time."""

    @property
    def used(self) -> set[int | None]:
        return {self.ends.source, self.ends.target, self.time, self.weight, self.relation, self.link_if}


def find_roles(
    table: Table, options: Options, profile: Profile | None = None, known: pl.Series | None = None
) -> Roles:
    """The roles, or a refusal. `known` are names that are surely nodes."""
    if table.width < 2:
        example = f" ({shown(table.columns[0][0])})" if len(table) and table.width else ""
        raise LinkcastError(
            f"{table.label} has one column{example}, but a link needs two. "
            "Give a row per link, such as 'Ana,Bo', or say what separates the cells with --separator."
        )
    asked = {role: getattr(options, option) for role, option in _OPTION_OF_ROLE.items()}
    given = {role: given_column(table, _OPTION_OF_ROLE[role], column) for role, column in asked.items()}
    taken = [place for role, place in given.items() if place is not None and role != "link_if"]
    if len(set(taken)) < len(taken):
        raise LinkcastError(f"{table.label}: one column is given two meanings. Give each flag its own.")
    time, weight, relation = (
        _named(table, role, profile, taken) if asked[role] is None else given[role]
        for role in ("time", "weight", "relation")
    )
    busy = {time, weight, given["link_if"], relation if table.width > 2 else None}
    free = [place for place in range(table.width) if place not in busy]
    ends = _ends(table, options, profile, (given["source"], given["target"]), free, known)
    if asked["relation"] is None and relation in (None, ends.source, ends.target):
        relation = ends.relation if ends.relation is not None and _holds_types(table, ends.relation) else None
    dates: list[int] = []
    if asked["time"] is None and time is None and profile is None:
        others = [place for place in free if place not in (ends.source, ends.target)]
        dates = [place for place in others[:_COLUMNS_SEARCHED] if _holds_dates(table, place)]
        time = dates.pop() if len(dates) == 1 else None
    return Roles(ends, time, weight, relation, given["link_if"], tuple(dates))


def given_column(table: Table, option: str, column: Column) -> int | None:
    """The place of a column that the caller named or numbered."""
    if column is None or column is False:
        return None
    header, name = table.header or [], str(column).strip()
    is_a_name = name in header and table.typed and isinstance(column, str)
    if name.isdecimal() and 1 <= int(name[:9]) <= table.width and not is_a_name:
        return int(name) - 1
    for spelling in (str, str.casefold, vocabulary.plain):
        if spelling(name) and spelling(name) in (names := [spelling(other) for other in header]):
            return names.index(spelling(name))
    if name.lower() == "none" and option not in ("source", "target"):
        return None
    choice = f"one of {', '.join(map(shown, header[:20]))}, or " if header else ""
    raise LinkcastError(
        f"{table.label} has no column {name!r}.{did_you_mean(name, header)} "
        f"--{option.replace('_', '-')} takes {choice}a position from 1 to {table.width}."
    )


def _ends(
    table: Table,
    options: Options,
    profile: Profile | None,
    given: tuple[int | None, int | None],
    free: list[int],
    known: pl.Series | None,
) -> Ends:
    source, target = given
    if source is not None and target is not None:
        return Ends(source, target, "flags")
    if len(free) < 2:
        others = " and ".join(table.title(place) for place in range(table.width) if place not in free)
        raise LinkcastError(
            f"{table.label} has one column beside {others}, but a link needs two. "
            "Add the other, or name the two ends with --source and --target."
        )
    if profile:
        header = table.header or []
        found: Ends | None = Ends(
            profile.find(header, "source")[0], profile.find(header, "target")[0], "export"
        )
    else:
        found = find_ends(table, options, free, known)
    if (end := target if source is None else source) is None:
        if found is None:
            raise unrecognised(table)
        return found
    pair = [found.source, found.target] if found and end in (found.source, found.target) else free
    if len(partners := [place for place in pair if place != end]) != 1:
        raise unrecognised(table, f"nothing shows which column {table.title(end)} is linked to")
    return Ends(partners[0], end, "flags") if source is None else Ends(end, partners[0], "flags")


def _named(table: Table, role: str, profile: Profile | None, taken: list[int]) -> int | None:
    header = table.header or []
    places = [*(profile.find(header, role) if profile else []), *vocabulary.named(header, role)]
    places = [place for place in places if place not in taken]
    if role == "time":  # a time of day orders nothing
        places = [
            place for place in places if not all_match(values.sample(table.columns[place]), r"^\d\d?:\d\d")
        ]
    if role == "relation":
        places = [place for place in places if _holds_types(table, place)]
    return next(iter(places), None)


def _holds_types(table: Table, place: int) -> bool:
    """Not so Gephi's 'Type', which is the direction, nor a measurement, a 0/1 label or free text."""
    cells = values.sample(table.columns[place])
    if values.kind(cells) not in ("text", "integer") or all_match(cells, "(?i)^(?:(?:un)?directed|mutual)$"):
        return False
    if vocabulary.named([table.name(place)], "label") and all_match(cells, "^[01]$"):
        return False
    return len(cells) < 100 or cells.n_unique() < 0.9 * len(cells)


def _holds_dates(table: Table, place: int) -> bool:
    """Numbers could be anything, so they count as dates only under a name that says so."""
    column = table.columns[place]
    if 2 * column.null_count() > len(column) or column.dtype in (pl.Time, pl.Duration):
        return False
    if re.search("birth|^dob$|^born$", vocabulary.plain(table.name(place))):  # a node's, not the link's
        return False
    if (kind := values.kind(column)) == "date":
        return True
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", table.name(place)).lower().split()
    says_so = {"date", "time", "timestamp", "datetime", "ts", "utc", "epoch", "at"} & set(words)
    return bool(kind != "text" and says_so and are_calendar_numbers(values.sample(column), table.name(place)))
