"""Results go to a file whole or not at all, and names in them stay text."""

import gzip
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import polars as pl

from linkcast.errors import LinkcastError, counted, did_you_mean
from linkcast.graph import Graph
from linkcast.io.numbers import as_text
from linkcast.io.table import NUMBER
from linkcast.progress import note

Frames = Iterable[pl.DataFrame]

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".jsonl", ".ndjson", ".xlsx", ".graphml")

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = NUMBER + r"|^@[\w.@-]*$|^[-+]+$"
_SHEET_ROWS = 1_048_575


def check_output(path: Path, inputs: Iterable[Any] = (), suffixes: Sequence[str] = TABLE_SUFFIXES) -> None:
    """Refuse, before the work starts, a path that is an input, cannot be written or has no known format."""
    path = Path(path)
    with _writing(path):
        if path.is_dir():
            raise LinkcastError(f"{path} is a folder. Name a file in it.")
        for given in inputs:
            if isinstance(given, str | os.PathLike) and path.exists() and _is_same(path, given):
                raise LinkcastError(
                    f"{path} is an input of this run, and would be lost. Choose another name."
                )
        if suffixes:
            _suffix(path, suffixes)
        if not path.resolve().parent.is_dir():
            raise LinkcastError(f"{path} cannot be written: there is no folder {path.parent}. Make it first.")
        if path.exists() and not os.access(path, os.W_OK):
            raise LinkcastError(f"{path} is read-only. Choose another name, or allow writing to it.")
        if path.is_file() or not path.exists():
            _new_file_beside(path.resolve()).unlink()


def _is_same(path: Path, given: "str | os.PathLike[str]") -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if str(given) == "-" else Path(given).expanduser().stat()
    except (OSError, ValueError):
        return False
    return os.path.samestat(path.stat(), status)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path with the same extension, which takes the place of `path` if all goes well."""
    with _writing(path):
        if Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir():
            yield Path(path)  # a pipe or a device holds nothing to lose, and must not be replaced
            return
        final = Path(path).resolve()
        temporary = _new_file_beside(final)
        try:
            if final.exists():
                shutil.copymode(final, temporary)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(final)
        finally:
            temporary.unlink(missing_ok=True)


def _new_file_beside(path: Path) -> Path:
    temporary = path.with_name(f".{path.stem[:40]}.{secrets.token_hex(4)}.part{path.suffix}")
    temporary.touch(exist_ok=False)
    return temporary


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


def write_table(frames: Frames, path: Path | None, graph: Graph | None = None) -> None:
    """Write blocks of rows in the format that the extension names; with no path, as CSV to standard output.

    GraphML holds `graph` as well as the rows, which are its predicted links.
    """
    frames = map(_without_objects, frames)
    if path is None:
        sys.stdout.flush()
        _write_delimited(frames, sys.stdout.buffer.write, ",")
        sys.stdout.buffer.flush()
        return
    suffix = _suffix(Path(path), TABLE_SUFFIXES)
    with replacing(path) as temporary, temporary.open("wb") as file:
        if suffix == ".parquet":
            _write_parquet(frames, file, temporary.parent)
        elif suffix in (".jsonl", ".ndjson"):
            file.writelines(frame.write_ndjson().encode() for frame in frames)
        elif suffix == ".xlsx":
            _write_workbook(frames, file)
        elif suffix == ".graphml":
            from linkcast.io.graphml import write_graphml

            write_graphml(frames, file, graph)
        else:
            packed = suffix.endswith(".gz")
            with cast(IO[bytes], gzip.GzipFile("", "wb", 6, file, mtime=0)) if packed else file as stream:
                _write_delimited(frames, stream.write, "\t" if suffix.startswith(".tsv") else ",")


def _suffix(path: Path, suffixes: Sequence[str]) -> str:
    if suffix := next((suffix for suffix in suffixes if path.name.lower().endswith(suffix)), None):
        return suffix
    raise LinkcastError(
        f"{path}: the extension chooses the format, and must be {'one of ' * (len(suffixes) > 1)}"
        f"{', '.join(suffixes)}.{did_you_mean(path.suffix, suffixes)}"
    )


def _without_objects(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(as_text(c) for c in frame if c.dtype in (pl.Object, pl.Categorical, pl.Enum))


def _write_delimited(frames: Frames, write: Callable[[bytes], object], separator: str) -> None:
    neutralised = 0
    for place, frame in enumerate(frames):
        for column in frame.select(pl.col(pl.String)):
            if (risky := column.str.contains(_FORMULA)).any():
                risky &= ~column.str.contains(_HARMLESS)
                neutralised += int(risky.sum())
                frame = frame.with_columns(("'" + column).zip_with(risky, column).alias(column.name))
        write(frame.write_csv(include_header=not place, separator=separator).encode())
    if neutralised:
        note(
            f"{counted(neutralised, 'cell')} that a spreadsheet would run as a formula got a ' in front. "
            "Parquet, JSON lines and xlsx keep such names exact."
        )


def _write_parquet(frames: Frames, file: IO[bytes], folder: Path) -> None:
    """Polars cannot append to a Parquet file, so the blocks wait on disk rather than in memory."""
    with tempfile.TemporaryDirectory(".part", ".", folder) as waiting:
        parts: list[Path] = []
        for frame in frames:
            parts.append(Path(waiting, f"{len(parts)}.arrow"))
            frame.write_ipc(parts[-1], compression="lz4")
        pl.scan_ipc(parts, glob=False).sink_parquet(file)


def _write_workbook(frames: Frames, file: IO[bytes]) -> None:
    """Rows that one sheet cannot hold go on in the next."""
    import xlsxwriter

    as_text_cells = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True, **as_text_cells}) as book:
        sheet, row = None, _SHEET_ROWS
        for frame in frames:
            # A spreadsheet keeps 15 digits of a number, which would turn one long id into another.
            frame = frame.with_columns(pl.col("^(source|target)$").cast(pl.String))
            for cells in frame.iter_rows() if frame.height or sheet else [()]:
                if sheet is None or row == _SHEET_ROWS:
                    sheet, row = _new_sheet(book, frame), 0
                row += bool(cells)
                for place, cell in enumerate(cells):
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(row, place, cell)
        if (count := len(book.worksheets())) > 1:
            note(f"The rows fill {count} sheets, since one holds {_SHEET_ROWS:,} at most.")


def _new_sheet(book: Any, frame: pl.DataFrame) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for place, column in enumerate(frame):
        longest = max((len(str(cell)) for cell in column.head(200)), default=0)
        sheet.set_column(place, place, min(60, max(len(column.name), longest) + 2))
    sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
    return sheet
