"""Blocks of rows become a table in the format that is asked for. Names in it stay text."""

import gzip
import io
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

import polars as pl

from linkcast.errors import counted
from linkcast.graph import Graph
from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.table import NUMBER
from linkcast.io.write.output import replacing, suffix_of
from linkcast.progress import note, warn
from linkcast.unfinished import waiting_room

Frames = Iterable[pl.DataFrame]

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx")
LINK_SUFFIXES = (*TABLE_SUFFIXES, ".graphml")
"""For a table whose rows are links."""

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = NUMBER + r"|^@[\w.@-]*$|^[-+]+$"
_SHEET_ROWS = 1_048_575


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
    suffix = suffix_of(Path(path), LINK_SUFFIXES)
    with replacing(path) as temporary, temporary.open("wb") as file:
        if suffix == ".parquet":
            _write_parquet(frames, file, temporary.parent)
        elif suffix == ".json":
            _write_json(frames, file)
        elif suffix in (".jsonl", ".ndjson"):
            file.writelines(frame.write_ndjson().encode() for frame in frames)
        elif suffix == ".xlsx":
            _write_workbook(frames, file, temporary.parent)
        elif suffix == ".graphml":
            from linkcast.io.write.graphml import write_graphml

            write_graphml(frames, file, graph)
        else:
            packed = suffix.endswith(".gz")
            with cast(IO[bytes], gzip.GzipFile("", "wb", 6, file, mtime=0)) if packed else file as stream:
                _write_delimited(frames, stream.write, "\t" if suffix.startswith(".tsv") else ",")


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
        warn(
            f"{counted(neutralised, 'cell')} that a spreadsheet would run as a formula got a ' in front. "
            "Parquet, JSON and xlsx keep such names exact."
        )


def _write_json(frames: Frames, file: IO[bytes]) -> None:
    """One list, with a line for each row."""
    file.write(b"[")
    for place, frame in enumerate(frame for frame in frames if frame.height):
        lines = "\n" + frame.write_ndjson().rstrip("\n").replace("\n", ",\n")
        file.write(("," * bool(place) + lines).encode())
    file.write(b"\n]\n")


def _write_parquet(frames: Frames, file: IO[bytes], folder: Path) -> None:
    """Polars cannot append to a Parquet file, so the blocks wait on disk rather than in memory."""
    with waiting_room(folder) as waiting:
        parts: list[Path] = []
        for frame in frames:
            parts.append(waiting / f"{len(parts)}.arrow")
            frame.write_ipc(parts[-1], compression="lz4")
        try:
            pl.scan_ipc(parts, glob=False).sink_parquet(file)
        except pl.exceptions.ComputeError as error:  # which is how Polars reports a full disk here
            if found := re.search(r"\(os error (\d+)\)", str(error)):
                cause = os.strerror(int(found[1])) if os.name == "posix" else str(error)
                raise OSError(int(found[1]), cause) from None
            raise


def _write_workbook(frames: Frames, file: IO[bytes], folder: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    as_text_cells = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    # XlsxWriter leaves its archive open when it fails, and one on a full disk fails again as it is freed.
    packed = io.BytesIO()
    with waiting_room(folder) as waiting:
        book = Workbook(
            packed, {"constant_memory": True, "use_zip64": True, "tmpdir": waiting, **as_text_cells}
        )
        try:
            _fill(book, frames)
            book.close()
        except FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                for piece in sheet.row_data_fh, sheet.fh:
                    with suppress(OSError):
                        piece.close()
    file.write(packed.getbuffer())


def _fill(book: Any, frames: Frames) -> None:
    """Rows that one sheet cannot hold go on in the next."""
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
