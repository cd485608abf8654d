"""What a caller may settle, so that the reader need not decide it."""

from collections.abc import Sequence
from dataclasses import dataclass

from linkcast.errors import LinkcastError

Column = str | int | None
"""A column's name or its position from 1. For any role but an end, False or 'none' means no column."""


@dataclass(frozen=True)
class Options:
    source: Column = None
    target: Column = None
    time: Column = None
    weight: Column = None
    relation_column: Column = None
    link_if: Column = None
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    time_format: str | None = None
    sheet: str | int | None = None
    name_by: str | None = None
    directed: bool | None = None
    bipartite: bool | None = None
    list_separator: str | None = None
    na_values: str | Sequence[str] | None = None
    undated: str | None = None

    def __post_init__(self) -> None:
        # pandas' header=0 says that there is a header, and would here pass for False.
        if not isinstance(self.header, bool | None):
            raise LinkcastError(f"header must be True, False or None, not {self.header!r}.")
        for name in ("directed", "bipartite"):
            if getattr(self, name) not in (None, True, False):
                raise LinkcastError(f"{name} must be True, False or None, not {getattr(self, name)!r}.")
        for name in ("separator", "encoding", "decimal", "time_format", "name_by", "list_separator"):
            if not isinstance(getattr(self, name), str | None):
                raise LinkcastError(f"{name} must be text, not {getattr(self, name)!r}.")
        if self.undated not in (None, "earliest", "skip"):
            raise LinkcastError(f"--undated takes 'earliest' or 'skip', not {self.undated!r}.")
        if not isinstance(self.na_values, str | list | tuple | set | None):
            raise LinkcastError(f"na_values must be text or a list of texts, not {self.na_values!r}.")

    @property
    def missing_words(self) -> list[str] | None:
        """The words that stand for a missing end, if the caller has said."""
        if isinstance(self.na_values, str):
            return [] if self.na_values == "none" else [word.strip() for word in self.na_values.split(",")]
        return None if self.na_values is None else list(map(str, self.na_values))

    @property
    def an_end_given(self) -> bool:
        return self.source is not None or self.target is not None

    @property
    def ends_given(self) -> bool:
        return self.source is not None and self.target is not None


def declined(column: Column) -> bool:
    """Whether the caller wants no column in this role."""
    return column is False or column == "none"
