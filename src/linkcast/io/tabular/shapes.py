"""Tables that hold something other than a link in each row are refused, not misread."""

import re

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io.tabular.columns import SAY_WHICH, Roles
from linkcast.io.tabular.table import NUMBER, Table, all_match

_SAMPLE_ROWS = 2000


def check_shape(table: Table, roles: Roles) -> None:
    """Refuse rows that hold more than a link, which would be misread as one."""
    if _packs_neighbours(table, roles):
        raise LinkcastError(
            f"{table.label} looks like an adjacency list, with several nodes in a cell of "
            f"{table.title(roles.target)}, which linkcast does not read. Give a row per link."
        )
    if not table.typed and _is_bracketed(table):
        raise table.error(
            0,
            "this looks like a printed tuple or list, whose brackets would become part of the names. "
            "Write a row per link, such as 'Ana,Bo', with quotes around names that hold the separator.",
        )
    if not table.typed and (bare := _lacks_source(table, roles)).sum() > len(bare) / 2 and not bare[0]:
        raise table.error(
            bare.arg_true()[0],
            f"{table.title(roles.source)} is empty here and in most rows, as in a pivot table. "
            "If that means the name above, repeat it in every row; otherwise remove those rows.",
        )
    if table.typed or table.width < 3 or not len(table):
        return
    last = table.columns[-1]
    if table.separator == " " and all_match(table.columns[2], r"^\{"):
        return  # NetworkX writes each link's attributes as a dictionary
    _check_spills(table, roles)
    if not roles.by_position:
        return
    if _is_relation(table, roles):
        raise LinkcastError(
            f"{table.label}: {table.title(roles.target)} looks like the kind of each link, between its ends. "
            f"Give --source {roles.source + 1} --target {roles.target + 2}, or otherwise {SAY_WHICH}."
        )
    lists = _lists_neighbours(table, roles)
    rare = last.count() < len(table) / 2
    ragged = any(1 < table.width_of(index) < table.width for index in range(min(len(table), 50)))
    if table.header is None and (ragged or table.separator == " ") and 0 < last.count() < len(table):
        spilt = table.separator == " " or (table.width == 3 and rare)
        if lists or (spilt and not all(all_match(end, NUMBER) for end in (table.columns[2], last))):
            raise table.error(
                (last.is_not_null() if rare else last.is_null()).arg_true()[0],
                "this row has another number of cells than most. For an adjacency list, give a row per link "
                f"instead. Otherwise put quotes around names that hold the separator, or {SAY_WHICH}.",
            )
    if lists:
        raise LinkcastError(
            f"{table.label} looks like an adjacency list, with several neighbours in a row, which linkcast "
            f"does not read. Give a row per link, or if it has that, {SAY_WHICH}."
        )


def _is_bracketed(table: Table) -> bool:
    """Whether every row opens a bracket that its first cell does not close."""
    return all_match(table.columns[0].head(_SAMPLE_ROWS), r"^[\[({][^\])}]*$")


def _lacks_source(table: Table, roles: Roles) -> pl.Series:
    source, target = (table.columns[place].head(_SAMPLE_ROWS) for place in (roles.source, roles.target))
    return source.is_null() & target.is_not_null()


def _check_spills(table: Table, roles: Roles) -> None:
    """A row longer than the header has a separator inside a cell, which shifts the cells after it."""
    named = table.header_width
    if named is None or not 1 < named < table.width:
        return
    extra, ends = table.columns[named], [table.columns[roles.source], table.columns[roles.target]]
    if named == 2 and not extra.has_nulls() and all_match(extra, NUMBER):
        return  # a column of numbers that the header leaves out
    ends_in_text = max(roles.source, roles.target, roles.time or 0, roles.weight or 0) < named - 1
    numbered = roles.weight is None and all(all_match(end, r"^\d+$") for end in ends)
    if ends_in_text and (numbered or (not roles.by_position and extra.str.contains(" ").all())):
        return  # only the last column can have spilt, and that is not used
    longer = pl.select(pl.any_horizontal(c.is_not_null() for c in table.columns[named:])).to_series()
    if longer.any():
        raise table.error(
            longer.arg_true()[0],
            f"there are more cells than the header's {named}. Put quotes around a name or number that holds "
            "the separator, or give every column a name.",
        )


def _is_relation(table: Table, roles: Roles) -> bool:
    """Whether rows read 'Ana knows Bo' or 'Ana -> Bo'."""
    if roles.target + 1 in (table.width, roles.time, roles.weight):
        return False
    first, middle, last = (
        table.columns[p].head(_SAMPLE_ROWS) for p in (roles.source, roles.target, roles.target + 1)
    )
    if all_match(middle, r"^[-<=>–→]+$"):
        return True
    if (
        all_match(middle, NUMBER)
        or middle.is_in(first.implode()).any()
        or middle.n_unique() >= last.n_unique()
    ):
        return False
    return bool(last.is_in(first.implode()).sum() > 0.2 * len(last)) and (
        middle.n_unique() <= 3 or not all_match(last, NUMBER)
    )


def _packs_neighbours(table: Table, roles: Roles) -> bool:
    """Whether the second end is a list of nodes in one cell, such as 'Bo; Cy'."""
    first, second = table.columns[roles.source], table.columns[roles.target].head(_SAMPLE_ROWS).drop_nulls()
    if first.dtype != pl.String or second.dtype != pl.String:
        return False
    lists = second.filter(second.str.contains(r"[,;|]|^[\d ]+ \d+$"))
    if len(lists) < max(2, len(second) / 4) or first.is_in(lists.implode()).any():
        return False
    parts = lists.str.extract_all(
        r"[^,;|\[\]{}'\"]+" if lists.str.contains("[,;|]").any() else r"\d+"
    ).explode()
    parts = parts.str.strip_chars().replace("", None).drop_nulls()
    return bool(parts.is_in(first.filter(first.is_in(parts.implode())).implode()).sum() > len(parts) / 2)


def _lists_neighbours(table: Table, roles: Roles) -> bool:
    """Whether the cells after the two ends are nodes as well."""
    rest = [
        p
        for p in range(max(roles.source, roles.target) + 1, table.width)
        if p not in (roles.time, roles.weight)
    ]
    names = [re.sub(r"\d+", "", name) for name in (table.header or [])[roles.target : roles.target + 2]]
    if not rest or (names and names[-1] not in ("", names[0])):
        return False
    first, second = table.columns[roles.source], table.columns[roles.target]
    further = [table.columns[place].head(_SAMPLE_ROWS) for place in rest[:50]]
    cells = pl.concat(further).drop_nulls()
    if cells.is_empty():
        return False
    ragged = len({column.null_count() for column in (second.head(_SAMPLE_ROWS), *further)})
    once_each = first.head(_SAMPLE_ROWS).is_unique().all()
    if table.header is None and ragged > 2 and len(further) > 2 and (once_each or all_match(cells, r"^\d+$")):
        return True
    if all_match(cells, NUMBER) and not (
        table.header is None and (ragged > 1 or (once_each and len(rest) > 1))
    ):
        return False
    wanted = cells.unique().implode()
    nodes = pl.concat([end.filter(end.is_in(wanted)).unique() for end in (first, second)])
    share = cells.is_in(nodes.implode()).sum() / len(cells)
    if ragged > 1 and table.header is None:
        return bool(share >= 0.5 or (once_each and all_match(cells, r"^\d+$")))
    return bool(share >= 0.9 and cells.n_unique() > 2)
