"""What a caller may settle, so that the reader need not decide it."""

from dataclasses import dataclass

Column = str | int | None
"""A column's name or its position from 1. For times and weights, False or 'none' means no column."""


@dataclass(frozen=True)
class Options:
    source: Column = None
    target: Column = None
    time: Column = None
    weight: Column = None
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    time_format: str | None = None
    sheet: str | int | None = None
    name_by: str | None = None
    directed: bool | None = None
    bipartite: bool | None = None

    @property
    def ends_given(self) -> bool:
        return self.source is not None and self.target is not None
