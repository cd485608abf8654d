"""Whether the two ends of a table hold one kind of node or two, as users and films are."""

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.graph.nodes import comparable
from linkcast.io.options import Options
from linkcast.io.tabular import values, vocabulary
from linkcast.io.tabular.checks import SOME_ROWS
from linkcast.io.tabular.ends import Ends
from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.profiles import Profile
from linkcast.io.tabular.table import Table


def has_two_sides(table: Table, ends: Ends, options: Options, profile: Profile | None) -> bool:
    """Whether the export or the columns' names say so. Where ids of two sides might merge, it refuses."""
    if not (profile and profile.two_sided) and not _are_named_apart(table, ends):
        _check_one_side(table, ends, options)
        return False
    if options.directed and options.bipartite is None:
        source, target = comparable(table.columns[ends.source], table.columns[ends.target])
        if len(both := source.filter(source.is_in(target.implode()))):
            raise LinkcastError(
                f"{table.label} has two sides, and --directed would make their two {both[0]!r} one node. "
                "Leave --directed out, or add --no-bipartite if they are one."
            )
    return True


def _are_named_apart(table: Table, ends: Ends) -> bool:
    """As 'customer, product' are; or 'customer, description', if no name stands in both."""
    if table.header and vocabulary.as_sides(table.header, ends.source, ends.target):
        return True
    if ends.evidence != "values" or len(table) < SOME_ROWS:
        return False
    if not vocabulary.kind(table.name(ends.source)) or vocabulary.kind(table.name(ends.target)):
        return False
    return not values.overlap(table.columns[ends.source], table.columns[ends.target])


def _check_one_side(table: Table, ends: Ends, options: Options) -> None:
    """Refuse to make user 1 and film 1 one node, where the ends seem to be numbered apart.

    Ends of one kind of node have no self-loops, or many. Two numberings meet by chance: about as often as
    they would if the targets were shuffled.
    """
    if options.bipartite is not None or options.directed or ends.evidence != "values":
        return
    columns = [table.columns[ends.source], table.columns[ends.target]]
    if any(values.kind(column) != "integer" for column in columns):
        return
    names = [table.name(ends.source), table.name(ends.target)]
    named_apart = vocabulary.noun(names[0]) != vocabulary.noun(names[1]) and (
        any(map(vocabulary.kind, names)) or all(vocabulary.plain(name).endswith("id") for name in names)
    )
    source, target = (column.rename("id") for column in map(as_text, columns))
    if not named_apart and not _are_two_ranges(source, target):
        return
    loops = int((source == target).sum())
    both = source.value_counts().join(target.value_counts(), "id")
    by_chance = float((both["count"].cast(pl.Float64) * both["count_right"]).sum()) / len(table)
    if by_chance and (loops > by_chance / 4 or (named_apart and by_chance < 3)):
        raise LinkcastError(
            f"{table.label}: {table.title(ends.source)} and {table.title(ends.target)} both have the id "
            f"{both['id'].sort()[0]!r}, which may be one node or two. Give --bipartite if they hold two "
            "kinds of node, such as users and films, and --no-bipartite if they hold one."
        )


def _are_two_ranges(source: pl.Series, target: pl.Series) -> bool:
    """Whether each end uses every number from 0 or 1 up to a last one of its own."""
    tops = [values.largest(source), values.largest(target)]
    if min(tops) > 0.95 * max(tops) or max(tops) > len(source):  # as in most tables, and a sample shows it
        return False
    sizes = []
    for end in (source, target):
        ids = end.cast(pl.Int64, strict=False).unique().drop_nulls().sort()
        if len(ids) < SOME_ROWS or ids[0] > 1 or len(ids) <= 0.99 * (ids[-1] - ids[0]):
            return False
        sizes.append(len(ids))
    return min(sizes) < 0.9 * max(sizes)
