"""A table on its way in: cells, where each row stood, and the account of what was left out."""

from dataclasses import dataclass, field, replace

import polars as pl

from linkcast.errors import LinkcastError

NUMBER = r"^[-+]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d+)?$"
BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "nat", "<na>", "\\n", "-", "?")
"""How programs and people write a missing number or date. As names, these are names."""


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
    separator: str | None = None
    line_widths: tuple[int, ...] = ()
    """How many cells, empty ones too, each of the first lines of delimited text has."""
    header_width: int | None = None
    """The same for the header's line."""
    comments: tuple[str, ...] = ()
    """The comment lines above the first row."""
    skipped: dict[str, int] = field(default_factory=dict)
    decisions: tuple[str, ...] = ()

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

    def cells(self, index: int) -> list[str]:
        """One row as text."""
        return ["" if (cell := column[index]) is None else str(cell) for column in self.columns]

    def title(self, column: int) -> str:
        """What messages call a column."""
        return shown(self.header[column]) if self.header and self.header[column] else f"column {column + 1}"

    def saying(self, *decisions: str) -> "Table":
        return replace(self, decisions=(*self.decisions, *decisions))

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
        return LinkcastError(f"{self.label}, row {self.rows[index]}: {complaint}")


def shown(value: object) -> str:
    """A cell as messages quote it: escaped, and not too long."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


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
