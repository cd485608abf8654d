"""A column of dates, years, Unix times or plain steps becomes numbers on one clock."""

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError, shown
from linkcast.graph import Clock
from linkcast.io.options import Options
from linkcast.io.tabular import placeholders, vocabulary
from linkcast.io.tabular.numbers import as_text, to_numbers
from linkcast.io.tabular.table import Table, blank

_DAY = 86_400
_UNITS = {"unix": 1.0, "unix-ms": 1e3, "unix-us": 1e6, "unix-ns": 1e9}
_NUMBER_FORMATS = (*_UNITS, "year", "steps", "excel")
_CALENDAR = (-62_135_596_800, 253_402_300_799)  # the years 1 to 9999, in Unix time
_DATE_LIKE = r"(?i)^\d{1,4}(?:[-/年]|\. ?\d\d?\.)|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d"

_HOURS = ["", " %H:%M:%S%.f", " %H:%M", " %H:%M:%S%.f%#z", " %H:%M%#z", " %I:%M:%S %p", " %I:%M %p"]
_PLAIN_DAYS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%B %d %Y",
]
_PLAIN = [day + hour for day in _PLAIN_DAYS for hour in _HOURS] + [
    "%a %d %B %Y %H:%M:%S %#z",  # e-mail
    "%a %B %d %H:%M:%S %#z %Y",  # Twitter
    "%a %B %d %H:%M:%S %Y",  # ctime
    "%A %B %d %Y",
    "%Y%m%d %H%M%S%#z",
    "%Y%m%d %H%M%S",
]
_LOCAL = {
    order: [mark.join([*parts, year]) + hour for mark in "/.-" for year in ("%Y", "%y") for hour in _HOURS]
    for order, parts in (("day first", ("%d", "%m")), ("month first", ("%m", "%d")))
}
_WAY_OUT = "Correct it, give its spelling with --time-format (such as '%d/%m/%Y'), or use --time none."


def read_times(table: Table, place: int | None, options: Options) -> tuple[Table, pl.Series | None, Clock]:
    """The table with what was decided about its times; a time per row, null if it has none; and their clock.

    There are no times without a column, or with a blank one.
    """
    if place is None:
        return table, None, Clock.STEPS
    column, spelling = table.columns[place], options.time_format
    if column.dtype in (pl.Date, pl.Datetime):
        times = _seconds(column.cast(pl.Datetime("us")) if column.dtype == pl.Date else column)
        clock, kind = Clock.SECONDS, "dates"
    else:
        column = column if column.dtype.is_numeric() else as_text(column)
        times, clock, kind = _read(table, place, column, options)
        if times.has_nulls():
            cause = f"does not fit --time-format {spelling!r}." if spelling else "is not a date or a time."
            table.refuse(times.is_null() & ~placeholders.among_cells(column), place, f"{cause} {_WAY_OUT}")
    if clock is Clock.SECONDS:
        times = times.set(placeholders.among_times(times), None)
    low, high = _CALENDAR if clock is Clock.SECONDS else (-1e30, 1e30)
    table.refuse(~times.is_between(low, high), place, f"is out of range for {kind}. {_WAY_OUT}")
    if times.null_count() == len(times):
        return table, None, Clock.STEPS
    unread = as_text(column.filter(times.is_null())).unique().sort()
    table = table.deciding(time=table.column_name(place), time_spelling=kind)
    return table.deciding(placeholder_dates=tuple(unread.filter(~blank(unread)).head(10))), times, clock


def share_of_dates(cells: pl.Series) -> float:
    """The share of these few cells of text that are dates in some known spelling."""
    if cells.str.contains(_DATE_LIKE).sum() <= len(cells) / 2:  # trying every spelling is slow
        return 0.0
    return max(times.count() for times in _dates(cells).values()) / len(cells)


def are_calendar_numbers(cells: pl.Series, name: str) -> bool:
    """Whether these numbers, in a column of this name, are Unix times or days rather than durations."""
    numbers = to_numbers(cells, None)[0].filter(~blank(cells))
    numbers = numbers.filter(~numbers.is_in(placeholders.NUMBERS))
    spelling = _number_format(numbers, vocabulary.plain(name))
    times, clock, _ = _from_numbers(numbers, spelling)
    return clock is Clock.SECONDS and bool(times.is_between(-2.3e9, 4.2e9).all())  # about 1900 to 2100


def _read(table: Table, place: int, column: pl.Series, options: Options) -> tuple[pl.Series, Clock, str]:
    spelling = options.time_format
    if spelling and spelling not in _NUMBER_FORMATS:
        if "%" not in spelling:
            raise LinkcastError(
                f"--time-format takes a pattern such as '%d/%m/%Y' or one of {', '.join(_NUMBER_FORMATS)}, "
                f"not {spelling!r}."
            )
        return _parsed(as_text(column), spelling), Clock.SECONDS, f"dates like {spelling}"
    sample = column.head(1000).filter(~blank(column.head(1000)))
    if spelling or to_numbers(sample, options.decimal)[0].count() * 2 > len(sample) or sample.is_empty():
        numbers = to_numbers(column, options.decimal)[0]
        all_read = not numbers.has_nulls() or numbers.count() == (~blank(column)).sum()
        if spelling or all_read or _dates(column)["day first"].count() <= numbers.count():
            name = vocabulary.plain(table.header[place]) if table.header else ""
            real = numbers.set(numbers.is_in(placeholders.NUMBERS).fill_null(False), None)
            spelling = spelling or _number_format(real, name)
            return _from_numbers(numbers if spelling == "steps" else real, spelling)
    readings = _dates(column)
    if any(times.has_nulls() for times in readings.values()):  # '12/31/9999' does not settle the order
        readings = {
            order: times.set(placeholders.among_cells(column), None) for order, times in readings.items()
        }
    day_first, month_first = readings.values()
    if day_first.equals(month_first):
        return day_first, Clock.SECONDS, "dates"
    if day_first.count() == month_first.count() == (~placeholders.among_cells(column)).sum():
        index = (day_first != month_first).arg_true()[0]
        mark = next((mark for mark in "/.-" if mark in column[index]), "/")
        raise table.error(
            index,
            f"{shown(column[index])} in {table.title(place)} may have the day or the month first, and no "
            f"other row settles it. Give --time-format '%d{mark}%m{mark}%Y' or '%m{mark}%d{mark}%Y', "
            "with ' %H:%M' added for times of day.",
        )
    order = max(readings, key=lambda order: readings[order].count())
    return readings[order], Clock.SECONDS, f"dates, {order}"


def _number_format(numbers: pl.Series, name: str) -> str:
    """What numbers of this size, in a column of this name, are taken to count."""
    values = numbers.drop_nulls()
    if values.is_empty():
        return "steps"
    if name == "year" or values.is_between(1500, 2200).all():
        return "year"
    for digits, pattern in ((6, "%Y%m"), (8, "%Y%m%d"), (14, "%Y%m%d%H%M%S")):
        scale = 10.0 ** (digits - 4)
        fits = values.is_between(1900 * scale, 2100 * scale).all() and (values == values.floor()).all()
        if fits and not _from_numbers(values, pattern)[0].has_nulls():
            return pattern
    if "date" in name and values.is_between(10_000, 80_000).all():
        return "excel"
    typical = np.median(values.abs().to_numpy())
    return next((unit for unit, size in reversed(_UNITS.items()) if typical >= 1e8 * size), "steps")


def _from_numbers(numbers: pl.Series, spelling: str) -> tuple[pl.Series, Clock, str]:
    if spelling in _UNITS:
        return numbers / _UNITS[spelling], Clock.SECONDS, "Unix times"
    if spelling == "excel":
        return ((numbers - 25_569) * _DAY).round(3), Clock.SECONDS, "a spreadsheet's day numbers"
    if "%" in spelling:
        return (
            _parsed(numbers.cast(pl.Int64).cast(pl.String), spelling),
            Clock.SECONDS,
            f"dates like {spelling}",
        )
    return (numbers, Clock.YEARS, "years") if spelling == "year" else (numbers, Clock.STEPS, "plain numbers")


def _dates(column: pl.Series) -> dict[str, pl.Series]:
    """The column read with the day first and with the month first, which agree on all other spellings."""
    text = as_text(column)
    times = _by_patterns(
        text, ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f"]
    )
    if times.null_count() == text.null_count():
        return dict.fromkeys(_LOCAL, times)
    text = (
        text.str.replace(r"(\d)T(\d)", "$1 $2")
        .str.replace(r" ?(?:UTC|GMT)$", "+00:00")
        .str.replace(r"(\d)(?:st|nd|rd|th)\b", "$1")
        .str.replace(r"(?i)\b(\p{L}{3})t?\.|\b(sep)t\b", "$1$2")
        .str.replace_all(r",?\s+", " ")
        .str.replace(r"^(\d{4})\. (\d\d?)\. (\d\d?)\.", "$1-$2-$3")
        .str.replace(r"^(\d\d?)[-/](\d{4})$", "$2-$1")
        .str.replace(r"^(\d{4})$", "$1-01")
        .str.replace(r"^(\d{4})[-/](\d\d?)$", "$1-$2-01")
        .str.replace(r"^(\p{L}+ \d{4})$", "1 $1")
    )
    times = _by_patterns(text, _PLAIN, times)
    return {order: _by_patterns(text, patterns, times) for order, patterns in _LOCAL.items()}


def _by_patterns(text: pl.Series, patterns: list[str], times: pl.Series | None = None) -> pl.Series:
    """Fill in `times` with each pattern that fits some of the rows still unread."""
    times = pl.Series(dtype=pl.Float64).extend_constant(None, len(text)) if times is None else times
    while True:
        unread = text.filter(times.is_null()).drop_nulls()
        sample = unread.head(1000).unique()
        fitting = next(
            (pattern for pattern in patterns if len(sample) and _parsed(sample, pattern, 1000).count()), None
        )
        if fitting is None:
            return times
        times = times.zip_with(times.is_not_null(), _parsed(text, fitting, 1000))
        patterns = [pattern for pattern in patterns if pattern != fitting]


def _parsed(text: pl.Series, pattern: str, first_year: int = 1) -> pl.Series:
    """Seconds since 1970, null where the pattern does not fit. '%Y' would take '21' for a year long ago."""
    if "%d" not in pattern and not any(
        code in pattern for code in ("%e", "%j", "%s", "%F", "%D", "%+", "%c")
    ):
        fill = ("|1", "|%d") if any(code in pattern for code in ("%m", "%b", "%B")) else ("|1|1", "|%m|%d")
        text, pattern = text + fill[0], pattern + fill[1]
    try:
        moments = text.str.to_datetime(pattern, time_unit="us", strict=False)
    except pl.exceptions.PolarsError as error:
        raise LinkcastError(f"--time-format {pattern!r} is no usable pattern: {error}") from None
    return _seconds(moments).set((moments.dt.year() < first_year).fill_null(False), None)


def _seconds(moments: pl.Series) -> pl.Series:
    micro = moments.dt.epoch("us")
    return (micro // 1_000_000).cast(pl.Float64) + (micro % 1_000_000) / 1e6
