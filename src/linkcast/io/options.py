"""What a caller may settle, so that the reader need not decide it."""

from dataclasses import dataclass

from linkcast.errors import LinkcastError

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

    def __post_init__(self) -> None:
        # pandas' header=0 says that there is a header, and would here pass for False.
        if not isinstance(self.header, bool | None):
            raise LinkcastError(f"header must be True, False or None, not {self.header!r}.")
        for name in ("directed", "bipartite"):
            if getattr(self, name) not in (None, True, False):
                raise LinkcastError(f"{name} must be True, False or None, not {getattr(self, name)!r}.")
        for name in ("separator", "encoding", "decimal", "time_format", "name_by"):
            if not isinstance(getattr(self, name), str | None):
                raise LinkcastError(f"{name} must be text, not {getattr(self, name)!r}.")

    @property
    def ends_given(self) -> bool:
        return self.source is not None and self.target is not None
