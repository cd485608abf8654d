"""RIS, and the tagged text of PubMed and Web of Science, through rispy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from linkcast.errors import LinkcastError
from linkcast.io.bibliography.records import Paper, links_of_list, year_in
from linkcast.io.files import File, parsing
from linkcast.io.links import Links
from linkcast.io.options import Options


@dataclass(frozen=True)
class _Format:
    """Each role has its tags, the most trusted first."""

    name: str
    line: str
    """A pattern whose groups are a line's tag and its value. Any other line continues the one above."""
    start: str
    authors: tuple[str, ...]
    year: tuple[str, ...]
    text: tuple[str, ...]
    closes_records: bool = True


_RIS = _Format(
    "RIS", r"([A-Z][A-Z\d]) {1,2}-(?: (.*)|$)", "TY", ("AU", "A1"), ("PY", "Y1", "DA"), ("TI", "T1", "KW")
)
_PUBMED = _Format(
    "PubMed's tagged text", r"([A-Z]{2,4}) {0,2}- (.*)", "PMID", ("FAU", "AU"), ("DP",), ("TI", "OT"), False
)
_WEB_OF_SCIENCE = _Format(
    "Web of Science's tagged text",
    r"([A-Z][A-Z\d])(?: (.*)|$)",
    "PT",
    ("AF", "AU"),
    ("PY", "EA", "EY"),
    ("TI", "DE"),
)


def _read(format: _Format, file: File, options: Options) -> Links:
    text = file.text.decode()
    if format.closes_records and not re.search(r"\nER\b", text[text.rfind(f"\n{format.start} ") + 1 :]):
        raise LinkcastError(f"{file.label} is cut short: its last record has no closing ER. Export it again.")
    years = (options.time,) if isinstance(options.time, str) and options.time != "none" else format.year
    with parsing(file.label, format.name):
        records = _records(format, text, (format.start, *format.authors, *years, *format.text))
    papers = [
        Paper(
            [(name, None) for name in _first(record, format.authors) if name],
            next(filter(None, (year_in(" ".join(record.get(tag, ()))) for tag in years)), None),
            " ".join(line for tag in format.text for line in record.get(tag, ())),
        )
        for record in records
    ]
    return links_of_list(file.label, papers, options, format.name)


def _records(format: _Format, text: str, tags: tuple[str, ...]) -> list[dict[str, list[str]]]:
    """The lines of each record under these tags."""
    import rispy

    pattern = re.compile(format.line)

    class Parser(rispy.RisParser):  # type: ignore[misc]
        START_TAG = format.start
        END_TAG = "\0"

        def parse_line(self, line: str) -> tuple[str | None, str]:
            if line == self.END_TAG:
                return line, ""
            found = pattern.match(line)
            return (found[1], (found[2] or "").strip()) if found else (None, line.strip())

    def lines() -> Iterator[str]:
        """rispy drops a record that is not closed, and PubMed closes none, so each is closed here."""
        for line in text.split("\n"):
            if line.startswith(format.start) and pattern.match(line):
                yield Parser.END_TAG
            yield line
        yield Parser.END_TAG

    mapping = {tag: tag for tag in tags}
    parser = Parser(
        mapping=mapping, list_tags=list(tags[1:]), delimiter_tags_mapping={}, skip_unknown_tags=True
    )
    return parser.parse_lines(lines())


def _first(record: dict[str, list[str]], tags: tuple[str, ...]) -> list[str]:
    return next((record[tag] for tag in tags if tag in record), [])


read_ris, read_pubmed, read_web_of_science = (partial(_read, it) for it in (_RIS, _PUBMED, _WEB_OF_SCIENCE))
