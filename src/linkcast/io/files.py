"""A path or a stream becomes bytes, unpacked; bytes become UTF-8."""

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
from linkcast.io import limits

Where = str | os.PathLike[str]

_UNPACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ\0": lzma.open}
_ASCII_SAMPLE = 4096
# What today's systems save tables in. Rarer encodings would only add wrong guesses; --encoding takes any.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "mac-roman", "koi8-r"),
    *("gb18030", "big5hkscs", "cp932", "euc-jp", "cp949"),
)


@dataclass(frozen=True)
class File:
    label: str
    """What messages call it."""
    data: bytes
    given_encoding: str | None = None

    @cached_property
    def encoding(self) -> str | None:
        """As given, or as detected; None if this is not text."""
        import chardet

        if self.given_encoding:
            return self.given_encoding
        # An accent may first come on the last row; plain ASCII has no more to tell than its start does.
        reach = _ASCII_SAMPLE if self.data.isascii() else len(self.data)
        return chardet.detect(self.data, max_bytes=reach, include_encodings=_ENCODINGS)["encoding"]

    @cached_property
    def text(self) -> bytes:
        """The contents in UTF-8, with Unix line ends."""
        if self.encoding is None:
            raise LinkcastError(
                f"{self.label} is not text, nor a format linkcast reads. Save it as CSV or give --encoding."
            )
        try:
            as_is = self.encoding == "ascii" and not self.given_encoding
            text = self.data if as_is else _unmarked(self.data.decode(self.encoding)).encode()
        except LookupError:
            raise LinkcastError(
                f"There is no encoding {self.encoding!r}. --encoding takes one such as utf-8 or cp1252."
            ) from None
        except ValueError as error:
            raise LinkcastError(
                f"{self.label} is not {self.encoding} text ({error}). Give --encoding."
            ) from None
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text

    @cached_property
    def members(self) -> list[str]:
        """The names inside, if this is a zip archive, as workbooks and .npz files are."""
        if not self.data.startswith(b"PK\x03\x04"):
            return []
        with _unpacking(self.label), zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            entries = archive.infolist()
        limits.check_unpacked(self.label, sum(entry.file_size for entry in entries), len(self.data))
        return [it.filename for it in entries if it.filename[-1:] != "/" and "__MACOSX" not in it.filename]


def _unmarked(text: str) -> str:
    """Without byte-order marks, of which files that were joined end to end have one each."""
    return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike | io.IOBase)


def expanded(where: Where) -> Path:
    """With the home folder for '~'. `Path.expanduser` would raise on a name such as '~links.csv'."""
    return Path(os.path.expanduser(where))  # noqa: PTH111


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
