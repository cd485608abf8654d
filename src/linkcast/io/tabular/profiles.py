"""The exports that are known by their columns. A new one is a row of `PROFILES` and a sample in the tests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from linkcast.io.tabular.vocabulary import plain


@dataclass(frozen=True)
class Profile:
    """One program's table. A role lists its column's names with `|` between them, the most trusted first."""

    name: str | None
    requires: tuple[str, ...] = ()
    """The columns that identify the export, beside those of its ends or authors."""
    first_line: str | None = None
    """For an export without a header, a pattern that identifies it by its comments and first row."""
    columns: tuple[str, ...] = ()
    """The names that its columns then get."""

    source: str = ""
    target: str = ""
    ends_pattern: str | None = None
    """Where one column holds both ends: a pattern whose groups are the source and the target."""
    source_id: str = ""
    target_id: str = ""
    """With ids, the ends' columns only give names, which two nodes may share."""
    relation: str = ""
    weight: str = ""
    time: str = ""
    negated: str = ""
    """A column that is true where a row reports the absence of a link."""
    removals: bool = False
    """Whether a negative weight is the removal of a link."""
    two_sided: bool = False
    directed: bool = False

    authors: str = ""
    """Where one of these is empty in a row, the next stands in."""
    author_ids: str = ""
    text: str = "title|article title|document title|paper title|keywords|author keywords"
    """Every column that holds a paper's title or keywords."""

    list_separator: str | None = None
    """The mark between the names in one cell. For authors, None leaves it to the cells."""
    missing: tuple[str, ...] = ()

    def find(self, header: Sequence[str], role: str) -> list[int]:
        """The places of the columns that have a role, which is the name of a field."""
        return _places(header, getattr(self, role))

    def fits(self, header: Sequence[str]) -> bool:
        needed = (*self.requires, *([self.authors] if self.authors else [self.source, self.target]))
        return all(_places(header, names) for names in needed)


def _konect(word: str, kind: str, **traits: Any) -> list[Profile]:
    """KONECT's first line gives the kind of graph, then what its weights are. Only some may be negative."""
    profile = Profile(
        f"KONECT's {kind} graphs",
        columns=("source", "target", "weight", "time"),
        source="source",
        target="target",
        **traits,
    )
    return [
        replace(profile, first_line=rf"%\s*{word}\s+(?:multi)?(?:signed|weighted)\s*\n"),
        replace(profile, first_line=rf"%\s*{word}\s+\w+\s*\n", removals=True),
    ]


_MITAB = Profile(
    "PSI-MITAB",
    source="ID(s) interactor A|ID interactor A|uidA",
    target="ID(s) interactor B|ID interactor B|uidB",
    negated="Negative",
    missing=("-",),
)
_YEAR = "year|publication year|pub year|publication date|date"

PROFILES = (
    Profile(
        "BioGRID",
        source="Official Symbol Interactor A",
        target="Official Symbol Interactor B",
        source_id="BioGRID ID Interactor A",
        target_id="BioGRID ID Interactor B",
        relation="Experimental System Type",
        missing=("-",),
    ),
    _MITAB,
    replace(
        _MITAB,
        first_line=r"(?:#.*\n)*(?:(?:[^\t\n]+:[^\t\n]+|-)\t){2}(?:[^\t\n]*\t){4}.*(?:MI:\d{4}|taxid:)",
        columns=("ID(s) interactor A", "ID(s) interactor B", *[""] * 33, "Negative"),
    ),
    Profile(
        "NodeXL",
        requires=("Color|Visibility",),
        source="Vertex 1",
        target="Vertex 2",
        relation="Relationship",
        weight="Edge Weight|weight",
        time="Relationship Date|date",
    ),
    Profile(
        "Cytoscape's edge table",
        requires=("shared interaction",),
        source="shared name|name",
        target="shared name|name",
        ends_pattern=r"^(.+?) \([^()]*\) (.+)$",
        relation="shared interaction",
        weight="weight",
    ),
    Profile(
        "Shopify's orders",
        source="Email",
        target="Lineitem name",
        time="Created at",
        two_sided=True,
    ),
    Profile(
        "MovieLens",
        first_line=r"\d+::\d+::(?:.*::\d{9,10}|[0-5](?:\.\d)?)\n",
        columns=("user", "item", "rating", "timestamp"),
        source="user",
        target="item",
        time="timestamp",
        two_sided=True,
    ),
    *_konect("sym", "undirected"),
    *_konect("asym", "directed", directed=True),
    *_konect("bip", "two-sided", two_sided=True),
    Profile(
        "Scopus",
        authors="Author full names|Authors",
        author_ids="Author(s) ID",
        requires=("Author(s) ID",),
        time=_YEAR,
    ),
    Profile(
        "OpenAlex",
        authors="authorships.author.display_name|authorships.raw_author_name",
        author_ids="authorships.author.id",
        time=_YEAR,
        text="title|display_name|keywords.display_name",
        list_separator="|",
        missing=("None", "null", "NA", "nan"),
    ),
    Profile(
        "bibliometrix",
        requires=("TI", "DB", "SR"),
        authors="AU",
        time="PY",
        text="TI|DE",
        list_separator=";",
        missing=("NA", "NA NA"),
    ),
    Profile(
        "Web of Science",
        requires=("AU", "TI|PY|DE|SO"),
        authors="AF|AU",
        time="PY",
        text="TI|DE",
        list_separator=";",
        missing=("NA",),
    ),
    Profile("PubMed", requires=("PMID", "First Author"), authors="Authors", time=_YEAR, list_separator=","),
    # Any other table of papers. Where it has full names and initials, full names part more people.
    Profile(
        None,
        authors="author full names|author names|authorships|authors|author list|coauthors|author",
        author_ids="author ids",
        time=_YEAR,
    ),
)


def of_header(header: Sequence[str]) -> Profile | None:
    """The export that has these columns."""
    return next((it for it in PROFILES if it.first_line is None and it.fits(header)), None)


def of_opening(lines: str) -> Profile | None:
    """The export without a header that opens with these lines."""
    return next((it for it in PROFILES if it.first_line and re.match(it.first_line, lines)), None)


def _places(header: Sequence[str], names: str) -> list[int]:
    found = [plain(name) for name in header]
    return [found.index(plain(name)) for name in names.split("|") if name and plain(name) in found]
