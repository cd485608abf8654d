"""Which rows of a grid are titles, which is the header, and which are data."""

import re
from dataclasses import replace
from typing import Literal

import polars as pl

from linkcast.io.options import Options
from linkcast.io.tabular import profiles, values, vocabulary
from linkcast.io.tabular.delimited import MARKS, REMARK, split, trimmed
from linkcast.io.tabular.table import BLANKS, NUMBER, Table, all_match, blank

Kind = Literal["links", "nodes"]

_TITLE_ROWS = 50
_SAMPLE_ROWS = 1000
_SOME_LENGTH = 12
"""From this many rows on, a first row whose names never return is more likely a header than a link."""
_NUMBER_OR_DATE = NUMBER + r"|^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"


def with_header(table: Table, options: Options, kind: Kind, known: pl.Series | None = None) -> Table:
    """The data rows, under their header if they have one. `known` are names that are surely nodes."""
    if table.typed:
        return table
    known = pl.Series(dtype=pl.String) if known is None else known.cast(pl.String)
    table = _without_rules(table)
    titles = _title_rows(table, options, kind, known)
    if titles:
        table = trimmed(table.after(titles).counting("title rows", titles))
    if options.header is not False and (names := _behind_mark(table, options, kind)):
        return _named(table, names, len(names)).deciding(header_is_comment=True)
    is_header = _is_header(table, options, kind, known) if options.header is None else options.header
    table, names = table.deciding(first_row=table.rows[0]), table.cells(0)
    if not is_header:
        return _without_size_line(table) if kind == "links" else table
    return _without_repeats(_named(table.after(1), names, table.width_of(0)).deciding(header=tuple(names)))


def with_profile(table: Table, options: Options) -> tuple[Table, profiles.Profile | None]:
    """The data rows of a table of links or papers, and the export that it is, if that is known."""
    if not table.typed and not options.header and len(table):
        opening = [*table.comments, (table.layout.separator or "\t").join(table.cells(0)), ""]
        profile = profiles.of_opening("\n".join(opening))
        if profile and not _names_columns(table.cells(0), options, "links"):
            names = [*profile.columns, *[""] * table.width][: table.width]
            return replace(table, header=names).deciding(export=profile.name), profile
    table = with_header(table, options, "links")
    profile = profiles.of_header(table.header or [])
    return table.deciding(export=profile and profile.name), profile


def header_place(rows: list[list[str]], options: Options) -> int | None:
    """The place of the first row that names the columns of a table of links or papers, if one does."""
    return next((place for place, row in enumerate(rows) if _names_columns(row, options, "links")), None)


def without_remarks(table: Table) -> Table:
    """Without comments among the rows, and a spreadsheet's row of totals below them."""
    if table.typed or len(table) < 2 or table.width < 2:
        return table
    first, second = table.columns[:2]
    is_total = str(first[-1]).lower().rstrip(":") in ("total", "totals", "sum", "grand total")
    if (
        is_total
        and table.width > 2
        and second[-1] is None
        and not _occur(table, [first[-1]], table.cells(-1))
    ):
        return without_remarks(table.without(table.rows == table.rows[-1], "rows of totals"))
    marks = (first.str.starts_with(mark) for mark in MARKS if mark[0] not in table.absent_marks)
    marked = pl.select(pl.any_horizontal(pl.lit(False), *marks)).to_series()
    if not marked.any():
        return table
    # '#tag' is a name, unless the other ids are numbers; '# note' is not, unless it is also a target.
    if all_match(first.filter(~marked), r"^\d+$") and marked.sum() < len(table) / 2:
        return table.without(marked, "comments")
    alone = pl.select(pl.all_horizontal(column.is_null() for column in table.columns[1:])).to_series()
    spaced = first.str.contains(REMARK.pattern) & ~first.is_in(second.implode())
    table = table.without(spaced | (marked & alone), "comments")
    return table if table.header or not len(table) else trimmed(table)  # a long comment widens the grid


def _without_size_line(table: Table) -> Table:
    """Some files open with their size: 'rows columns entries', or 'nodes links'."""
    if not table.layout.separator or len(table) < 4:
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


def _without_rules(table: Table) -> Table:
    """Without the line of dashes that Markdown and database shells draw under a header."""
    for index in range(1, min(len(table), 3)):
        cells = [cell for cell in table.cells(index) if cell]
        if len(cells) > 1 and all(re.fullmatch(r":?-{2,}:?|:-:?|-:|={3,}", cell) for cell in cells):
            return table.without(table.rows == table.rows[index], "ruled lines")
    return table


def _title_rows(table: Table, options: Options, kind: Kind, known: pl.Series) -> int:
    """How many rows stand above the table proper."""
    top = [table.cells(index) for index in range(min(len(table), _TITLE_ROWS))]
    filled = [sum(map(bool, row)) for row in top]
    for place, row in enumerate(top if options.header is not False else []):
        if (filled[place] > 1 or kind == "nodes") and _names_columns(row, options, kind):
            wide = [
                cell for above in top[:place] for cell in above[:2] if sum(map(bool, above)) >= filled[place]
            ]
            # A full row above is data if it names a node, and then so is this one.
            if not wide or not (known.is_in(wide).any() or _occur(table.after(place + 1), wide + row[:2])):
                return place
            break
    if kind == "nodes":  # a lone cell may be a node, unless a gap sets it apart
        return int(len(top) > 1 and filled[0] == 1 < filled[1] and table.rows[1] > table.rows[0] + 1)
    place = next((place for place, count in enumerate(filled) if count > 1), 0)
    # Above a header, a row with gaps may name groups of columns.
    if options.header is not False and place + 2 < len(top) and filled[place] < filled[place + 1]:
        above, row, below = top[place], top[place + 1], table.after(place + 2)
        over_numbers = (all_match(column.head(_SAMPLE_ROWS), _NUMBER_OR_DATE) for column in below.columns)
        if all(map(_is_word, filter(None, above[1:] + row))) and above[0] and any(over_numbers) and all(row):
            return place + (not _occur(below, above + row[:2]))
    return place


def _names_columns(row: list[str], options: Options, kind: Kind) -> bool:
    """Whether a row holds the names that this kind of table goes by."""
    if kind == "nodes":
        return any(vocabulary.plain(cell) in ("id", "node", "nodeid", "name") for cell in row)
    asked = [
        name
        for name in (options.source, options.target, options.time, options.weight)
        if isinstance(name, str)
    ]
    cells = {cell.casefold() for cell in row}
    if any(name.casefold() in cells for name in asked if not name.isdigit() and name != "none"):
        return True
    profile = profiles.of_header(row)
    is_export = profile and (profile.name or profile.find(row, "time") or profile.find(row, "text"))
    return bool(is_export or vocabulary.named_ends(row) or vocabulary.trusted_sides(row))


def _behind_mark(table: Table, options: Options, kind: Kind) -> list[str] | None:
    """The header that SNAP and STRING write as their last comment."""
    if not table.comments or table.layout.separator is None:
        return None
    first, line = table.cells(0), table.comments[-1]
    if _names_columns(first, options, kind) and not re.search(r"\d", "".join(first)):
        return None
    for separator in (table.layout.separator, " "):
        names = split(line.lstrip("#%/ "), separator)
        if len(names) != table.width or any(re.match(NUMBER, name) for name in names):
            continue
        tight = separator != " " and table.width > 1 and not line.lstrip("#%/").startswith(" ")
        if tight or _names_columns(names, options, kind):
            return names
    return None


def _is_header(table: Table, options: Options, kind: Kind, known: pl.Series) -> bool:
    """The surest signs come first. In doubt the row is data, so that nothing is lost."""
    row, below = table.cells(0), table.after(1)
    ends = [cell for cell in row[: 2 if kind == "links" else 1] if cell]
    is_known = bool(known.is_in(ends).any())
    counting = [str(number) for number in range(table.width)]  # pandas' names for columns that had none
    if table.width > 2 and row == ["", *counting[:-1]]:
        return True
    if table.width > 2 and not row[0] and _is_word(row[1]) and len(below) > 1:
        numbers = values.sample(below.columns[0])
        if values.kind(numbers) == "integer" and numbers.is_unique().all():  # pandas' row numbers
            return True
    if row == counting and not is_known:
        return all(all_match(column, r"\D") for column in below.columns[:2])
    if _names_columns(row, options, kind):
        # 'node1,node2' may well be a link, and 'Name' a node.
        is_plain = kind == "links" and (vocabulary.named_ends(row) or table.width > 2)
        doubtful = not is_plain or any(re.search(r"\d", cell) for cell in ends)
        return not (doubtful and (is_known or (kind == "links" and _occur(below, ends, besides=row))))

    words = [_is_word(cell) for cell in row]
    if is_known or not any(words[: len(ends) + (row[0] == "")]):
        return False
    sample = [column.head(_SAMPLE_ROWS) for column in below.columns]
    sample = [column.filter(~blank(column)) for column in sample]
    over_numbers = [
        word and all_match(column, _NUMBER_OR_DATE) for word, column in zip(words, sample, strict=True)
    ]
    all_words = all(word or not cell for word, cell in zip(words, row, strict=True))
    if all_words and any(over_numbers[len(ends) :]):
        return True
    if _occur(below, ends, besides=row):
        return False
    return any(over_numbers) or (all_words and _stands_out(row, below, sample[: len(ends)], kind, known))


def _is_word(cell: str) -> bool:
    return bool(cell) and not re.match(_NUMBER_OR_DATE, cell) and cell.lower() not in BLANKS


def _stands_out(row: list[str], below: Table, ids: list[pl.Series], kind: Kind, known: pl.Series) -> bool:
    """Whether a row of words above other words, none of them a node, is unlike the rows below."""
    roles = ("time", "weight", "things") if kind == "links" else ("id", "things")
    if any(vocabulary.named(row, role) for role in roles) or any(map(vocabulary.kind, row)):
        return True
    if kind == "links" and (vocabulary.names_an_end(row, 0) or vocabulary.names_an_end(row, 1)):
        return True
    coded = [all_match(column, r"\d") for column in ids]
    if any(coded):  # 'Drug' above 'DB00357', but not 'DB00356'
        return len(below) > 2 and not re.search(r"\d", row[coded.index(True)])
    if kind == "links":
        is_long = len(below) >= _SOME_LENGTH
        return vocabulary.twin(row, 0) == 1 or (is_long and _lone_share(below, known) < 0.1)
    if len(row) > 1:  # a category returns further down, and a column's name does not
        return not any((column == cell).any() for column, cell in zip(below.columns, row, strict=True))
    return bool(re.search(r"(?i)[\W_](?:id|name)s?$", row[0]))


def _occur(table: Table, names: list[str], besides: list[str] | None = None) -> bool:
    """Whether any of these names is in the first two columns, in a row other than `besides`."""
    columns, names = table.columns[:2], [name for name in names if name]
    for rows in (_SAMPLE_ROWS, len(table)) if names else ():
        found = pl.any_horizontal(column.head(rows).is_in(names) for column in columns)
        if besides:
            found &= ~_is_row([column.head(rows) for column in columns], besides)
        if pl.select(found.any()).item():
            return True
    return False


def _is_row(columns: list[pl.Series], cells: list[str]) -> pl.Expr:
    return pl.all_horizontal(
        column.eq_missing(cell or None) for column, cell in zip(columns, cells, strict=False)
    )


def _lone_share(table: Table, known: pl.Series) -> float:
    """The share of rows neither of whose names occurs anywhere else."""
    if table.width < 2:
        return 1.0
    everyone = pl.concat([*table.columns[:2], known])
    first, second = (column.head(_SAMPLE_ROWS) for column in table.columns[:2])
    met = everyone.filter(everyone.is_in(pl.concat([first, second]).implode()))
    again = met.filter(met.is_duplicated()).unique().implode()
    return float((~first.is_in(again) & ~second.is_in(again)).sum()) / len(first)


def _named(table: Table, names: list[str], written: int) -> Table:
    """The table under these names, moved right by one where R left its row names without one."""
    if written == table.width - 1 > 1 and _has_row_names(table, names[:-1]):
        return replace(table, header=["", *names[:-1]])
    return replace(table, header=names, header_width=written)


def _has_row_names(table: Table, names: list[str]) -> bool:
    first, second, third = table.columns[:3]
    if not len(table) or table.columns[-1].has_nulls() or not first.is_unique().all():
        return False
    numbers = first.cast(pl.Int64, strict=False)
    if numbers.has_nulls() or not numbers.is_sorted():
        return set(first) == set(names)  # a matrix
    if not all_match(second, NUMBER):
        return True
    return bool(numbers[0] == 1 and numbers[-1] == len(table) and second.is_in(third.implode()).any())


def _without_repeats(table: Table) -> Table:
    """Files that were joined end to end repeat their header."""
    if not table.header or not len(table) or not (table.columns[0].eq_missing(table.header[0] or None)).any():
        return table
    return table.without(pl.select(_is_row(table.columns, table.header)).to_series(), "repeated headers")
