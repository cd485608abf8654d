"""Cells that list several targets, as a message's recipients are listed, become a row for each."""

import re
from dataclasses import replace

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.options import Options
from linkcast.io.tabular import values, vocabulary
from linkcast.io.tabular.ends import Ends
from linkcast.io.tabular.roles import Roles
from linkcast.io.tabular.table import Table, all_match

_MARKS = (";", "|", "\n", ",")
_ADDRESS = r"""[^\s<>,;:"'()\[\]{}|][^\s<>,;:"()\[\]{}|]*@[\w.-]*\w"""
_PRINTED_LIST = r"^(?:frozenset\()?[\[{](.*)[\]}]\)?$"
"""A list or a set as Python and PostgreSQL print them."""


def with_one_target_per_row(table: Table, roles: Roles, options: Options) -> Table:
    ends = roles.ends
    source, target = table.columns[ends.source], table.columns[ends.target]
    if options.list_separator == "none":
        return table
    if _holds_lists(target) and not _holds_lists(source):
        return _exploded(table, roles, pl.Series(target.to_list(), strict=False))
    if target.dtype != pl.String:
        return table
    if mark := options.list_separator:
        return _exploded(table, roles, _split(target, mark)).deciding(list_separator=mark)
    sample = values.sample(target)
    if sample.str.contains(_ADDRESS).sum() > len(sample) / 2:
        return _in_one_case(_by_addresses(table, roles), ends)
    if all_match(sample, _PRINTED_LIST) and not all_match(values.sample(source), _PRINTED_LIST):
        items = target.str.replace(_PRINTED_LIST, "$1").str.extract_all(r"""'[^']*'|"[^"]*"|[^\s,]+""")
        return _exploded(table, roles, items.list.eval(pl.element().str.strip_chars("'\""))).deciding(
            list_separator=","
        )
    numbered = values.kind(source) == "integer" and all_match(sample, r"^[\d ]+$")
    marks = [mark for mark in (*_MARKS, *[" "] * numbered) if mark not in table.absent_marks]
    marked = target.filter(target.str.contains_any(marks)) if marks else target.clear()
    mark = next((mark for mark in marks if _parts_names(table, ends, marked, mark)), None)
    if mark is None:
        return table
    return _exploded(table, roles, _split(target, mark)).deciding(list_separator=mark)


def _holds_lists(column: pl.Series) -> bool:
    if column.dtype == pl.Object:
        return any(isinstance(cell, list | set) for cell in column.head(1000))
    return column.dtype == pl.List


def _split(column: pl.Series, mark: str) -> pl.Series:
    name = pl.element().str.strip_chars()
    return column.str.split(mark).list.eval(name.filter(name != ""))


def _parts_names(table: Table, ends: Ends, marked: pl.Series, mark: str) -> bool:
    """Whether a mark stands between nodes, rather than within names such as 'Lima, Ana'."""
    source, target = table.columns[ends.source], table.columns[ends.target]
    cells = marked.filter(marked.str.contains(mark, literal=True))
    if cells.is_empty() or values.share_among(values.sample(cells).unique(), source) > 0:
        return False
    parts = _split(values.sample(cells), mark).explode().drop_nulls()
    share = values.share_among(parts, values.joined(source, target))
    is_plural = bool(re.search("[^s]s$", vocabulary.plain(table.name(ends.target))))
    # The same parts in other cells, as 'Mug;Tea' has beside 'Tea;Pot', are names even if none stands alone.
    distinct_parts = _split(values.sample(cells).unique(), mark).explode().drop_nulls()
    recur = distinct_parts.is_duplicated().sum() > len(distinct_parts) / 2
    if (
        share > 0.75
        or (mark != "," and (is_plural or share >= 0.5))
        or (is_plural and (recur or share >= 0.5))
    ):
        return True
    if (share >= 0.5 and len(cells) > 1) or (mark in ";|" and 4 * len(cells) > max(len(target), 8)):
        table.refuse(
            target.str.contains(mark, literal=True),
            ends.target,
            f"may be one name or several. Give --list-separator {mark!r} or --list-separator none.",
        )
    return False


def _by_addresses(table: Table, roles: Roles) -> Table:
    """E-mail addresses, without the names that may stand before them in 'Lima, Ana <ana@example.org>'."""
    ends = roles.ends
    source, target = table.columns[ends.source], table.columns[ends.target]
    if source.dtype == pl.String:
        table = table.with_columns({ends.source: source.str.extract(f"<({_ADDRESS})>").fill_null(source)})
    if not target.str.contains(r"[\s<,;|\[{]").any():
        return table
    # A recipient without an address, as a mail program shows a contact, keeps its name.
    name_and_address = rf"""(?:"[^"]*"|[^;|@<>"]*)\s*<({_ADDRESS})>"""
    bare = target.str.replace(_PRINTED_LIST, "$1").str.replace_all(name_and_address, ";$1;")
    bare = bare.str.replace_all(rf"""['",\s]*({_ADDRESS})['",]*""", ";$1;")
    lists = _split(bare.str.replace_all(r"[|\n]", ";"), ";")
    table = _exploded(table, roles, lists)
    if len(table) == len(target):
        return table
    return table.deciding(list_separator=";" if target.str.contains(";").any() else ",")


def _in_one_case(table: Table, ends: Ends) -> Table:
    """An address that is met in several cases is one node, in lower case."""
    columns = {place: table.columns[place] for place in (ends.source, ends.target)}
    if not all(column.dtype == pl.String for column in columns.values()):
        return table
    if not any(column.str.contains(r"\p{Lu}").any() for column in columns.values()):
        return table
    names = values.joined(*columns.values()).unique().drop_nulls()
    names = names.filter(names.str.contains("@", literal=True) & names.str.to_lowercase().is_duplicated())
    return table.with_columns(
        {place: it.replace(names, names.str.to_lowercase()) for place, it in columns.items()}
    )


def _exploded(table: Table, roles: Roles, lists: pl.Series) -> Table:
    target = roles.ends.target
    if lists.dtype != pl.List:
        raise LinkcastError(
            f"{table.label}: {table.title(target)} mixes lists and names. Give a row per link."
        )
    # Repeating a cell copies its text, so the lists themselves and unused text, such as a message's, are cut.
    unused = (place for place in range(table.width) if place not in roles.used)
    cut = {place: it.str.head(12) for place in unused if (it := table.columns[place]).dtype == pl.String}
    table = table.with_columns({**cut, target: table.rows})
    rows, targets = pl.DataFrame({"target": lists}).with_row_index().explode("target", empty_as_null=True)
    row_bytes = sum(
        it.str.len_bytes().fill_null(0).to_numpy() for it in table.columns if it.dtype == pl.String
    )
    size = int((lists.list.len().fill_null(0).to_numpy() * (row_bytes + 16.0 * table.width)).sum())
    limits.check_room(table.label, size, len(rows))
    table = replace(table, columns=[it.gather(rows) for it in table.columns], rows=table.rows.gather(rows))
    return table.with_columns({target: targets})
