"""A table with a row per paper and a column of authors, as reference managers and indexes export it."""

import ast
from dataclasses import replace

import polars as pl

from linkcast.graph import Clock
from linkcast.io import limits
from linkcast.io.bibliography.papers import CROWDED, NO_AUTHORS, NO_YEAR, Bibliography
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular import columns, vocabulary
from linkcast.io.tabular.header import with_header
from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.table import Table, all_match, blank
from linkcast.io.tabular.times import read_times

# In order of trust: where an export has full names and initials, full names part more people.
_AUTHORS = ("authorfullnames", "authornames", "authors", "authorlist", "coauthors", "author")
_TITLES = ("title", "articletitle", "documenttitle", "papertitle")
_KEYWORDS = ("keywords", "authorkeywords")
_YEARS = ("year", "publicationyear", "pubyear")
_NAMES = pl.List(pl.String)
_SUFFIX_OR_INITIALS = r"(?:\p{Lu}\.[ -]?)+|[JS]r\.?|II+"


def links_of_paper_table(table: Table, options: Options) -> Links | None:
    """None unless a column holds lists of authors. A lone author beside a paper is a link like any other."""
    if options.source is not None or options.target is not None or options.header is False or not len(table):
        return None
    header = table.header or table.cells(0)
    if not (places := _named(header, _AUTHORS)) or vocabulary.named_ends(header):
        return None
    table = with_header(table, replace(options, header=True), "links")
    place, time = places[0], _time_column(table, options)
    authors, parting = _authors(table, place, is_plural=vocabulary.plain(header[place]) != "author")
    if not (authors.list.len() > 1).any():
        return None
    table = replace(table, columns=[*table.columns, authors])
    table = table.without(table.columns[-1].list.len().fill_null(0) == 0, NO_AUTHORS)
    table = table.without(table.columns[-1].list.len() > limits.AUTHORS, CROWDED)
    longest = table.columns[-1].list.eval(pl.element().str.len_bytes()).list.max()
    table.refuse(longest > limits.NAME_BYTES, place, f"has a name of over {limits.NAME_BYTES:,} bytes.")
    times = None
    if time is not None and not (undated := blank(table.columns[time])).all():
        table = table.without(undated | (table.columns[time].cast(pl.String) == "0"), NO_YEAR)
        times = read_times(table, time, options)
    texts = [_words(table.columns[other]) for other in _named(header, _TITLES + _KEYWORDS)]
    blanks = pl.repeat("", len(table), eager=True)
    text = pl.select(pl.concat_str(blanks, *texts, separator=" ", ignore_nulls=True)).to_series()
    names = table.columns[-1].explode(empty_as_null=False)
    credits = pl.DataFrame({"name": names, "id": names.clear(len(names))})
    papers = Bibliography.of(credits, table.columns[-1].list.len().to_numpy(), times and times[0], text)
    links = Links.of_papers(table.label, papers, times[1] if times else Clock.STEPS, table.skipped)
    said = f"Each row is a paper, with its authors in {table.title(place)}{parting} (--source, --target)."
    return links.saying(*table.decisions, said, *(times[2] if times else ()))


def _named(header: list[str], names: tuple[str, ...]) -> list[int]:
    plain = [vocabulary.plain(name) for name in header]
    return [plain.index(name) for name in names if name in plain]


def _time_column(table: Table, options: Options) -> int | None:
    if options.time is not None:
        return columns.given_column(table, "time", options.time)
    header = table.header or []
    return next(iter(_named(header, _YEARS) + vocabulary.named(header, "time")), None)


def _authors(table: Table, place: int, *, is_plural: bool) -> tuple[pl.Series, str]:
    """A list of names per row, and how they were parted."""
    cells, mark = table.columns[place], None
    if cells.dtype == pl.Object:
        cells = pl.Series([None if cell is None else list(map(str, cell)) for cell in cells], dtype=_NAMES)
    elif not cells.dtype.is_nested():
        cells = cells.cast(pl.String).replace("[No author name available]", None)
        if all_match(cells, r"^\[.*\]$"):  # lists, as Python prints them into a CSV
            cells = pl.Series([_literal(table, row, cell) for row, cell in enumerate(cells)], dtype=_NAMES)
        else:
            mark = _mark(cells, is_plural)
            cells = _by_commas(cells) if mark == "," else cells.str.split(mark)
    elif isinstance(inner := getattr(cells.dtype, "inner", None), pl.Struct):
        field = "name" if "name" in inner.to_schema() else inner.fields[0].name
        cells = cells.list.eval(pl.element().struct.field(field))
    name = pl.element().str.strip_chars()
    # BibTeX ends a list that it cuts short with 'and others'.
    lists = cells.cast(_NAMES).list.eval(name.filter(~name.is_in(["", "others", "et al.", "et al"])))
    return lists, f", parted by {mark.strip()!r}" if mark else ""


def _mark(cells: pl.Series, is_plural: bool) -> str:
    """What parts the names. A comma may also stand within one: 'Lee, Ana and Roy, Bo'."""
    for mark in (";", "|", "\n"):
        if cells.str.contains(mark, literal=True).any():
            return mark
    joined = cells.filter(cells.str.contains(" and "))
    # In BibTeX the first name has as many commas as the last; in prose it is itself a list.
    names = joined.str.strip_suffix(" and others").str.split(" and ")
    first, last = (names.list.get(at).str.count_matches(",") for at in (0, -1))
    is_prose = (first > last).sum() > ((first > 0) & (first <= last)).sum()
    return "," if is_plural and (is_prose or joined.is_empty()) else " and "


def _by_commas(cells: pl.Series) -> pl.Series:
    """'Ana Lee, Bo Roy and Cy Wu', or 'Lee, A., Roy, B.', where initials stay with their name."""
    marked = cells.str.replace_all(rf", *({_SUFFIX_OR_INITIALS}) *(,|$| and | & )", "\0 $1,")
    names = marked.str.replace_all(r"(?:^|[ ,])(?:and|&) ", ",").str.split(",")
    return names.list.eval(pl.element().str.replace_all("\0", ",", literal=True))


def _literal(table: Table, row: int, cell: str | None) -> list[str] | None:
    try:
        return None if cell is None else [str(name) for name in ast.literal_eval(cell)]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise table.error(row, "the authors are not a list such as ['Ana', 'Bo']. Correct it.") from None


def _words(column: pl.Series) -> pl.Series:
    return column.cast(_NAMES).list.join(" ") if column.dtype.is_nested() else as_text(column)
