"""The names that people give to columns."""

import re
from collections.abc import Sequence

# In order of trust: where a table has both 'source' and 'from', the first is the end of the link.
_SOURCES = "source src from startid startnode node1 head sender origin citing follower user customer"
_TARGETS = (
    "target dst tgt trg dest destination to endid endnode node2 tail recipient receiver cited followee "
    "item product movie"
)
_WORDS = {
    "source": _SOURCES.split(),
    "target": _TARGETS.split(),
    "time": ["timestamp", "datetime", "date", "time", "unixtime", "unixts", "ts", "createdat", "year"],
    "weight": ["weight", "weights", "edgeweight"],
    "id": ["id", "node", "vertex", "name", "label", "key", "user", "item", "product", "source", "target"],
}
_SUFFIX = "(?:node|vertex)?(?:id|idx|name|label)?"
_INDEX = re.compile(r"|unnamed\d*|index|idx|row(?:id|names?|number)?|no|nr|x|1|indexlevel0")
_FIRST_OF_TWO = re.compile(r"(?<!\d)1(?!\d)|(?<![a-z])a(?![a-z])|(?<=[a-z])A(?![a-z])")


def plain(name: str) -> str:
    """A column name without case, punctuation, or the type and id space that Neo4j appends."""
    name = re.sub(r"\(.*\)$|(?<=\w):(?:int|long|float|double|string|date|datetime)$", "", name.strip())
    name = re.sub(r"^_(start|end)$|^.*:(start|end)_id$", r"\1\2id", name.casefold())
    return re.sub(r"[\W_]", "", re.sub(r"^.*:id$", "id", name))


def named(header: Sequence[str], role: str) -> list[int]:
    """The columns whose names suit a role, the most telling first."""
    names = [plain(name) for name in header]
    suffix = "" if role in ("time", "weight") else _SUFFIX
    patterns = [re.compile(word + ending) for word in _WORDS[role] for ending in ("", suffix)]
    found = (place for pattern in patterns for place, name in enumerate(names) if pattern.fullmatch(name))
    return list(dict.fromkeys(found))


def named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """The source and target columns, where both are named as such."""
    sources, targets = named(header, "source"), named(header, "target")
    return (sources[0], targets[0]) if sources and targets else None


def twin(header: Sequence[str], place: int) -> int | None:
    """The column that is to this one as 'protein2' to 'protein1', or 'gene_b' to 'gene_a'."""
    name = header[place].lower() if header[place].isupper() else header[place]
    second = _FIRST_OF_TWO.sub(
        lambda first: "2" if first[0] == "1" else "b", re.sub(r"(?<=\W)A\b|_A\b", "_a", name)
    )
    names = [plain(other) for other in header]
    wanted = plain(second)
    return names.index(wanted) if len(wanted) > 2 and wanted != names[place] and wanted in names else None


def is_index(name: str) -> bool:
    """Whether this is what pandas, R or a person calls a column of row numbers."""
    return bool(_INDEX.fullmatch(plain(name)))
