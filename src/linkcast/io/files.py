"""A path or a stream becomes bytes, unpacked."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import polars as pl

from linkcast.errors import LinkcastError, did_you_mean
from linkcast.io import decoding, limits

Where = str | os.PathLike[str]

_UNPACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ\0": lzma.open}


@dataclass(frozen=True)
class File:
    label: str
    """What messages call it."""
    data: bytes
    given_encoding: str | None = None

    @cached_property
    def _decoded(self) -> tuple[bytes, str]:
        return decoding.decode(self.label, self.data, self.given_encoding)

    @property
    def text(self) -> bytes:
        """The contents in UTF-8, with Unix line ends."""
        return self._decoded[0]

    @property
    def encoding(self) -> str:
        """As given, as the file declares it, or as detected."""
        return self._decoded[1]

    @cached_property
    def members(self) -> list[str]:
        """The names inside, if this is a zip archive, as workbooks and .npz files are."""
        if not self.data.startswith(b"PK\x03\x04"):
            return []
        with _unpacking(self.label), zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            entries = archive.infolist()
        limits.check_unpacked(self.label, sum(entry.file_size for entry in entries), len(self.data))
        return [it.filename for it in entries if it.filename[-1:] != "/" and "__MACOSX" not in it.filename]


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike | io.IOBase)


def expanded(where: Where) -> Path:
    """With the home folder for '~'. `Path.expanduser` would raise on a name such as '~links.csv'."""
    return Path(os.path.expanduser(where))  # noqa: PTH111


def folder_of(data: object) -> Path | None:
    """The folder that `data` names, if it names one."""
    if isinstance(data, str | os.PathLike) and str(data) and os.path.isdir(expanded(data)):  # noqa: PTH112
        return expanded(data)
    return None


def open_file(where: Where | IO[Any], encoding: str | None = None) -> File:
    """The contents of a path, of an open file, or of standard input for '-'."""
    if not isinstance(where, str | os.PathLike):
        label, content = str(getattr(where, "name", "the stream")), where.read()
    elif str(where) == "-":
        label, content = "standard input", sys.stdin.buffer.read()
    elif re.match(r"(?i)[a-z][a-z\d]+://", str(where)):
        raise LinkcastError(f"{where} is an address, and linkcast reads only files. Download it first.")
    else:
        label, content = str(where), _read_path(expanded(where))
    file = _unpacked(File(label, content.encode() if isinstance(content, str) else content))
    if not file.data or file.data.isspace():
        raise LinkcastError(f"{label} is empty. Save or copy it again, with its rows.")
    return replace(file, given_encoding=encoding)


@contextmanager
def streamed(path: Path) -> Iterator[IO[bytes]]:
    """A file's contents as a stream, unpacked, for what may be too large to hold."""
    with _unpacking(str(path)), path.open("rb") as stream:
        opener = _unpacker(stream.peek())
        yield opener(stream) if opener else stream


def lines_of(path: Path) -> Iterator[bytes]:
    """The lines of `streamed`, within the limits on what a file may unpack to."""
    packed, total = path.stat().st_size, 0
    with streamed(path) as stream:
        while line := stream.readline(limits.LINE_BYTES + 1):
            total += len(line)
            if total > packed:
                limits.check_unpacked(str(path), total, packed)
            limits.check_line(str(path), len(line))
            yield line


def _unpacker(opening: bytes) -> Any:
    return next((opener for magic, opener in _UNPACKERS.items() if re.match(magic, opening)), None)


def _read_path(path: Path) -> bytes:
    try:
        limits.check_room(str(path), path.stat().st_size)
        return path.read_bytes()
    except LinkcastError:
        raise
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*")]
        raise LinkcastError(f"{path}: no such file.{did_you_mean(path.name, beside)}") from None
    except IsADirectoryError:
        raise LinkcastError(f"{path} is a folder. Name a file in it.") from None
    except (OSError, ValueError) as error:
        raise LinkcastError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None


def _unpacked(file: File) -> File:
    """The one file inside, if this is a compressed file or a zip archive of one."""
    label, packed = file.label, io.BytesIO(file.data)
    opener = _unpacker(file.data)
    with _unpacking(label):
        if opener:
            with opener(packed) as stream:
                file = File(label, _drained(label, stream, len(file.data)))
        elif len(file.members) == 1 and not file.members[0].endswith(".npy"):
            with zipfile.ZipFile(packed) as archive:
                file = File(label, archive.read(file.members[0]))
    if file.data[257:263] in (b"ustar\0", b"ustar "):
        raise LinkcastError(f"{label} is a tar archive. Unpack it, and name the file of links.")
    return file


@contextmanager
def _unpacking(label: str) -> Iterator[None]:
    try:
        yield
    except LinkcastError:
        raise
    except Exception as error:
        raise LinkcastError(f"{label} is cut short or damaged ({error}). Copy it again.") from error


def _drained(label: str, stream: IO[bytes], packed_bytes: int) -> bytes:
    whole = io.BytesIO()
    while whole.write(stream.read(1 << 24)):
        limits.check_unpacked(label, whole.tell(), packed_bytes)
        limits.check_room(label, whole.tell())  # parsing takes at least as much again
    return whole.getvalue()


@contextmanager
def parsing(label: str, kind: str) -> Iterator[None]:
    """Around a library's parser, which may fail on a damaged file in any way at all."""
    try:
        yield
    except LinkcastError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        cause = f"an item lacks its {cause}" if isinstance(error, KeyError) else cause
        raise LinkcastError(
            f"{label} cannot be read as {kind}: {cause}. Export it again, or as CSV with a row per link."
        ) from error
