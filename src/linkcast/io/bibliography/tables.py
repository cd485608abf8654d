"""A table with a row per paper and a column of authors, as reference managers and indexes export it."""

import ast
from dataclasses import replace

import polars as pl

from linkcast.io import limits
from linkcast.io.bibliography.json_papers import credits_of, keywords_of
from linkcast.io.bibliography.names import split_authors
from linkcast.io.bibliography.papers import CROWDED, NO_AUTHORS, NO_YEAR, NOBODY, Bibliography
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular import vocabulary
from linkcast.io.tabular.checks import check_no_spill
from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.profiles import Profile
from linkcast.io.tabular.roles import given_column
from linkcast.io.tabular.table import Table, all_match
from linkcast.io.tabular.times import read_times

_CREDITS = {"paper": pl.UInt32, "name": pl.String, "id": pl.String}
_NOTHING = pl.when(False).then(pl.element())
"""Turns a list into as many nulls."""


def links_of_paper_table(table: Table, options: Options, profile: Profile) -> Links | None:
    """None if the export is not a known one and no cell lists authors: one beside a paper is a plain link."""
    header = table.header or []
    if not len(table) or (profile.name is None and vocabulary.named_ends(header)):
        return None
    table, credits = _credits(table, options, profile)
    credits = credits.filter(pl.col("name").is_in(NOBODY).not_().fill_null(pl.col("id").is_not_null()))
    if profile.name is None and credits["paper"].is_unique().all():
        return None
    check_no_spill(table)
    team = credits["paper"].value_counts()
    sizes = pl.zeros(len(table), pl.UInt32, eager=True).scatter(team["paper"], team["count"])
    # The last two columns follow each row through the rows that are left out.
    table = replace(
        table, columns=[*table.columns, sizes, pl.int_range(len(table), dtype=pl.UInt32, eager=True)]
    )
    table = table.without(table.columns[-2] == 0, NO_AUTHORS)
    table = table.without(table.columns[-2] > limits.AUTHORS, CROWDED)
    table, times, clock = read_times(table, _time_column(table, options, profile), options)
    if times is not None:
        table, times = table.without(times.is_null(), NO_YEAR), times.drop_nulls()
    texts = [_words(table.columns[place]) for place in profile.find(header, "text")]
    text = pl.select(
        pl.concat_str(pl.repeat("", len(table), eager=True), *texts, separator=" ", ignore_nulls=True)
    )
    papers = Bibliography.of(
        credits.filter(pl.col("paper").is_in(table.columns[-1].implode())).drop("paper"),
        table.columns[-2].to_numpy(),
        None if times is None else times.to_numpy(writable=True),
        text.to_series(),
    )
    return Links.of_papers(table.label, papers, clock, table.skipped, table.layout)


def _time_column(table: Table, options: Options, profile: Profile) -> int | None:
    if options.time is not None:
        return given_column(table, "time", options.time)
    header = table.header or []
    return next(iter(profile.find(header, "time") + vocabulary.named(header, "time")), None)


def _credits(table: Table, options: Options, profile: Profile) -> tuple[Table, pl.DataFrame]:
    """The table with what was decided, and the paper, name and id of each author of each row."""
    header = table.header or []
    place, *others = profile.find(header, "authors")
    table, cells = table.deciding(authors=table.name(place)), table.columns[place]
    if cells.dtype == pl.Object or cells.dtype.is_nested() or all_match(cells, r"(?s)^\[.*\]$"):
        return table, _credits_of_lists(table, place)
    columns = [
        as_text(table.columns[it]).replace([*profile.missing, *NOBODY], None) for it in (place, *others)
    ]
    cells = pl.select(pl.coalesce(columns if profile.name else columns[:1])).to_series()
    mark = options.list_separator or profile.list_separator
    names, mark = split_authors(cells, mark, is_plural=vocabulary.plain(header[place]) != "author")
    frame = pl.DataFrame({"name": names, "id": names.list.eval(_NOTHING)})
    table = table.deciding(list_separator=mark.strip() or mark)
    if id_places := profile.find(header, "author_ids"):
        table, frame = (
            table.deciding(author_ids=table.name(id_places[0])),
            _with_ids(frame, table.columns[id_places[0]]),
        )
    credits = frame.with_row_index("paper").explode("name", "id", empty_as_null=True)
    # Scopus repeats the id in brackets behind a full name.
    name = pl.col("name").str.replace(r" \(\d{6,}\)$", "")
    return table, credits.with_columns(name, pl.col("id").replace(["", *profile.missing], None))


def _with_ids(frame: pl.DataFrame, cells: pl.Series) -> pl.DataFrame:
    """Where a row has more or fewer ids than names, they cannot be paired, and the ids alone are kept."""
    cells = as_text(cells).replace(NOBODY, None).str.strip_chars_end("; ")
    ids = cells.str.replace_all(r"\s*[;|]\s*", "|").str.split("|")
    name, id, given = pl.col("name"), pl.col("id"), pl.col("given")
    nameless = given.list.eval(_NOTHING)
    return frame.with_columns(given=ids).select(
        name=pl.when(given.is_null() | (given.list.len() == name.list.len())).then(name).otherwise(nameless),
        id=pl.coalesce(given, id),
    )


def _credits_of_lists(table: Table, place: int) -> pl.DataFrame:
    """From cells that are lists, or lists as Python prints them into a CSV file."""
    rows = []
    for row, cell in enumerate(table.columns[place].to_list()):
        try:
            if isinstance(cell, str):
                cell = None if cell in NOBODY else ast.literal_eval(cell)
            rows += [(row, *credit) for credit in credits_of([] if cell is None else list(cell))]
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise table.error(row, "the authors are not a list such as ['Ana', 'Bo']. Correct it.") from None
    return pl.DataFrame(rows, _CREDITS, orient="row")


def _words(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Object or column.dtype.is_nested():
        return pl.Series([keywords_of(cell) for cell in column.to_list()], dtype=pl.String)
    return as_text(column)
