"""Rows that report the absence or the removal of a link."""

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io.options import Options
from linkcast.io.tabular import values, vocabulary
from linkcast.io.tabular.numbers import as_text, to_numbers
from linkcast.io.tabular.profiles import Profile
from linkcast.io.tabular.roles import Roles
from linkcast.io.tabular.table import Table, blank

_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "positive", "pos"), "1"),
    **dict.fromkeys(("false", "f", "no", "n"), "0"),
    **dict.fromkeys(("negative", "neg"), "-1"),
}
_COLUMNS_SEARCHED = 200


def find_non_links(
    table: Table, roles: Roles, options: Options, profile: Profile | None
) -> tuple[pl.Series | None, int | None]:
    """Which rows are no links, and the column that says so; or None and None."""
    if options.link_if is not None:
        return (None if roles.link_if is None else denied(table, roles.link_if, options)), roles.link_if
    if profile:
        if profile.removals and table.width > 2:
            way_out = "Give --link-if 3 to read every link that was ever added."
            table.refuse(_numbers(table.columns[2], options) < 0, 2, f"removes a link. {way_out}")
        negated = profile.find(table.header or [], "negated")
        return (_numbers(table.columns[negated[0]], options) > 0, negated[0]) if negated else (None, None)
    spare = _spare_columns(table, roles)
    entries = roles.weight if roles.weight is not None else spare[0] if 0 < len(spare) <= 3 else None
    if entries is not None and _is_matrix_by_pairs(table, roles, entries, options):
        return _are_zero(table.columns[entries], options), entries
    if (place := label_column(table, roles, options)) is None:
        return None, None
    if not vocabulary.named([table.name(place)], "link_if"):
        raise LinkcastError(
            f"{table.label}: {table.title(place)} has only two values, and may say which rows are links. "
            f"Give --link-if {table.flag_value(place)} to keep the rows where it is 1 or true, "
            "or --link-if none to keep all."
        )
    return denied(table, place, options), place


def label_column(table: Table, roles: Roles, options: Options) -> int | None:
    """A 0/1 column that may say which rows are links: by its name, or as the only value that a row has."""
    spare = _spare_columns(table, roles)
    only = roles.weight if roles.weight is not None else spare[0] if len(spare) == 1 else None
    for place in spare:
        name = table.name(place)
        is_label = vocabulary.is_label(name)
        lows = [0.0, -1.0] if is_label else [0.0]  # without a label's name, -1 and 1 are the signs of links
        if (is_label or not name or place == only) and _is_binary(table, place, options, lows):
            return place
    return None


def denied(table: Table, place: int, options: Options) -> pl.Series:
    """Where a column that says whether each row is a link is zero, negative, false or empty."""
    numbers = _numbers(table.columns[place], options)
    wrong = numbers.is_null() & ~blank(as_text(table.columns[place]))
    table.refuse(wrong, place, "is neither a number nor true or false. Correct it, or give --link-if none.")
    return (numbers <= 0).fill_null(True)


def _numbers(column: pl.Series, options: Options) -> pl.Series:
    if column.dtype == pl.String and values.kind(column) == "text":
        column = column.str.to_lowercase().replace(_TRUTHS)
    return to_numbers(column, options.decimal)[0]


def _are_zero(entries: pl.Series, options: Options) -> pl.Series:
    """Where a matrix has no link. A negative entry, such as a correlation, is one."""
    return _numbers(entries, options).fill_null(0) == 0


def _spare_columns(table: Table, roles: Roles) -> list[int]:
    """The weights and the unused columns, but for row numbers."""
    places = [
        place
        for place in range(min(table.width, _COLUMNS_SEARCHED))
        if place not in roles.used - {roles.weight}
    ]
    places = [place for place in places if table.columns[place].null_count() < len(table)]
    if len(places) < 2:
        return places
    is_unnamed = places[0] == 0 and vocabulary.is_index(table.name(0))
    return places[1:] if is_unnamed or values.counts_rows(table.columns[places[0]]) else places


def _is_binary(table: Table, place: int, options: Options, lows: list[float]) -> bool:
    for cells in (values.sample(table.columns[place]), table.columns[place]):
        numbers = _numbers(cells, options)
        if not numbers.is_in([*lows, 1.0]).all() or 2 * numbers.count() < cells.count():
            return False
    return bool(numbers.is_in(lows).any() and (numbers == 1).any())


def _is_matrix_by_pairs(table: Table, roles: Roles, entries: int, options: Options) -> bool:
    """Whether the table has a row for every pair, so that its zeros and gaps stand for no link."""
    if len(table) < 6 or values.kind(table.columns[entries]) not in ("integer", "decimal"):
        return False
    ends = [table.columns[roles.ends.source], table.columns[roles.ends.target]]
    rows = 20 * int(len(table) ** 0.5)  # enough to meet most nodes, if they are as few as in a matrix
    if values.sample(ends[0], rows).n_unique() * values.sample(ends[1], rows).n_unique() > 3 * len(table):
        return False
    if not (zeros := _are_zero(table.columns[entries], options).sum()):
        return False
    pairs = pl.DataFrame({"source": as_text(ends[0]), "target": as_text(ends[1])}).drop_nulls().unique()
    sources, targets = (column.n_unique() for column in pairs)
    nodes = values.joined(*pairs).n_unique()
    whole = (sources * targets, nodes * (nodes - 1), nodes * (nodes - 1) // 2, nodes * (nodes + 1) // 2)
    # A table that is mostly zeros is a matrix even if some of its rows were lost.
    least = 0.9 if 2 * zeros > len(table) else 1
    return min(sources, targets) > 1 and any(least * size <= pairs.height <= size for size in whole)
