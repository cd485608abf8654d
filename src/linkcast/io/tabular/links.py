"""A table becomes links: its columns get their roles, and rows that give no link are left out."""

from dataclasses import replace

import polars as pl

from linkcast.arrays import Mask
from linkcast.errors import LinkcastError
from linkcast.io.bibliography.papers import names_by_id
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular import checks, values, vocabulary
from linkcast.io.tabular.header import without_remarks
from linkcast.io.tabular.lists import with_one_target_per_row
from linkcast.io.tabular.missing import without_missing_words
from linkcast.io.tabular.non_links import denied, find_non_links
from linkcast.io.tabular.numbers import as_text, read_weights
from linkcast.io.tabular.profiles import Profile
from linkcast.io.tabular.roles import Roles, find_roles
from linkcast.io.tabular.sides import has_two_sides
from linkcast.io.tabular.table import Table, all_match
from linkcast.io.tabular.times import read_times

NON_LINKS = "rows marked as no link"
_ROUND_NUMBER_IN_R = r"^[1-9]e\+(?:0[5-9]|1[0-4])$"
_MOST_UNDATED = 0.2
"""Links without a date count as misses in a test by date, so a larger share would distort its figures."""


def links_of_table(table: Table, options: Options, profile: Profile | None) -> Links:
    """The links of a table whose header is settled. `profile` is that of its export, if that is known."""
    if not len(table):
        raise LinkcastError(
            f"{table.label} is empty of links: it has no rows. Give one per link, such as 'Ana,Bo'."
        )
    table = without_remarks(table)
    checks.check_not_printed(table)
    if profile and profile.ends_pattern and not options.ends_given:
        table, profile = _with_ends_apart(table, profile)
    roles = find_roles(table, options, profile)
    ends = roles.ends
    checks.check_cells(table, roles)
    table = table.deciding(source=table.column_name(ends.source), target=table.column_name(ends.target))
    if profile is None or options.list_separator:
        table = with_one_target_per_row(table, roles, options)
    table = with_clean_ends(table, roles)
    table = without_missing_words(
        table, [ends.source, ends.target], options, profile.missing if profile else ()
    )
    if profile and ends.evidence == "export":
        table = _named_by_ids(table, roles, profile, options)
    checks.check_ends(table, ends)
    non_links, link_if = find_non_links(table, roles, options, profile)
    roles = replace(roles, link_if=link_if)
    two_sided = has_two_sides(table, ends, options, profile)
    links = _links(table if non_links is None else table.without(non_links, NON_LINKS), roles, options)
    if table.header:
        names = [vocabulary.plain(name) for name in table.header]
        heading = frozenset({names[ends.source], names[ends.target]} if ends.evidence == "values" else ())
        links = replace(links, heading=heading, is_result={"score", "probability"} <= set(names))
    directed = profile.directed if profile else _gephi_says_directed(table)
    return replace(links, directed=directed, bipartite=two_sided)


def links_of_edges(table: Table, options: Options) -> Links:
    """The links of a graph or a matrix: the ends are its first two columns, and every row is a link."""
    roles = find_roles(table, replace(options, source=1, target=2))
    for place in (0, 1):
        if table.columns[place].dtype == pl.String:
            checks.check_names(table, place)
    if roles.link_if is not None:
        table = table.without(denied(table, roles.link_if, options), NON_LINKS)
    return _links(table, roles, options)


def with_clean_ends(table: Table, roles: Roles) -> Table:
    """The table with its ends checked, and '12.0' and '1e+05' in plain digits where ids are whole numbers."""
    source, target = roles.ends.source, roles.ends.target
    for place, other in ((source, target), (target, source)):
        checks.check_names(table, place)
        column = table.columns[place]
        if not table.typed and all_match(column, r"^\d+\.0$") and all_match(table.columns[other], r"^\d+$"):
            table = table.with_columns({place: column.str.strip_suffix(".0")})
        elif not table.typed and "+" not in table.absent_marks and values.kind(column) == "integer":
            spelt = column.filter(column.str.contains(_ROUND_NUMBER_IN_R)).unique()
            digits = spelt.cast(pl.Float64).cast(pl.Int64).cast(pl.String)
            table = table.with_columns({place: column.replace(spelt, digits)})
    return table


def _links(table: Table, roles: Roles, options: Options) -> Links:
    """The links of the rows that have both ends, with their weights, times and types."""
    source, target = roles.ends.source, roles.ends.target
    if table.columns[source].has_nulls() or table.columns[target].has_nulls():
        lacking = table.columns[source].is_null() | table.columns[target].is_null()
        table = table.without(lacking, "rows that lack an end")
    table, times, clock = read_times(table, roles.time, options)
    undated = None
    if times is not None and times.has_nulls():
        if options.undated == "skip":
            table, times = table.without(times.is_null(), "rows without a time"), times.drop_nulls()
        else:
            undated = _undated(table, times, options)
            table = table.deciding(rows_without_time=times.null_count(), undated_are_earliest=undated is None)
    weight = None
    if roles.weight is not None:
        table, weight = read_weights(table, roles.weight, options.decimal)
    filled = (place for place, column in enumerate(table.columns) if column.null_count() < len(table))
    table = table.deciding(
        relation=None if roles.relation is None else table.column_name(roles.relation),
        link_if=None if roles.link_if is None else table.column_name(roles.link_if),
        date_columns=tuple(map(table.column_name, roles.date_columns)),
        unused=tuple(
            table.column_name(place) for place in filled if place not in {*roles.used, *roles.date_columns}
        ),
    )
    return Links(
        table.label,
        table.columns[source],
        table.columns[target],
        weight,
        None if times is None else times.fill_null(strategy="min").to_numpy(writable=True),
        clock,
        undated,
        None if roles.relation is None else as_text(table.columns[roles.relation]).fill_null(""),
        skipped=table.skipped,
        layout=table.layout,
    )


def _undated(table: Table, times: pl.Series, options: Options) -> Mask | None:
    """The rows to keep out of tests by date, unless the caller counts them as known from the start."""
    if options.undated == "earliest":
        return None
    if times.null_count() > max(10, _MOST_UNDATED * len(times)):
        raise table.error(
            times.is_null().arg_true()[0],
            f"this is one of {times.null_count():,} rows without a time, among {len(times):,}: too many to "
            "test by date. Give --undated skip to leave them out, --undated earliest if their links were "
            "there from the start, or --time none.",
        )
    return times.is_null().to_numpy()


def _with_ends_apart(table: Table, profile: Profile) -> tuple[Table, Profile]:
    """The table with two more columns, for the ends that its export writes into one cell."""
    header = table.header or []
    place = profile.find(header, "source")[0]
    cells = as_text(table.columns[place])
    source, target = (cells.str.extract(str(profile.ends_pattern), group) for group in (1, 2))
    table.refuse(
        source.is_null() & cells.is_not_null(),
        place,
        "does not name two nodes, as 'A (pp) B' does. Name the ends' columns with --source and --target.",
    )
    names = [f"{end} in {header[place]}" for end in ("first node", "second node")]
    table = replace(
        table, columns=[*table.columns, source, target], header=[*header, *names], header_width=None
    )
    return table, replace(profile, source=names[0], target=names[1])


def _named_by_ids(table: Table, roles: Roles, profile: Profile, options: Options) -> Table:
    """The table with a name for each id, so that the same gene symbol in two species is two nodes."""
    places = [
        place for role in ("source_id", "target_id") for place in profile.find(table.header or [], role)
    ]
    if len(places) < 2:
        return table
    ends = roles.ends.source, roles.ends.target
    name, id = (values.joined(*(table.columns[place] for place in some)) for some in (ends, places))
    mentions = pl.DataFrame({"name": name, "id": id.replace(list(profile.missing), None)})
    names = names_by_id(mentions, by_id=options.name_by == "id")
    return table.with_columns({ends[0]: names[: len(table)], ends[1]: names[len(table) :]})


def _gephi_says_directed(table: Table) -> bool:
    names = [vocabulary.plain(name) for name in table.header or []]
    if "type" not in names or (kinds := table.columns[names.index("type")]).dtype != pl.String:
        return False
    return all_match(kinds, "(?i)^directed$")
