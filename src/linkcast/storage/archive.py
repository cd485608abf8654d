"""Dataclasses, arrays and columns as one zip of JSON and .npy files.

The file names no type to import: what a value must be comes from the annotations of the class asked for.
"""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from linkcast.arrays import Array
from linkcast.graph.nodes import hashable, objects
from linkcast.io.files import File, Where
from linkcast.io.write.output import replacing

MANIFEST = "linkcast.json"
CHECKSUM = "sha256.txt"

_INTEGERS = [getattr(pl, f"{sign}Int{bits}") for sign in ("", "U") for bits in (8, 16, 32, 64, 128)]
_OTHERS = [pl.String, pl.Boolean, pl.Float32, pl.Float64, pl.Date, pl.Categorical, pl.Object]
_COLUMN_TYPES = {str(kind): kind for kind in (*_INTEGERS, *_OTHERS, pl.List(pl.String), pl.Datetime("us"))}
_ARRAY_KINDS = "biufSU"


class Writer:
    """Turns values into JSON, setting their arrays aside. It raises TypeError for what it cannot hold."""

    def __init__(self) -> None:
        self._members: dict[str, bytes] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, pl.Series):
            return self._column(value)
        if isinstance(value, pl.DataFrame):
            return [self._column(column) for column in value]
        if issparse(value):
            matrix = csr_array(value)
            return self.encode({key: getattr(matrix, key) for key in ("shape", "data", "indices", "indptr")})
        if is_dataclass(value):
            saved = (field.name for field in fields(value) if field.metadata.get("saved", True))
            return {name: self.encode(getattr(value, name)) for name in saved}
        if isinstance(value, Mapping):
            return {key: self.encode(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        if isinstance(value, str | int | float | None):
            return value
        raise TypeError(f"it holds a {type(value).__name__}")

    def write(self, manifest: Mapping[str, Any], path: Where) -> None:
        members = {MANIFEST: json.dumps(manifest).encode(), **self._members}
        members[CHECKSUM] = checksum(members)
        with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
            for name, content in members.items():
                # A bare ZipInfo carries no date, so the same model gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)

    def _array(self, array: Array) -> str:
        if array.dtype.kind not in _ARRAY_KINDS:
            raise TypeError(f"it holds an array of {array.dtype}")
        name, buffer = f"arrays/{len(self._members)}.npy", io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        self._members[name] = buffer.getvalue()
        return name

    def _column(self, column: pl.Series) -> dict[str, Any]:
        if str(column.dtype) not in _COLUMN_TYPES:
            raise TypeError(f"it holds a column of {column.dtype}")
        plain = column.to_physical() if column.dtype.is_temporal() else column
        values: str | list[Any]
        if plain.dtype.is_numeric() and not plain.has_nulls() and "128" not in str(plain.dtype):
            values = self._array(plain.to_numpy())
        else:
            values = self.encode(plain.to_list()) if plain.dtype == pl.Object else plain.to_list()
        return {"name": column.name, "type": str(column.dtype), "values": values}


def checksum(members: Mapping[str, bytes]) -> bytes:
    """The lines that `sha256sum` would print for the members."""
    lines = (f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members))
    return "".join(lines).encode()


class Reader:
    """The reverse of `Writer`. It raises whatever a damaged file leads to; callers word that."""

    def __init__(self, file: File) -> None:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            self._members = {name: archive.read(name) for name in file.members}
        self.manifest = json.loads(self._members[MANIFEST])

    def verify(self) -> None:
        if self._members.pop(CHECKSUM, None) != checksum(self._members):
            raise ValueError("its contents do not match their checksums")

    def decode(self, kind: Any, value: Any) -> Any:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin in (Union, UnionType):
            if value is None and NoneType in arguments:
                return None
            given = float if type(value) is int else type(value)
            return self.decode(given if given in arguments else arguments[0], value)
        if origin in (np.ndarray, NDArray):
            return self._array(value, (get_args(arguments[-1]) or arguments[-1:])[0])
        if origin is tuple:
            kinds = [arguments[0]] * len(value) if arguments[-1] is ... else arguments
            return tuple(self.decode(*pair) for pair in zip(kinds, _of_type(list, value), strict=True))
        if origin in (Mapping, dict):
            return {key: self.decode(arguments[1], item) for key, item in value.items()}
        if kind is pl.Series:
            return self._column(value)
        if kind is pl.DataFrame:
            return pl.DataFrame([self._column(column) for column in _of_type(list, value)])
        if kind is csr_array:
            return self._matrix(value)
        if is_dataclass(kind) or hasattr(kind, "_fields"):
            hints = get_type_hints(kind, localns={"csr_array": csr_array})
            items = dict(zip(hints, value, strict=True)) if isinstance(value, list) else value
            return kind(**{name: self.decode(hints[name], item) for name, item in items.items()})
        if issubclass(kind, Enum):
            return kind(value)
        if kind is float and not math.isfinite(value):
            raise ValueError(f"it has the number {value}")
        return value if kind is float else _of_type(kind, value)

    def _array(self, name: str, scalar: Any = Any) -> Array:
        array = np.lib.format.read_array(io.BytesIO(self._members[name]), allow_pickle=False)
        # A file from a machine of the other byte order must reach kernels in this one's.
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        if array.dtype.kind not in _ARRAY_KINDS or (scalar is not Any and array.dtype != scalar):
            raise ValueError(f"{name} holds {array.dtype}")
        return array

    def _column(self, column: Mapping[str, Any]) -> pl.Series:
        kind, values = _COLUMN_TYPES[column["type"]], column["values"]
        if kind == pl.Object:
            return objects([hashable(value) for value in _of_type(list, values)])
        if isinstance(values, str):
            return pl.Series(column["name"], self._array(values).reshape(-1)).cast(kind)
        return pl.Series(column["name"], _of_type(list, values), kind)

    def _matrix(self, matrix: Mapping[str, Any]) -> csr_array:
        data, indices, indptr = (self._array(matrix[key]) for key in ("data", "indices", "indptr"))
        if indices.dtype.kind != "i" or indptr.dtype.kind != "i" or (np.diff(indptr) < 0).any():
            raise ValueError("a sparse matrix is out of order")
        result = csr_array((data, indices, indptr), self.decode(tuple[int, int], matrix["shape"]))
        result.check_format(full_check=True)
        return result


def _of_type(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise ValueError(f"it has {value!r:.40} where a {kind.__name__} belongs")
    return value
