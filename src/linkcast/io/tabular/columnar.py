"""Parquet and Arrow files, and folders of Parquet parts, become tables."""

import io
from pathlib import Path

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.files import File, parsing
from linkcast.io.tabular.frames import table_of_frame
from linkcast.io.tabular.table import Table

_PARQUET = b"PAR1\x15"  # with the first byte of a page, since PAR1 is also a protein
_ARROW = b"ARROW1\0"
_FIRST_ROWS = 100


def is_columnar(file: File) -> bool:
    return file.data.startswith((_PARQUET, _ARROW))


def read_file(file: File) -> Table:
    if file.data.startswith(_PARQUET):
        with parsing(file.label, "Parquet"):
            return _collected(file.label, pl.scan_parquet(file.data), len(file.data))
    with parsing(file.label, "an Arrow file"):
        return _collected(file.label, pl.read_ipc(io.BytesIO(file.data)).lazy(), len(file.data))


def read_parts(folder: Path) -> Table:
    """One table from the parts that Spark, Dask or Polars write, with a column for each key=value folder."""
    if (folder / "_delta_log").is_dir() or any(folder.glob("metadata/*.metadata.json")):
        raise LinkcastError(
            f"{folder} is a Delta or Iceberg table, whose parts may hold deleted rows. Export it as Parquet."
        )
    parts = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq", ".parq")
        and not any(name.startswith(("_", ".")) for name in path.relative_to(folder).parts)
        and path.is_file()
    )
    if not parts:
        raise LinkcastError(f"{folder} is a folder without Parquet parts. Name the files in it.")
    with parsing(str(folder), "Parquet parts of one table"):
        keyed = all("=" in part.parent.name and part.parent != folder for part in parts)
        rows = pl.scan_parquet(parts, glob=False, hive_partitioning=keyed)
        table = _collected(str(folder), rows, sum(part.stat().st_size for part in parts))
    return table.deciding(
        remarks=(f"The rows of {len(parts):,} Parquet parts are joined.",) * (len(parts) > 1)
    )


def _collected(label: str, rows: pl.LazyFrame, packed_bytes: int) -> Table:
    """The rows, a slice at a time, since a few bytes can stand for one long name in a million of them."""
    height = rows.select(pl.len()).collect().item()
    size = 8 * height * len(rows.collect_schema())
    limits.check_unpacked(label, size, packed_bytes)
    limits.check_room(label, size, height)
    slices: list[pl.DataFrame] = []
    done, size, step = 0, 0, _FIRST_ROWS
    while done < height or not slices:
        slices.append(rows.slice(done, step).collect())
        done, size = done + step, size + int(slices[-1].estimated_size())
        limits.check_unpacked(label, size, packed_bytes)
        step = max(limits.unpacked_limit(packed_bytes) // max(limits.NAME_BYTES, size // done), 1)
    return table_of_frame(pl.concat(slices, rechunk=False), label)
