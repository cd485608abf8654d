"""The message for a table whose ends cannot be told, which shows the user enough to name them."""

from itertools import combinations

from linkcast.errors import LinkcastError, listed, shown
from linkcast.io.tabular import values, vocabulary
from linkcast.io.tabular.ends import holds_more_nodes
from linkcast.io.tabular.table import Table

_COLUMNS_SHOWN = 40


def unrecognised(table: Table, cause: str | None = None) -> LinkcastError:
    """The refusal of a table: its cause, each column with two values, and the flags most likely meant."""
    filled = [place for place, column in enumerate(table.columns) if column.null_count() < len(table)]
    lines = []
    for place in filled[:_COLUMNS_SHOWN]:
        cells = values.sample(table.columns[place].drop_nulls().head(100)).unique(maintain_order=True)
        name = f" {table.title(place)}" if table.name(place) else ""
        lines.append(f"{place + 1:4}{name}: {', '.join(map(shown, cells.head(2)))}")
    if len(filled) > _COLUMNS_SHOWN:
        lines.append(f"  and {len(filled) - _COLUMNS_SHOWN:,} more")
    source, target = map(table.flag_value, _likeliest(table, filled[:_COLUMNS_SHOWN]))
    sheets, others = table.layout.sheets, listed([*map(shown, table.layout.other_sheets)], 12)
    if others:
        lines.append(f"This is the sheet {shown(sheets[0])}. --sheet takes another: {others}.")
    return LinkcastError(
        f"{table.label} is not read as links: {cause or _why_not(table)}. Its columns are:",
        *lines,
        "A table of nodes goes to --nodes. For a row per link, name the two ends, "
        f"most likely with: --source {source} --target {target}",
    )


def _why_not(table: Table) -> str:
    """What stands in the way of taking the first two columns."""
    others = list(range(2, table.width))
    is_row_id = table.header is not None and values.never_repeats(table.columns[0]) and len(table) >= 10
    if not others or is_row_id or not holds_more_nodes(table, 0, 1, others):
        return "nothing shows which two columns are the ends"
    cause = "more than two columns hold nodes, as in an adjacency list"
    if table.header is not None or not table.is_ragged:
        return cause
    last = table.columns[-1]
    odd = (last.is_not_null() if 2 * last.count() < len(table) else last.is_null()).arg_true()[0]
    return (
        f"row {table.rows[odd]} has another number of cells than most. "
        f"Either a name holds the separator and lacks its quotes, or {cause}"
    )


def _likeliest(table: Table, places: list[int]) -> tuple[int, int]:
    """The pair that is most like ends: ids that come again, in one column or in both."""
    if (
        len(places) == 3
        and not any(vocabulary.kind(table.name(place)) for place in places)
        and values.distinct(table.columns[places[1]])
        < min(values.distinct(table.columns[end]) for end in places[::2]) / 2
    ):
        return places[0], places[2]
    samples = {place: values.sample(table.columns[place], 500) for place in places}

    def fitness(place: int) -> float:
        cells, name = samples[place], table.name(place)
        is_id = values.kind(cells) in ("integer", "text") and not vocabulary.named([name], "measurement")
        if not is_id or cells.n_unique() < 2 or cells.str.len_bytes().sum() > 80 * len(cells):
            return 0.0
        variety = min(cells.n_unique(), len(cells) - cells.n_unique() + 1) / len(cells)
        by_name = {None: 0.0, "basket": -0.5}.get(vocabulary.kind(name), 1.0)
        return 1 + variety + by_name + (values.kind(cells) == "text") / 4

    fit = {place: fitness(place) for place in places}
    best = sorted(places, key=lambda place: -fit[place])[:8]

    def merit(pair: tuple[int, int]) -> float:
        first, second = (samples[place] for place in pair)
        shared = values.overlap(first, second) if not first.equals(second) else -1
        return fit[pair[0]] * fit[pair[1]] * (1 + 2 * shared)

    return max(combinations(sorted(best), 2), key=merit, default=(0, 1))
