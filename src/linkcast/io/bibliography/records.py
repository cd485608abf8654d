"""Papers that come one at a time, from JSON, tagged text or BibTeX, become a bibliography."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError
from linkcast.graph import Clock
from linkcast.io import limits
from linkcast.io.bibliography.papers import CROWDED, NO_AUTHORS, NO_YEAR, NOBODY, Bibliography
from linkcast.io.layout import Layout
from linkcast.io.links import Links
from linkcast.io.options import Options, declined

_BATCH = 50_000
_NOBODY = frozenset(NOBODY)

Credit = tuple[str | None, str | None]
"""An author's name and id, of which one may be None."""


class Paper(NamedTuple):
    credits: list[Credit]
    year: float | None
    text: str
    """The title and the keywords."""


def links_of_papers(label: str, papers: Iterable[Paper], options: Options) -> Links:
    """Only a batch of papers is ever held as Python objects."""
    dated = not declined(options.time)
    skipped: Counter[str] = Counter()
    usable = _usable(papers, dated, skipped)
    parts: list[Bibliography] = []
    while not parts or len(parts[-1].team) == _BATCH:
        batch = list(islice(usable, _BATCH))
        names, ids = (_texts([credit[at] for paper in batch for credit in paper.credits]) for at in (0, 1))
        team = np.array([len(paper.credits) for paper in batch], np.int64)
        time = np.array([paper.year for paper in batch], np.float64) if dated else None
        credits = pl.DataFrame({"name": names, "id": ids})
        parts.append(Bibliography.of(credits, team, time, _texts([paper.text for paper in batch])))
    if skipped[NO_YEAR] and not len(parts[0].team):
        raise LinkcastError(
            f"No paper in {label} has a {options.time or 'year'!r}. "
            "Name its field with --time, or --time none."
        )
    return Links.of_papers(label, Bibliography.concat(parts), Clock.YEARS, dict(skipped), Layout())


def links_of_list(label: str, papers: list[Paper], options: Options, export: str) -> Links:
    """For a format that has its own field for the year: if no paper fills it, the graph has no dates."""
    if options.time is None and all(paper.year is None for paper in papers):
        options = replace(options, time=False)
    return links_of_papers(label, papers, options).deciding(export=export)


def year_in(text: str | None) -> float | None:
    """The year in a date of any spelling, such as '2015 Mar' or '2019//'."""
    found = re.search(r"(?<!\d)(?:1\d|20)\d\d(?!\d)", text or "")
    return float(found[0]) if found else None


def _usable(papers: Iterable[Paper], dated: bool, skipped: Counter[str]) -> Iterator[Paper]:
    for paper in papers:
        credits = [credit for credit in paper.credits if credit[0] not in _NOBODY]
        if not credits or len(credits) > limits.AUTHORS:
            skipped[CROWDED if credits else NO_AUTHORS] += 1
        elif dated and paper.year is None:
            skipped[NO_YEAR] += 1
        else:
            yield paper if len(credits) == len(paper.credits) else paper._replace(credits=credits)


def _texts(cells: list[Any]) -> pl.Series:
    """JSON can spell half of a surrogate pair, which no column can hold."""
    plain = [
        cell if cell is None or cell.isascii() else cell.encode(errors="replace").decode() for cell in cells
    ]
    return pl.Series(plain, dtype=pl.String)
