"""Papers as JSON, in the layouts of AMiner, DBLP, OpenAlex and Semantic Scholar."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from linkcast.errors import LinkcastError, shown
from linkcast.io import limits
from linkcast.io.bibliography.records import Credit, Paper, links_of_papers
from linkcast.io.files import File, parsing
from linkcast.io.links import Links
from linkcast.io.options import Options, declined
from linkcast.io.tabular import vocabulary
from linkcast.io.tabular.table import BLANKS

OPENING_BYTES = 1 << 20
_SAMPLED_LINES = 50
_FRAME = b"\xef\xbb\xbf[], \t\r\n"
"""What may surround a paper on its line: some dumps are one JSON list, with a line for each item."""
_HOLDS_AUTHORS = re.compile(rb'(?s)\s*[\[{]\s*["{].*?"(?:authors|authorships)"\s*:\s*\[')

Record = tuple[int, Any]
"""A line's number, and what it holds."""


def holds_paper_lines(opening: bytes) -> bool:
    """Whether one of the first lines is a paper. The very first may be broken, or lack its authors."""
    for line in opening.split(b"\n", _SAMPLED_LINES)[:_SAMPLED_LINES]:
        try:
            record = json.loads(line.strip(_FRAME))
        except (ValueError, RecursionError):
            continue
        if _is_paper(record):
            return True
    return False


def links_of_lines(label: str, lines: Iterable[bytes], options: Options) -> Links:
    return links_of_papers(
        label, _papers(f"{label}, line", _records_of_lines(label, lines), options), options
    )


def links_of_text(file: File, options: Options) -> Links | None:
    """The papers in JSON lines, in one list, or in the pages of a web service. None if there are none."""
    opening = file.text[:OPENING_BYTES]
    if holds_paper_lines(opening):
        return links_of_lines(file.label, io.BytesIO(file.text), options)
    if not _HOLDS_AUTHORS.match(opening):
        return None
    with parsing(file.label, "JSON"):
        records = [record for page in _values(file.text.decode()) for record in _unwrapped(page)]
    if not any(map(_is_paper, records[:_SAMPLED_LINES])):
        return None
    return links_of_papers(
        file.label, _papers(f"{file.label}, item", enumerate(records, 1), options), options
    )


def _is_paper(record: Any) -> bool:
    if not isinstance(record, dict) or not ("authors" in record or "authorships" in record):
        return False
    return not (vocabulary.named_ends(list(record)) or "nodes" in record)


def _values(text: str) -> Iterator[Any]:
    """The JSON values that follow one another in a text."""
    decoder, place = json.JSONDecoder(), 0
    while start := re.compile(r"\S").search(text, place):
        value, place = decoder.raw_decode(text, start.start())
        yield value


def _unwrapped(page: Any) -> list[Any]:
    if isinstance(page, list):
        return [
            record for item in page for record in (_unwrapped(item) if isinstance(item, dict) else [item])
        ]
    papers = None if _is_paper(page) else page.get("results", page.get("data"))
    return papers if isinstance(papers, list) else [page]


def _records_of_lines(label: str, lines: Iterable[bytes]) -> Iterator[Record]:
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


def _papers(place: str, records: Iterable[Record], options: Options) -> Iterator[Paper]:
    dated, field = not declined(options.time), options.time
    for number, record in records:
        try:
            if not isinstance(record, dict):
                raise ValueError(f"{shown(record)} is not a paper, which would be a JSON object")
            credits = credits_of(record.get("authors") or record.get("authorships"))
            date = record.get(field) if field else record.get("year") or record.get("publication_year")
            year = _year(date) if dated else None
        except ValueError as error:
            raise LinkcastError(f"{place} {number}: {error}. Correct or remove it.") from None
        title = record.get("title") or record.get("display_name") or ""
        yield Paper(credits, year, f"{title} {keywords_of(record.get('keywords'))}")


def keywords_of(keywords: Any) -> str:
    """Keywords as one text. OpenAlex gives an object for each."""
    if not isinstance(keywords, list):
        return "" if keywords is None else str(keywords)
    return " ".join(str(it.get("display_name", "") if isinstance(it, dict) else it) for it in keywords)


def credits_of(authors: Any) -> list[Credit]:
    """Each author's name and id."""
    if not authors:
        return []
    if not isinstance(authors, list):
        raise ValueError(f'the authors are {shown(authors)}, not a list such as ["Ana", "Bo"]')
    credits: list[Credit] = []
    for author in authors:
        if type(author) is str and len(author) < limits.NAME_BYTES:  # most are, so this is kept short
            if author := author.strip():
                credits.append((author, None))
            continue
        if isinstance(author, dict):
            person = author.get("author") or author  # OpenAlex sets the person apart from the affiliations
            person = person if isinstance(person, dict) else {"name": person}
            name = person.get("name") or person.get("display_name") or author.get("raw_author_name")
            id = person.get("id", person.get("_id", person.get("authorId")))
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
    if type(value) is int and 0 < value < 9999:
        return value
    text = str(value).strip()
    if not value or text.lower() in ("", "0", "9999", *BLANKS):
        return None
    if not (match := re.fullmatch(r"(\d{4})(?:\.0|-\d\d.*)?", text)):
        raise ValueError(f"{shown(value)} is not a year")
    return float(match[1])
