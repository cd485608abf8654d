"""Results go to a file whole or not at all, and never in the place of an input."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from linkcast.errors import LinkcastError, did_you_mean
from linkcast.io.files import Where, expanded
from linkcast.unfinished import keep, unfinished


class Misplaced(LinkcastError):
    """A result is whole, but could not be given its name."""

    kept: Path


def check_output(path: Where | None, inputs: Iterable[Any] = (), suffixes: Sequence[str] = ()) -> None:
    """Refuse, before the work starts, a path that is an input, cannot be written or has no known format."""
    if path is None:
        return
    path = expanded(path)
    with _writing(path):
        if path.is_dir():
            raise LinkcastError(f"{path} is a folder. Name a file in it.")
        for given in inputs:
            if isinstance(given, str | os.PathLike) and path.exists() and _is_same(path, given):
                raise LinkcastError(
                    f"{path} is an input of this run, and would be lost. Choose another name."
                )
        if suffixes:
            suffix_of(path, suffixes)
        if not path.resolve().parent.is_dir():
            raise LinkcastError(f"{path} cannot be written: there is no folder {path.parent}. Make it first.")
        if path.exists() and not os.access(path, os.W_OK):
            raise LinkcastError(f"{path} is read-only. Choose another name, or allow writing to it.")
        if path.is_file() or not path.exists():
            with _new_file_beside(path.resolve()):
                pass


def _is_same(path: Path, given: Where) -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if str(given) == "-" else expanded(given).stat()
    except (OSError, ValueError):
        return False
    return os.path.samestat(path.stat(), status)


@contextmanager
def replacing(where: Where) -> Iterator[Path]:
    """A temporary path with the same extension, which takes the place of `where` if all goes well."""
    path = expanded(where)
    with _writing(path):
        if path.exists() and not path.is_file() and not path.is_dir():
            yield path  # a pipe or a device holds nothing to lose, and must not be replaced
            return
        final = path.resolve()
        with _new_file_beside(final) as temporary:
            if final.exists():
                shutil.copymode(final, temporary)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            try:
                temporary.replace(final)
            except OSError as error:
                if not temporary.exists():
                    raise
                raise _set_aside(temporary, final, error) from None


def _set_aside(temporary: Path, final: Path, cause: OSError) -> Misplaced:
    """Keep a finished result, if possible under a name that is not hidden."""
    keep(temporary)
    suffix = "".join(final.suffixes[-2:]) if final.suffix.lower() == ".gz" else final.suffix
    name = f"{final.name.removesuffix(suffix)[:40]}-{secrets.token_hex(4)}{suffix}"
    with suppress(OSError):
        temporary = temporary.rename(final.with_name(name))
    error = Misplaced(
        f"{final} cannot be replaced: {cause.strerror or cause}. Another program may have it open. "
        f"The result is kept as {temporary}."
    )
    error.kept = temporary
    return error


@contextmanager
def _new_file_beside(path: Path) -> Iterator[Path]:
    name = f".{path.stem[:40]}.{secrets.token_hex(4)}.part{path.suffix}"
    with unfinished(path.with_name(name)) as temporary:
        temporary.touch(exist_ok=False)
        yield temporary


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LinkcastError(
            f"{path} cannot be written: {error.strerror or error}. Choose another place."
        ) from None


def suffix_of(path: Path, suffixes: Sequence[str]) -> str:
    if suffix := next((suffix for suffix in suffixes if path.name.lower().endswith(suffix)), None):
        return suffix
    raise LinkcastError(
        f"{path}: the extension chooses the format, and must be {'one of ' * (len(suffixes) > 1)}"
        f"{', '.join(suffixes)}.{did_you_mean(path.suffix, suffixes)}"
    )


@contextmanager
def writing_to(where: Where, suffixes: Sequence[str]) -> Iterator[Path]:
    """As `replacing`, for a path that has yet to be checked."""
    check_output(where, suffixes=suffixes)
    with replacing(where) as temporary:
        yield temporary
