"""Words that stand for a missing end are told from nodes that have such a name."""

import polars as pl

from linkcast.errors import shown
from linkcast.io.options import Options
from linkcast.io.tabular import values
from linkcast.io.tabular.table import Table, all_match

_NEVER_NAMES = (
    "\\N",
    "<NA>",
    "#N/A",
    "#REF!",
    "#NAME?",
    "#VALUE!",
    "#DIV/0!",
    "#NUM!",
    "#NULL!",
    "[NULL]",
    "<null>",
    "(null)",
)
_USUALLY_MISSING = ("NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "None", "NaT", "-", "--", "?", ".")
_MISSING_IF_A_HUB = (
    "-1",
    "none",
    "NONE",
    "unknown",
    "Unknown",
    "UNKNOWN",
    "undefined",
    "(blank)",
    "na",
    "Guest",
    "guest",
    "Anonymous",
    "anonymous",
)
_NUMBER_OR_ADDRESS = r"^\d+(?:\.0)?$|\S@\S"
_TINY = 20
"""In a table of up to so many rows, a word that stands once is a name."""


def without_missing_words(table: Table, places: list[int], options: Options, marks: tuple[str, ...]) -> Table:
    """The table with empty cells for missing ends. `marks` are those of its export, if that is known."""
    given = options.missing_words
    sure = ["", " ", *(given if given is not None else [*marks, *_NEVER_NAMES])]
    words = sure if given is not None or marks else [*sure, *_USUALLY_MISSING, *_MISSING_IF_A_HUB]
    ends = {place: table.columns[place] for place in places}
    found = {place: _where(column, words) for place, column in ends.items()}
    if not any(where.any() for where in found.values()):
        return table
    names = {place: values.sample(column.filter(~found[place])).rename("") for place, column in ends.items()}
    everyone = pl.concat(names.values())
    suspects = {place: column.filter(found[place]) for place, column in ends.items()}
    missing, kept = [], []
    for word in words:
        counts = {place: int(_where(cells, [word]).sum()) for place, cells in suspects.items()}
        if not (count := sum(counts.values())) or word in missing:
            continue
        beside = pl.concat([names[place] for place in ends if counts[place]])
        if word in sure:
            missing.append(word)
        elif word in _MISSING_IF_A_HUB:
            if _is_hub(word, count, len(table), everyone):
                _refuse(table, ends, word, count)
        elif _all_are(beside, _NUMBER_OR_ADDRESS):
            missing.append(word)
        elif (count == 1 and len(table) <= _TINY) or (word == "NA" and _are_country_codes(beside)):
            kept.append(word)
        elif not any(map(str.isalpha, word)) and _all_are(beside, r"\w"):
            missing.append(word)
        else:
            _refuse(table, ends, word, count)
    emptied = {
        place: pl.select(pl.when(~_where(column, missing)).then(column)).to_series()
        for place, column in ends.items()
        if found[place].any()
    }
    return table.with_columns(emptied).deciding(
        missing_words=tuple(filter(str.strip, missing)), words_kept=tuple(kept)
    )


def _where(column: pl.Series, words: list[str]) -> pl.Series:
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return column.cast(pl.String).is_in(words).fill_null(False)
    numbers = pl.Series(words, dtype=pl.String).cast(pl.Int64, strict=False).drop_nulls()
    if column.dtype.is_numeric() and len(numbers):
        return column.cast(pl.Int64, strict=False).is_in(numbers.implode()).fill_null(False)
    return pl.repeat(False, len(column), eager=True)


def _all_are(names: pl.Series, pattern: str) -> bool:
    return names.n_unique() >= 3 and all_match(names, pattern)


def _are_country_codes(names: pl.Series) -> bool:
    return names.str.contains("^[A-Z]{2}$").sum() >= 0.9 * len(names) > 0


def _is_hub(word: str, count: int, rows: int, others: pl.Series) -> bool:
    """Whether a word is in one row of fifty, and several times as common as the usual name."""
    if word == "-1" and others.str.starts_with("-").any():
        return False
    return count >= max(5, rows / 50) and count / (2 * rows) > 3 / max(others.n_unique(), 1)


def _refuse(table: Table, ends: dict[int, pl.Series], word: str, count: int) -> None:
    for place, column in ends.items():
        table.refuse(
            _where(column, [word]),
            place,
            f"may be a missing value or a name, and stands {'once' if count == 1 else f'{count:,} times'}. "
            f"Give --na-values={shown(word)} to skip its rows, or --na-values none to keep it as a node.",
        )
