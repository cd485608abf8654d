"""The names that people give to columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

# In order of trust: where a table has 'source' and 'target', its 'from' and 'to' are something else.
_ENDS = [
    (["source"], ["target"]),
    (["src", "source", "origin"], ["dst", "tgt", "trg", "dest", "destination"]),
    (["from"], ["to"]),
    (["startid", "startnode"], ["endid", "endnode"]),
    (["node1"], ["node2"]),
    (["head"], ["tail"]),
    (["sender"], ["recipient", "receiver"]),
    (["citing"], ["cited"]),
    (["follower"], ["followee"]),
    (["user", "customer"], ["item", "product", "movie"]),
]
_THINGS = (
    "person friend name member author coauthor actor character employee manager parent child subject object "
    "gene protein drug disease paper page city company group event predator prey vertex node"
)
_WORDS = {
    "source": [word for words, _ in _ENDS for word in words],
    "target": [word for _, words in _ENDS for word in words],
    "time": ["timestamp", "datetime", "date", "time", "unixtime", "unixts", "ts", "createdat", "year"],
    "weight": ["weight", "weights", "edgeweight"],
    "things": _THINGS.split(),
    "id": ["id", "node", "vertex", "name", "label", "key", "user", "item", "product", "source", "target"],
}
_SUFFIX = "(?:node|vertex)?(?:id|idx|name|label)?"
_INDEX = re.compile(r"|unnamed\d*|index|idx|row(?:id|names?|number)?|no|nr|x|1|indexlevel0")
_FIRST_OF_TWO = re.compile(r"(?<!\d)1(?!\d)|(?<![A-Za-z])[aA](?![A-Za-z])|(?<=[a-z])A(?![a-z])")


@lru_cache(1 << 16)
def plain(name: str) -> str:
    """A column name without case, punctuation, or the type and id space that Neo4j appends."""
    name = re.sub(r"\(.*\)$|(?<=\w):(?:int|long|float|double|string|date|datetime)$", "", name.strip())
    name = re.sub(r"^_(start|end)$|^.*:(start|end)_id$", r"\1\2id", name.casefold())
    return re.sub(r"[\W_]", "", re.sub(r"^.*:id$", "id", name))


def named(header: Sequence[str], role: str) -> list[int]:
    """The columns whose names suit a role, the most telling first."""
    return _matching(header, _WORDS[role], "" if role in ("time", "weight") else _SUFFIX)


def named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """The source and target columns, where both are named as such. Names that belong together come first."""
    for words in [*_ENDS, (_WORDS["source"], _WORDS["target"])]:
        sources, targets = (_matching(header, some, _SUFFIX) for some in words)
        if sources and targets:
            return sources[0], targets[0]
    return None


def _matching(header: Sequence[str], words: list[str], suffix: str) -> list[int]:
    pattern = re.compile(f"({'|'.join(words)})({suffix})")
    matches = {place: match for place, name in enumerate(header) if (match := pattern.fullmatch(plain(name)))}
    return sorted(matches, key=lambda place: (words.index(matches[place][1]), bool(matches[place][2])))


def twin(header: Sequence[str], place: int) -> int | None:
    """The column that is to this one as 'protein2' to 'protein1', or 'gene_b' to 'gene_a'."""
    second = _FIRST_OF_TWO.sub(lambda first: "2" if first[0] == "1" else "b", header[place])
    names = [plain(other) for other in header]
    wanted = plain(second)
    return names.index(wanted) if len(wanted) > 2 and wanted != names[place] and wanted in names else None


def is_index(name: str) -> bool:
    """Whether this is what pandas, R or a person calls a column of row numbers."""
    return bool(_INDEX.fullmatch(plain(name)))
