"""What databases and spreadsheets write for 'no date' or 'no end', which must not pass for a time."""

import numpy as np
import polars as pl

from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.table import blank

NUMBERS = (-1.0, 0.0, 9999.0, 999_999.0, 2_958_465.0, 99_991_231.0, 99_999_999.0)
"""Among years, Unix times and day numbers. 2,958,465 is a spreadsheet's 9999-12-31."""

_SPELLINGS = r"^0000[-/.]00|^00[-/.]0?0[-/.]00|^0001-01-01|\b9999\b"
_DAY = 86_400


def _days(dates: str) -> list[float]:
    return np.array(dates.split(), "datetime64[D]").astype(float).tolist()


_FIRST_YEAR, _FAR_FUTURE = _days("0001-01-01 0001-12-31"), _days("2999-01-01 9999-12-31")
_ENDS_OF_CLOCKS = _days("1753-01-01 1899-12-30 1899-12-31 1900-01-01 1969-12-31 1970-01-01 2099-12-31")


def among_cells(column: pl.Series) -> pl.Series:
    """Where a cell is blank, or holds a placeholder that need not be a valid date, such as 0000-00-00."""
    text = as_text(column)
    is_number = text.cast(pl.Float64, strict=False).is_in(NUMBERS).fill_null(False)
    return blank(text) | text.str.contains(_SPELLINGS) | is_number


def among_times(times: pl.Series) -> pl.Series:
    """Which Unix times are placeholders. 1970-01-01 and its like may be real, unless far from all others."""
    days = (times / _DAY).floor()
    found = (
        days.is_between(_FIRST_YEAR[0], _FIRST_YEAR[1]) | days.is_between(_FAR_FUTURE[0], _FAR_FUTURE[1])
    ).fill_null(False)
    if not (suspect := days.is_in(_ENDS_OF_CLOCKS).fill_null(False)).any():
        return found
    others = days.filter(~found & ~suspect).drop_nulls().unique().sort().to_numpy()
    far = max(2 * 365, 3 * np.diff(others).max(initial=0))
    lonely = [day for day in _ENDS_OF_CLOCKS if len(others) > 1 and np.abs(others - day).min() > far]
    return found | days.is_in(pl.Series(lonely, dtype=pl.Float64).implode()).fill_null(False)
