"""A path or a stream becomes bytes, unpacked; bytes become UTF-8."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

import polars as pl

from linkcast.errors import LinkcastError, did_you_mean
from linkcast.io import limits

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ\0": lzma.open}
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class File:
    label: str
    """What messages call it."""
    suffix: str
    """Its extension in lower case, without that of any compression."""
    data: bytes

    @property
    def members(self) -> list[str]:
        """The names inside, if this is a zip archive, as workbooks and .npz files are."""
        if not self.data.startswith(b"PK\x03\x04"):
            return []
        with parsing(self.label, "a zip archive"), zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            limits.check_unpacked(self.label, sum(i.file_size for i in archive.infolist()), len(self.data))
            return [i.filename for i in archive.infolist() if not i.is_dir() and "__MACOSX" not in i.filename]


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike | io.IOBase)


def open_file(where: "str | os.PathLike[str] | IO[Any]") -> File:
    """The contents of a path, of an open file, or of standard input for '-'."""
    if not isinstance(where, str | os.PathLike):
        label, content = str(getattr(where, "name", "the stream")), where.read()
    elif str(where) == "-":
        label, content = "standard input", sys.stdin.buffer.read()
    else:
        label, content = str(where), _read_path(Path(where).expanduser())
    file = _unpacked(label, content.encode() if isinstance(content, str) else content)
    if not file.data or file.data.isspace():
        raise LinkcastError(f"{label} is empty. Give a table with a row per link, such as 'Ana,Bo'.")
    return file


def _read_path(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*")]
        raise LinkcastError(f"{path}: no such file.{did_you_mean(path.name, beside)}") from None
    except IsADirectoryError:
        raise LinkcastError(f"{path} is a folder. Name a file in it.") from None
    except (OSError, ValueError) as error:
        raise LinkcastError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None


def _unpacked(label: str, data: bytes) -> File:
    name = PurePath(label.lower())
    file = File(label, (PurePath(name.stem) if name.suffix in _PACKED_SUFFIXES else name).suffix, data)
    opener = next((opener for magic, opener in _UNPACKERS.items() if data.startswith(magic)), None)
    try:
        if opener:
            with opener(io.BytesIO(data)) as stream:
                return File(label, file.suffix, _drained(label, stream, len(data)))
        if len(members := file.members) == 1 and not members[0].endswith(".npy"):
            with parsing(label, "a zip archive"), zipfile.ZipFile(io.BytesIO(data)) as archive:
                return File(label, PurePath(members[0].lower()).suffix, archive.read(members[0]))
    except _DAMAGE as error:
        raise LinkcastError(f"{label} is cut short or damaged ({error}). Copy it again.") from None
    return file


def _drained(label: str, stream: IO[bytes], packed_bytes: int) -> bytes:
    whole = io.BytesIO()
    while whole.write(stream.read(1 << 24)):
        limits.check_unpacked(label, whole.tell(), packed_bytes)
    return whole.getvalue()


def as_utf8(file: File, encoding: str | None) -> tuple[bytes, str]:
    """The file's text in UTF-8 with Unix line ends, and the encoding that it had."""
    import chardet

    encoding = (
        encoding or chardet.detect(file.data, max_bytes=len(file.data), prefer_superset=True)["encoding"]
    )
    if encoding is None:
        raise LinkcastError(
            f"{file.label} is not text, nor a format that linkcast reads. Save it as CSV, or give --encoding."
        )
    try:
        text = file.data.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, UnicodeError) as error:
        raise LinkcastError(f"{file.label} is not {encoding} text ({error}). Give --encoding.") from None
    return (text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text), encoding


@contextmanager
def parsing(label: str, kind: str) -> Iterator[None]:
    """Around a library's parser, which may fail on a damaged file in any way at all."""
    try:
        yield
    except LinkcastError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise LinkcastError(
            f"{label} cannot be read as {kind}: {cause}. Export it again, or as CSV with a row per link."
        ) from error
