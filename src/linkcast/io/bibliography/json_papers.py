"""Papers as JSON lines, in the layouts of AMiner's and DBLP's dumps, a batch at a time."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError
from linkcast.graph import Clock
from linkcast.io import limits
from linkcast.io.bibliography.papers import CROWDED, NO_AUTHORS, NO_YEAR, Bibliography
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular import vocabulary
from linkcast.io.tabular.table import BLANKS, shown

_BATCH = 50_000
_SAMPLED_LINES = 50
_FRAME = b"\xef\xbb\xbf[], \t\r\n"
"""What may surround a paper on its line: some dumps are one JSON list, with a line for each item."""
_LIST_OF_PAPERS = re.compile(rb'\s*\[\s*\{(?=[^\]]*"authors"\s*:\s*\[)')

Record = tuple[int, Any]
"""A line's number, and what it holds."""


def holds_paper_lines(opening: bytes) -> bool:
    """Whether one of the first lines is a paper. The very first may be broken, or lack its authors."""
    for line in opening.split(b"\n", _SAMPLED_LINES)[:_SAMPLED_LINES]:
        try:
            record = json.loads(line.strip(_FRAME))
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict) and "authors" in record:
            return not (vocabulary.named_ends(list(record)) or "nodes" in record)
    return False


def holds_paper_list(opening: bytes) -> bool:
    return bool(_LIST_OF_PAPERS.match(opening))


def records_of_lines(label: str, lines: Iterable[bytes]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line := line.strip(_FRAME):
            try:
                yield number, json.loads(line.decode())
            except (ValueError, RecursionError) as error:
                cause = "not UTF-8" if isinstance(error, UnicodeError) else "not JSON"
                detail = getattr(error, "msg", getattr(error, "reason", "it is nested too deeply"))
                raise LinkcastError(
                    f"{label}, line {number}: this is {cause} ({detail}). Correct or remove the line."
                ) from None


def links_of_records(label: str, records: Iterable[Record], options: Options, unit: str = "line") -> Links:
    """Only a batch of records is ever held, and of each only the authors, the year and the keywords."""
    year = None if options.time is False or options.time == "none" else str(options.time or "year")
    skipped: Counter[str] = Counter()
    papers = _usable(f"{label}, {unit}", records, year, skipped)
    parts: list[Bibliography] = []
    while not parts or len(parts[-1].team) == _BATCH:
        batch = list(islice(papers, _BATCH))
        names, ids = (_texts([credit[at] for paper in batch for credit in paper[0]]) for at in (0, 1))
        team = np.array([len(paper[0]) for paper in batch], np.int64)
        time = None if year is None else np.array([paper[1] for paper in batch], np.float64)
        credits = pl.DataFrame({"name": names, "id": ids})
        parts.append(Bibliography.of(credits, team, time, _texts([paper[2] for paper in batch])))
    if skipped[NO_YEAR] and not len(parts[0].team):
        raise LinkcastError(
            f"No paper in {label} has a {year!r}. Name its field with --time, or --time none."
        )
    return Links.of_papers(label, Bibliography.concat(parts), Clock.YEARS, dict(skipped))


def _usable(
    place: str, records: Iterable[Record], field: str | None, skipped: Counter[str]
) -> Iterator[tuple[list[tuple[str | None, str | None]], float | None, str]]:
    for number, record in records:
        try:
            if not isinstance(record, dict):
                raise ValueError(f"{shown(record)} is not a paper, which would be a JSON object")
            credits = _credits(record.get("authors"))
            year = None if field is None else _year(record.get(field))
        except ValueError as error:
            raise LinkcastError(f"{place} {number}: {error}. Correct or remove it.") from None
        if not credits or len(credits) > limits.AUTHORS:
            skipped[CROWDED if credits else NO_AUTHORS] += 1
        elif year is None and field is not None:
            skipped[NO_YEAR] += 1
        else:
            keywords = record.get("keywords") or ""
            yield credits, year, f"{record.get('title') or ''} {keywords}"


def _credits(authors: Any) -> list[tuple[str | None, str | None]]:
    """Each author's name and id."""
    if not authors:
        return []
    if not isinstance(authors, list):
        raise ValueError(f'the authors are {shown(authors)}, not a list such as ["Ana", "Bo"]')
    credits: list[tuple[str | None, str | None]] = []
    for author in authors:
        if type(author) is str and len(author) < limits.NAME_BYTES:  # most are, so this is kept short
            if author := author.strip():
                credits.append((author, None))
            continue
        if isinstance(author, dict):
            name, id = author.get("name"), author.get("id", author.get("_id", author.get("authorId")))
        else:
            name, id = author, None
        if isinstance(name, list | dict) or isinstance(id, list | dict):
            raise ValueError(f"the author {shown(author)} is neither a name nor an object with one")
        name, id = (None if part is None else str(part).strip() or None for part in (name, id))
        if len(name or "") + len(id or "") > limits.NAME_BYTES:
            raise ValueError(f"an author's name is longer than {limits.NAME_BYTES:,} characters, the limit")
        if name or id:
            credits.append((name, id))
    return credits


def _year(value: Any) -> float | None:
    """AMiner writes 0 where it knows no year. A date counts for its year."""
    if type(value) is int and 0 < value < 10_000:
        return value
    text = str(value).strip()
    if not value or text.lower() in ("", "0", *BLANKS):
        return None
    if not (match := re.fullmatch(r"(\d{4})(?:\.0|-\d\d.*)?", text)):
        raise ValueError(f"{shown(value)} is not a year")
    return float(match[1])


def _texts(cells: list[Any]) -> pl.Series:
    """JSON can spell half of a surrogate pair, which no column can hold."""
    plain = [
        cell if cell is None or cell.isascii() else cell.encode(errors="replace").decode() for cell in cells
    ]
    return pl.Series(plain, dtype=pl.String)
