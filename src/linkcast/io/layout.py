"""What the reader decided about an input, as fields, and the sentences that show it to a person."""

from collections.abc import Iterator
from dataclasses import dataclass

from linkcast.errors import counted, listed, shown

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}

ColumnName = str | int
"""A column's name, or its position from 1 where it has none."""


def title(column: ColumnName) -> str:
    return shown(column) if isinstance(column, str) else f"column {column}"


@dataclass(frozen=True)
class Layout:
    """A field keeps its default where the input left nothing to decide."""

    encoding: str | None = None
    """Set where the text is neither ASCII nor UTF-8."""
    accented_words: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    other_sheets: tuple[str, ...] = ()
    separator: str | None = None
    first_row: int | None = None
    """The number of the first row that is no title or comment."""
    header: tuple[str, ...] | None = None
    header_is_comment: bool = False
    export: str | None = None
    """The program or format whose layout was recognised."""
    matrix_shape: tuple[int, int] | None = None
    symmetric: bool | None = None
    """Of a matrix whose rows and columns are the same nodes."""
    named_by: str | None = None

    source: ColumnName | None = None
    target: ColumnName | None = None
    authors: ColumnName | None = None
    author_ids: ColumnName | None = None
    list_separator: str | None = None
    missing_words: tuple[str, ...] = ()
    words_kept: tuple[str, ...] = ()
    """Words that often stand for a missing value, and are names here."""
    link_if: ColumnName | None = None
    relation: ColumnName | None = None
    weight: ColumnName | None = None
    decimal_comma: bool = False
    rows_without_weight: int = 0
    time: ColumnName | None = None
    time_spelling: str = ""
    rows_without_time: int = 0
    undated_are_earliest: bool = False
    placeholder_dates: tuple[str, ...] = ()
    date_columns: tuple[ColumnName, ...] = ()
    """Columns of dates, where there are several and none is named as the time."""
    unused: tuple[ColumnName, ...] = ()

    remarks: tuple[str, ...] = ()
    """Facts that nothing depends on, such as the size of a node table."""

    def sentences(self) -> tuple[str, ...]:
        """Each decision, with the flag that overrides it."""
        return (*self._on_cells(), *self._on_ends(), *self._on_values(), *self.remarks)

    def _on_cells(self) -> Iterator[str]:
        if self.encoding:
            words = ", ".join(map(shown, self.accented_words))
            yield f"The text is in {self.encoding}, which gives {words} (--encoding)."
        if self.sheets:
            subject = (
                "The sheet is" if len(self.sheets) == 1 else "These sheets have one header, and are joined:"
            )
            yield f"{subject} {listed([*map(shown, self.sheets)], 12)} (--sheet)."
        if self.other_sheets:
            yield f"Sheets not used: {listed([*map(shown, self.other_sheets)], 12)}."
        if self.separator:
            names = {mark: f"{name}s" for name, mark in SEPARATORS.items()}
            yield f"Cells are separated by {names.get(self.separator, repr(self.separator))} (--separator)."
        if self.header_is_comment:
            yield "The last comment on top names the columns (--no-header)."
        elif self.header is not None:
            names_given = [shown(name) for name in self.header if name]
            yield f"Row {self.first_row} is the header: {listed(names_given, 4)} (--no-header)."
        elif self.first_row is not None:
            yield f"There is no header: row {self.first_row} is data (--header)."
        if self.export:
            yield f"The layout is that of {self.export}."
        if self.matrix_shape:
            form = {None: "has two sides", True: "is symmetric", False: "is not symmetric"}[self.symmetric]
            yield "The input is a {:,} × {:,} matrix that {}.".format(*self.matrix_shape, form)

    def _on_ends(self) -> Iterator[str]:
        if self.named_by:
            yield f"Nodes go by their {shown(self.named_by)} (--name-by)."
        if self.source is not None and self.source == self.target:
            yield f"Both ends of each link are in {title(self.source)} (--source, --target)."
        elif self.source is not None and self.target is not None:
            yield f"Links join {title(self.source)} and {title(self.target)} (--source, --target)."
        if self.authors is not None:
            parting = f", parted by {self.list_separator!r}" if self.list_separator else ""
            column = title(self.authors)
            yield f"Each row is a paper, with its authors in {column}{parting} (--source, --target)."
        elif self.list_separator:
            yield f"A cell may list several targets, parted by {self.list_separator!r} (--list-separator)."
        if self.author_ids is not None:
            yield f"Each id in {title(self.author_ids)} is one person (--name-by id shows them)."
        if self.missing_words:
            yield f"Read as a missing end: {', '.join(map(shown, self.missing_words))} (--na-values)."
        if self.words_kept:
            yield f"Read as a name: {', '.join(map(shown, self.words_kept))} (--na-values)."
        if self.link_if is not None:
            yield f"A row is a link only where {title(self.link_if)} says so (--link-if)."

    def _on_values(self) -> Iterator[str]:
        if self.relation is not None:
            yield (
                f"Types of link are in {title(self.relation)} (--relation-column). "
                "The graph keeps them, but models treat all types alike."
            )
        if self.weight is not None:
            yield f"Weights are in {title(self.weight)} (--weight)."
        if self.decimal_comma:
            yield "Weights have decimal commas (--decimal)."
        if self.rows_without_weight:
            yield f"{counted(self.rows_without_weight, 'row')} without a weight got weight 1."
        if self.time is not None:
            yield f"Times are in {title(self.time)}, as {self.time_spelling} (--time, --time-format)."
        if self.placeholder_dates:
            yield f"Read as a missing date: {listed([*map(shown, self.placeholder_dates)], 4)}."
        if self.rows_without_time:
            fate = "got the earliest one" if self.undated_are_earliest else "stay out of every test by date"
            yield f"The rows without a time, {self.rows_without_time:,} in all, {fate} (--undated)."
        if self.date_columns:
            columns = listed([*map(title, self.date_columns)], 6)
            yield f"No dates are used, since several columns hold them: {columns} (--time would use one)."
        if self.unused:
            yield f"Not used: {listed([*map(title, self.unused)], 8)} (--weight or --time would use one)."
