"""BibTeX, through bibtexparser."""

import logging
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from linkcast.errors import LinkcastError
from linkcast.io.bibliography.records import Credit, Paper, links_of_list, year_in
from linkcast.io.files import File, parsing
from linkcast.io.links import Links
from linkcast.io.options import Options

_TEXT_FIELDS = ("title", "keywords", "author_keywords")

# Without a handler, Python would print the parser's own warning beside our message.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def read(file: File, options: Options) -> Links:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    years = [options.time.lower()] if isinstance(options.time, str) else ["year", "date"]
    credit = cache(_credit_reader())
    with parsing(file.label, "BibTeX"):
        papers = [
            Paper(
                [
                    credit(name)
                    for name in split_multiple_persons_names(" ".join(fields.get("author", "").split()))
                ],
                next(filter(None, (year_in(fields.get(key)) for key in years)), None),
                re.sub(r"\\[A-Za-z]+|\\.|[{}]", "", " ".join(fields.get(key, "") for key in _TEXT_FIELDS)),
            )
            for fields in _entries(file)
        ]
    return links_of_list(file.label, papers, options, "BibTeX")


def _entries(file: File) -> list[dict[str, Any]]:
    """The fields of each entry, under names in lower case."""
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry

    library = parse_string(file.text.decode())
    entries = list(library.entries)
    for block in library.failed_blocks:
        # Indexes give two papers one key, or one paper a field twice. Such an entry is sound for our needs.
        if isinstance(entry := block.ignore_error_block, Entry):
            for field in entry.fields:
                field.value = re.sub(r'(?s)^\{(.*)\}$|^"(.*)"$', r"\1\2", field.value)
            entries.append(entry)
        elif entry is None:
            # Scopus leaves braces open in abstracts and references, so the needed fields are tried alone.
            lines = re.split(r"(?m)^(?=\s*[\w-]+\s*=)", block.raw or "")
            needed = [line for line in lines if re.match(r"(?i)\s*(?:author|year|title)\s*=", line)]
            found = parse_string("@misc{key,\n" + "".join(needed) + "}").entries
            if not found or not {"author", "year"} <= {field.key.lower() for field in found[0].fields}:
                raise LinkcastError(
                    f"{file.label}, line {(block.start_line or 0) + 1}: this entry is not BibTeX, and may "
                    "have a brace or a quote that does not close. Correct or remove it."
                )
            entries += found
    return [{field.key.lower(): str(field.value) for field in entry.fields} for entry in entries]


def _credit_reader() -> Callable[[str], Credit]:
    from bibtexparser.middlewares.names import parse_single_name_into_parts
    from pylatexenc.latex2text import LatexNodes2Text

    latex = LatexNodes2Text()

    def plain(name: str) -> str:
        name = re.sub(r"(?<!\\)([&%])", r"\\\1", name)  # exports leave out the escape
        return " ".join((latex.latex_to_text(name) if re.search(r"[\\{~]", name) else name).split())

    def credit(name: str) -> Credit:
        """'Lee, Ana' and 'Ana Lee' are one person, so the name in its natural order serves as an id."""
        while name.startswith("{{") and name.endswith("}}"):
            name = name[1:-1]
        in_order = parse_single_name_into_parts(name, strict=False).merge_first_name_first
        return plain(name), plain(in_order).replace(".", "") or None

    return credit
