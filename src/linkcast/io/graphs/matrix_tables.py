"""Tables that hold a matrix, with or without labels, rather than a row per link."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.arrays import Floats
from linkcast.errors import LinkcastError, shown
from linkcast.io.graphs.matrices import links_of_matrix
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular import vocabulary
from linkcast.io.tabular.numbers import as_text, to_numbers
from linkcast.io.tabular.table import NUMBER, Table, all_match, blank

_SAMPLE_ROWS = 200
_TOTALS = ("all", "total", "totals", "sum", "grand total")
_MARKS = {"x": "1", "yes": "1", "true": "1", "no": "0", "false": "0"}


def links_of_matrix_table(table: Table, options: Options) -> Links | None:
    """The links of a table if it is a matrix, else None."""
    if (
        table.width < 3
        or len(table) < 2
        or options.an_end_given
        or (table.header is None and table.is_ragged and table.width_of(0) != table.width - 1)
    ):
        return None
    if table.header is None and not table.typed and not all_match(pl.Series([table.cells(0)[0]]), NUMBER):
        numbered = replace(table.after(1), header=table.cells(0))  # labels that are numbers pass for data
        table = numbered if not table.cells(0)[0] or _square_order(numbered) else table
    table = _without_margins(table)
    header = table.header
    if header and (order := _square_order(table)):
        return _links(table, order, (table.columns[0], table.columns[0]), options)
    if header and (
        vocabulary.named_ends(header)
        or vocabulary.trusted_sides(header)
        or vocabulary.named(header, "weight")
    ):
        return None
    everything = list(range(table.width))
    if len(table) == table.width and _looks_like_entries(table, everything, options):
        names = pl.Series(header) if header else pl.int_range(table.width, eager=True)
        names = names if table.typed else names.cast(pl.String)
        return _links(table, everything, (names, names), options) if names.is_unique().all() else None
    return _two_sided(table, options)


def _without_margins(table: Table) -> Table:
    """Without the last row and column, where they are named as totals."""
    if table.header and table.header[-1].lower() in _TOTALS:
        table = replace(table, columns=table.columns[:-1], header=table.header[:-1])
    is_total = table.cells(-1)[0].lower() in _TOTALS
    return table.without(table.rows == table.rows[-1], "rows of totals") if is_total else table


def _square_order(table: Table) -> list[int] | None:
    """The column of each row's node, if the first column lists the names that head the others."""
    names = (table.header or [])[1:]
    if len(names) != len(table) or table.columns[0].has_nulls():
        return None
    # In an adjacency list, the cells name nodes as well.
    second = as_text(table.columns[1]).drop_nulls()
    if (second.is_in(names) & ~second.str.contains(NUMBER)).any():
        return None
    for spell in (str, _as_r_names_it):
        place_of = {spell(name): place for place, name in enumerate(names, 1)}
        rows = [spell(name) for name in as_text(table.columns[0])]
        if len(place_of) == len(names) and set(rows) == set(place_of):
            return [place_of[name] for name in rows]
    return None


def _as_r_names_it(name: str) -> str:
    """R turns 'Ana Lima' into 'Ana.Lima' at the head of a column, and 7 into 'X7' or 'V7'."""
    return re.sub(r"\W", ".", re.sub(r"^[XV](?=\d)", "", name))


def _two_sided(table: Table, options: Options) -> Links | None:
    """People by events, say: every row has its own label, and the rest is mostly zeros or gaps."""
    labelled = as_text(table.columns[0].head(_SAMPLE_ROWS)).is_unique().all()
    places = list(range(labelled, table.width))
    if not _looks_like_entries(table, places, options):
        return None
    second = as_text(table.columns[1].head(_SAMPLE_ROWS))
    if (
        labelled
        and second.n_unique() > max(2, len(second) / 4)
        and (second.is_in(["0", "0.0"]) | blank(second)).sum() < len(second) / 4
    ):
        return None  # the second column is as varied as an end of links
    if options.bipartite is False and not (table.header and labelled):
        return None
    if not labelled and not np.isin(_entries(table, places, options, _SAMPLE_ROWS), (0, 1)).all():
        return None
    if options.bipartite is None and not (table.header and labelled and vocabulary.is_index(table.header[0])):
        raise LinkcastError(
            f"{table.label} looks like a matrix whose rows and columns are different things. Give "
            "--bipartite to read it so, or if it has a row per link, give --source and --target."
        )
    rows = as_text(table.columns[0]) if labelled else pl.int_range(len(table), eager=True).cast(pl.String)
    names = table.header[labelled:] if table.header else [str(place) for place in range(len(places))]
    table.refuse(rows.is_null(), 0, "is no label. Give every row of the matrix one.")
    shared = rows.filter(rows.is_in(names) & ~rows.str.contains(NUMBER))
    if options.bipartite is None and len(shared) > min(len(rows), len(names)) / 2:
        raise LinkcastError(
            f"{table.label} is a matrix with {shown(shared[0])} and other names on both rows and columns. "
            "Give --no-bipartite if each is one node, and --bipartite if it is two."
        )
    links = _links(table, places, (rows, pl.Series(names)), replace(options, bipartite=True, directed=None))
    return links.deciding(symmetric=False) if options.bipartite is False else links


def _looks_like_entries(table: Table, places: list[int], options: Options) -> bool:
    """Whether these columns hold only numbers, and such as no list of links would."""
    for some in (places[:3], places):
        entries = _entries(table, some, options, _SAMPLE_ROWS)
        if np.isnan(entries).any():
            return False
    if np.isin(entries, (0, 1)).all():
        return True
    if entries.shape[0] == entries.shape[1] and (len(places) > 4 or (entries == entries.T).all()):
        return True
    if len(places) > 4 and (entries == 0).mean() > 0.4:
        return True
    # Ratings, say: a table of links would not have gaps in most of its columns.
    gaps = [blank(as_text(table.columns[place].head(_SAMPLE_ROWS))).to_numpy().mean() for place in places]
    return bool(table.header and np.count_nonzero(gaps) > len(gaps) / 2 and np.mean(gaps) > 0.2)


def _entries(table: Table, places: list[int], options: Options, rows: int) -> Floats:
    """The cells as numbers: 0 for a gap, NaN for a word."""
    cells = pl.concat([as_text(table.columns[place].head(rows)).rename("") for place in places])
    numbers = to_numbers(cells.str.to_lowercase().replace(_MARKS), options.decimal)[0]
    return numbers.set(blank(cells), 0.0).fill_null(np.nan).to_numpy().reshape(len(places), -1).T


def _links(table: Table, places: list[int], names: tuple[pl.Series, pl.Series], options: Options) -> Links:
    entries = _entries(table, places, options, len(table))
    for place, column in zip(places, entries.T, strict=True):
        if np.isnan(column).any():
            table.refuse(pl.Series(np.isnan(column)), place, "is not a number. Put 0 where there is no link.")
    links = links_of_matrix(table.label, entries, options, names)
    layout = replace(table.layout, matrix_shape=links.layout.matrix_shape, symmetric=links.layout.symmetric)
    return replace(links, layout=layout, skipped={**table.skipped, **links.skipped})
