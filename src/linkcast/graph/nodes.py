"""Who the nodes are: their names, sides and attributes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import polars as pl

from linkcast.arrays import Array, Ids, Mask, as_ids
from linkcast.errors import LinkcastError, did_you_mean

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Side = Literal["source", "target"]

_MOST_COMPARED = 20_000


@dataclass(frozen=True, eq=False)
class Nodes:
    """Nodes are numbered from 0; every field has a row per node."""

    names: pl.Series
    listed: Mask
    """Known to exist whatever its links, such as from a node table."""
    on_target_side: Mask | None = None
    """Set for two-sided graphs, whose sides may use the same names."""
    table: pl.DataFrame | None = None
    """Numeric, categorical and text attributes."""
    features: "csr_array | None" = None
    own_ids: pl.Series | None = None
    """The caller's ids, where they are neither text nor integers and so differ from `names`."""

    def __len__(self) -> int:
        return len(self.names)

    @property
    def have_attributes(self) -> bool:
        return self.table is not None or self.features is not None

    def on(self, side: Side) -> Mask:
        """The nodes that may stand at this end of a pair."""
        if self.on_target_side is None:
            return np.ones(len(self), bool)
        return self.on_target_side if side == "target" else ~self.on_target_side

    def ids(self, nodes: Array) -> pl.Series:
        """These nodes under the caller's own ids and id type, for results."""
        return (self.names if self.own_ids is None else self.own_ids).gather(nodes)

    def labels(self, nodes: Array) -> pl.Series:
        """These nodes' names as text, for sentences and figures."""
        return self.names.gather(nodes).cast(pl.String)

    def find(self, names: pl.Series, side: Side) -> Ids:
        """The number of each name, or -1 where that side has no such node."""
        if names.dtype.is_signed_integer() and (table := self._numbers_by_id.get(side)) is not None:
            ids = names.cast(pl.Int64, strict=False).fill_null(-1).to_numpy()
            return table.take(ids + 1, mode="clip")
        numbers = np.flatnonzero(self.on(side))
        known = self.names if len(numbers) == len(self) else self.names.gather(numbers)
        if self.own_ids is not None and self.own_ids.dtype == pl.Object:
            names = pl.Series([self._name_of.get(id, str(id)) for id in python_ids(names)], dtype=pl.String)
        names, known = comparable(names, known)
        # For a few names, a scan costs far less than indexing every node.
        near = np.flatnonzero(known.is_in(names.implode())) if 10 * len(names) < len(known) else slice(None)
        found = _look_up(names, known[near], numbers[near])
        if names.dtype == pl.String and len(missed := np.flatnonzero(found < 0)):
            loose = loosely(known)
            first = loose.is_first_distinct()
            found[missed] = _look_up(loosely(names[missed]), loose.filter(first), numbers[first.to_numpy()])
        return found

    @cached_property
    def _numbers_by_id(self) -> dict[Side, Ids]:
        """Where ids are small integers, each side's numbers at id + 1, with -1 at either end."""
        if not self.names.dtype.is_integer() or not self.names.is_between(0, 16 * len(self)).all():
            return {}
        ids, tables = self.names.cast(pl.Int64).fill_null(-1).to_numpy(), {}
        for side in get_args(Side):
            numbers = np.flatnonzero(self.on(side) & (ids >= 0))
            tables[side] = np.full(ids.max(initial=0) + 3, -1, np.int32)
            tables[side][ids[numbers] + 1] = numbers
        return tables

    @cached_property
    def _name_of(self) -> dict[Any, str]:
        return dict(zip(self.ids(np.arange(len(self))).to_list(), self.names, strict=True))

    def require(self, names: pl.Series, side: Side) -> Ids:
        """As `find`, but an unknown name is an error that offers the nearest ones."""
        found = self.find(names, side)
        if (found >= 0).all():
            return found
        unknown = names.slice(int(np.argmax(found < 0)), 1)
        name = str(unknown[0])
        other: Side = "target" if side == "source" else "source"
        if self.find(unknown, other)[0] >= 0:
            raise LinkcastError(f"{name!r} is in the {other} column, but a {side} is needed here.")
        labels = self.labels(np.flatnonzero(self.on(side)))
        advice = _with_every_word(name, labels) or did_you_mean(name, _resembling(name, labels))
        raise LinkcastError(
            f"The graph has no node {name!r}.{advice or ' Check the spelling and the columns.'}"
        )

    def with_strangers(self) -> "Nodes":
        """These nodes, then two without name or attributes: one to stand as a source, one as a target."""
        features, table, sides, own = self.features, self.table, self.on_target_side, self.own_ids
        if features is not None:
            features = features.copy()
            features.resize((len(self) + 2, features.shape[1]))
        return replace(
            self,
            names=self.names.extend_constant(None, 2),
            listed=np.append(self.listed, [False, False]),
            on_target_side=None if sides is None else np.append(sides, [False, True]),
            table=None if table is None else pl.concat([table, table.clear(2)]),
            features=features,
            own_ids=None if own is None else pl.Series([*own, None, None], dtype=own.dtype),
        )


def _with_every_word(name: str, labels: pl.Series) -> str:
    """An offer of 'Lee, Ana B.' or 'Ana Lee (7)' for 'Ana Lee', which spelling alone would not find."""
    if len(words := re.findall(r"\w+", name)) < 2:
        return ""
    for word in words[:10]:
        labels = labels.filter(labels.str.contains(rf"(?i)\b{word}\b"))
    return f" Did you mean {' or '.join(map(repr, labels.head(5)))}?" if len(labels) else ""


def _resembling(name: str, labels: pl.Series) -> pl.Series:
    """Few enough labels to compare one by one. A single slip leaves one half of a name whole."""
    if len(labels) <= _MOST_COMPARED:
        return labels
    name, lower = name.lower(), labels.str.to_lowercase()
    first, second = name[: len(name) // 2], name[len(name) // 2 :]
    near = labels.filter(lower.str.starts_with(first) | lower.str.ends_with(second))
    return near.gather((near.str.len_chars().cast(pl.Int64) - len(name)).abs().arg_sort()[:_MOST_COMPARED])


def column_of(values: Iterable[Any]) -> pl.Series:
    """Python values as a column: typed if they are all of one plain type, else the objects themselves."""
    if isinstance(values, pl.Series):
        return values
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "iufbU":
        return pl.Series(values)
    cells = list(values)
    if any(issubclass(kind, np.generic) for kind in set(map(type, cells))):
        cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    try:
        if kinds == {int, float}:
            return pl.Series(cells, dtype=pl.Float64)
        if kinds in ({str}, {int}, {float}, {bool}, {date}, {datetime}, set()):
            return pl.Series(cells, dtype=None if kinds else pl.String)
    except (OverflowError, TypeError):
        pass  # an integer too long for any column
    except UnicodeError as error:
        raise LinkcastError(f"A name is not valid text ({error}). Decode it properly first.") from None
    return objects(cells)


def objects(cells: list[Any]) -> pl.Series:
    """A column of Python objects, which Polars must not look into."""
    return pl.Series(cells, dtype=pl.Object)


def python_ids(column: pl.Series) -> list[Any]:
    """A column's ids as Python values. Polars turns tuples into lists; this turns them back."""
    return [hashable(cell) for cell in column.to_list()]


def hashable(value: Any) -> Any:
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return tuple(map(hashable, value))
    if isinstance(value, dict | set | np.ndarray):
        raise LinkcastError(f"{value!r:.60} cannot be a node's id. Give text, numbers or tuples of them.")
    return value


def comparable(*columns: pl.Series) -> tuple[pl.Series, ...]:
    """Columns of names in one type: integers where all are whole numbers, else text."""
    plain = [_plain(column) for column in columns]
    kinds = {column.dtype for column in plain if len(column)} or {plain[0].dtype}
    if len(kinds) > 1 and pl.String not in kinds:
        kinds = {pl.Int128() if kinds & {pl.UInt64(), pl.Int128(), pl.UInt128()} else pl.Int64()}
    kind = kinds.pop() if len(kinds) == 1 else pl.String
    return tuple(column.cast(kind) for column in plain)


def _plain(names: pl.Series) -> pl.Series:
    """Names as integers or as text. A gap in a column of integers makes pandas turn them into floats."""
    if names.dtype == pl.String or names.dtype.is_integer():
        return names
    if names.dtype.is_float() and ((names == names.floor()) & (names.abs() <= 2.0**53)).all():
        return names.cast(pl.Int64)
    if names.dtype.is_float():
        return names.cast(pl.String).str.strip_suffix(".0")
    if names.dtype in (pl.Categorical, pl.Enum):
        return names.cast(pl.String)
    return pl.Series(names.name, [None if id is None else str(id) for id in python_ids(names)], pl.String)


def places_in(known: pl.Series, names: pl.Series) -> Ids:
    """The place of each name among distinct known ones, or -1."""
    return Nodes(comparable(known)[0], np.zeros(len(known), bool)).find(names, "source")


def _look_up(names: pl.Series, known: pl.Series, numbers: Array) -> Ids:
    found = names.replace_strict(known, pl.Series(numbers), default=-1, return_dtype=pl.Int32)
    return as_ids(found.to_numpy())


def loosely(names: pl.Series) -> pl.Series:
    """Names without what programs change in passing: accents' form, typography, '=x for =x, 12.0 for 12."""
    plain = names.str.normalize("NFC").str.replace_many(["\u00a0", "’", "–"], [" ", "'", "-"])
    return plain.str.replace(r"^'([=+\-@].*)$|^(\d+)\.0$", "$1$2")


def all_ascii(names: pl.Series) -> bool:
    return names.dtype != pl.String or (names.str.len_bytes() == names.str.len_chars()).all()
