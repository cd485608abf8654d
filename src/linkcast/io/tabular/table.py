"""A table on its way in: cells, where each row stood, and the account of what was left out."""

from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from linkcast.errors import LinkcastError, shown
from linkcast.io.layout import ColumnName, Layout, title

NUMBER = r"^[-+]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d+)?$"
BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "nat", "<na>", "\\n", "-", "?")
"""How programs and people write a missing number or date. For a missing name, see `missing`."""


@dataclass(frozen=True, eq=False)
class Table:
    label: str
    columns: list[pl.Series]
    """Text columns hold no outer spaces, and an empty cell is null."""
    rows: pl.Series
    """Each row's number in the input, from 1."""
    header: list[str] | None = None
    """A name per column, which may be empty."""
    typed: bool = False
    """Whether the input has column names and types of its own, so that its layout is not in question."""
    line_widths: tuple[int, ...] = ()
    """How many cells, empty ones too, each of the first lines of delimited text has."""
    header_width: int | None = None
    """The same for the header's line."""
    comments: tuple[str, ...] = ()
    """The comment lines above the first row."""
    absent_marks: str = ""
    """Characters that no cell holds. Ruling one out in the file's bytes spares a search of every cell."""
    skipped: dict[str, int] = field(default_factory=dict)
    layout: Layout = field(default_factory=Layout)
    sheet_starts: tuple[tuple[int, str], ...] = ()
    """Where several sheets were joined: what each one's row numbers were raised by, and its name."""

    @classmethod
    def of(cls, label: str, columns: list[pl.Series], header: list[str] | None) -> "Table":
        """Columns whose layout is known."""
        height = len(columns[0]) if columns else 0
        return cls(label, columns, pl.int_range(1, height + 1, dtype=pl.UInt32, eager=True), header, True)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    def width_of(self, index: int) -> int:
        """How many cells a row near the top was written with."""
        line = self.rows[index] - 1
        return self.line_widths[line] if line < len(self.line_widths) else self.width

    @property
    def is_ragged(self) -> bool:
        """Whether some lines end early, rather than having empty cells."""
        return any(self.width_of(index) < self.width for index in range(min(len(self), 50)))

    def cells(self, index: int) -> list[str]:
        """One row as text."""
        return ["" if (cell := column[index]) is None else str(cell) for column in self.columns]

    def name(self, column: int) -> str:
        """A column's name in the header; empty if it has none."""
        return self.header[column] if self.header and column < len(self.header) else ""

    def column_name(self, column: int) -> ColumnName:
        return self.name(column) or column + 1

    def title(self, column: int) -> str:
        """What messages call a column."""
        return title(self.column_name(column))

    def deciding(self, **decisions: Any) -> "Table":
        """With these fields of its layout set."""
        return replace(self, layout=replace(self.layout, **decisions))

    def with_columns(self, columns: dict[int, pl.Series]) -> "Table":
        """With other cells in the columns at these places."""
        return replace(self, columns=[columns.get(place, old) for place, old in enumerate(self.columns)])

    def flag_value(self, column: int) -> str:
        """A column as a user would give it to a flag."""
        name = self.name(column)
        usable = name and len(name) <= 60 and not name.isdecimal() and (self.header or []).count(name) == 1
        is_plain = name.isprintable() and not {*name} & {*"'\\"}  # so that a shell and Python read it alike
        return f"'{name}'" if usable and is_plain else str(column + 1)

    def counting(self, cause: str, count: int) -> "Table":
        if not count:
            return self
        return replace(self, skipped={**self.skipped, cause: self.skipped.get(cause, 0) + count})

    def after(self, count: int) -> "Table":
        """Without the first rows."""
        return replace(self, columns=[column.slice(count) for column in self.columns], rows=self.rows[count:])

    def without(self, unwanted: pl.Series, cause: str) -> "Table":
        """Without some rows, which are counted under their cause."""
        if not (count := int(unwanted.sum())):
            return self
        keep = ~unwanted.fill_null(False)
        kept = replace(self, columns=[c.filter(keep) for c in self.columns], rows=self.rows.filter(keep))
        return kept.counting(cause, count)

    def refuse(self, wrong: pl.Series, column: int, complaint: str) -> None:
        """Stop at the first wrong cell of a column, if there is one."""
        if wrong.any():
            index = wrong.arg_true()[0]
            value = shown(self.columns[column][index])
            raise self.error(index, f"{value} in {self.title(column)} {complaint}")

    def error(self, index: int, complaint: str) -> LinkcastError:
        row = self.rows[index]
        start, sheet = max((it for it in self.sheet_starts if it[0] < row), default=(0, None))
        place = f"sheet {shown(sheet)}, row {row - start}" if sheet else f"row {row}"
        return LinkcastError(f"{self.label}, {place}: {complaint}")


def tidied(cells: pl.DataFrame) -> list[pl.Series]:
    """Text columns without outer spaces, and with null for empty cells."""
    stripped = cells.lazy().with_columns(pl.col(pl.String).str.strip_chars())
    return stripped.with_columns(pl.col(pl.String).replace("", None)).collect().get_columns()


def blank(column: pl.Series) -> pl.Series:
    """Where a column of numbers or dates has no value."""
    if column.dtype == pl.String:
        return column.str.to_lowercase().is_in(BLANKS).fill_null(True)
    return column.is_nan().fill_null(True) if column.dtype.is_float() else column.is_null()


def all_match(column: pl.Series, pattern: str) -> bool:
    """Whether a column has values and all fit the pattern. Most that do not are told by their first rows."""
    parts = (part.cast(pl.String).str.contains(pattern) for part in (column.head(100), column))
    return column.null_count() < len(column) and all(part.all() for part in parts)
