"""The names that people give to columns."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

# Words for the two ends, in order of trust: beside 'source' and 'target', 'from' and 'to' are something else.
_ENDS = [
    ("source", "target"),
    ("src source origin", "dst tgt trg dest destination"),
    ("from", "to"),
    ("startid startnode", "endid endnode"),
    ("node1", "node2"),
    ("head", "tail"),
    ("sender from", "recipient recipients receiver to"),
    ("citing", "cited"),
    ("follower", "followee followed"),
    ("caller", "callee"),
    ("bait", "prey"),
]
# These name the ends only beside a column of relations: alone, they are as often something else.
_TRIPLES = [
    ("subject subj sub s", "predicate pred relation rel property verb p r", "object obj o"),
    ("h", "r", "t"),
]
_NOT_A_NODE = "^$|type|kind|class|category|date|time|year|^(?:at|ts|lat|lon|lng|pos|page|price|x|y)|itude"
_AFTER_AN_END = "(?:node|vertex|entity)?(?:id|idx|name|label)?"

# Two columns of different kinds are two sides. Of the two, the kind that comes first here is the source.
_KINDS = {
    "user": "user customer client buyer shopper consumer purchaser household visitor reviewer listener "
    "reader viewer subscriber cust uid email",
    "person": "person friend member author coauthor actor actress director character employee manager "
    "student patient player inventor",
    "basket": "order invoice basket cart transaction session playlist",
    "drug": "drug compound chemical ligand medication",
    "protein": "protein gene enzyme uniprot",
    "plant": "plant",
    "item": "item product movie film book song track album artist article sku stockcode asin isbn game anime "
    "recipe upc ean iid video business restaurant venue paper publication patent course tag hashtag keyword",
    "group": "group company organisation organization board club team event project repo repository",
    "disease": "disease disorder diagnosis phenotype sideeffect indication",
    "pathway": "pathway",
    "pollinator": "pollinator",
}
_KIND_OF_WORD = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_TRUSTED_SIDES = [("user", "item"), ("drug", "protein")]
_ID_SUFFIX = re.compile(
    r"(?:u?ids?|idx|index|no|num|number|code|key)?(?:name|title|symbol|email|description|)$"
)
_WORDS = {
    "time": "timestamp datetime date time unixtime unixts ts createdat year",
    "weight": "weight weights edgeweight",
    "relation": "relation relationship predicate rel relationid relationtype relationshiptype edgetype "
    "linktype metaedge interaction interactiontype type",
    "id": "id node vertex name label key user item product source target",
    "things": "name parent child subject object page city predator prey vertex node",
    "measurement": "age count n score price amount quantity qty total rating value size height length "
    "distance duration frequency freq degree latitude longitude lat lon population year",
    "attribute": "firstname lastname surname givenname status priority gender sex",
    "link_if": "link linked islink haslink edge isedge hasedge connected isconnected exists linkexists",
    "label": "label labels y class outcome truth groundtruth target interaction interacts binds clicked "
    "click purchased bought friends",
}
_INDEX = re.compile(r"|unnamed\d*|index|idx|row(?:id|names?|number)?|no|nr|x|1|indexlevel0")
_FIRST_OF_TWO = re.compile(r"(?<!\d)1(?!\d)|(?<![A-Za-z])[aA](?![A-Za-z])|(?<=[a-z])A(?![a-z])")
_TYPE_SUFFIX = re.compile(r"\((?!s\)).*\)$|(?<=\w):(?:int|long|float|double|string|date|datetime|token)$")


@lru_cache(1 << 16)
def plain(name: str) -> str:
    """A column name without case, punctuation, a unit, or the type that Neo4j and RecBole append."""
    name = _TYPE_SUFFIX.sub("", name.strip()).casefold()
    name = re.sub(r"^_(start|end)$|^.*:(start|end)_id$", r"\1\2id", name)
    return re.sub(r"[\W_]", "", re.sub(r"^.*:id$", "id", name))


def named(header: Sequence[str], role: str) -> list[int]:
    """The columns whose names suit a role, the most telling first."""
    return _matching(header, _WORDS[role], _AFTER_AN_END if role in ("id", "things") else "")


def names_an_end(header: Sequence[str], end: int) -> bool:
    """Whether a column is named like a source (0) or a target (1)."""
    return bool(_matching(header, " ".join(words[end] for words in _ENDS), _AFTER_AN_END))


def named_ends(header: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of columns that are named as a source and its target, the most trusted first."""
    return list(dict.fromkeys(_named_ends(header)))


def _named_ends(header: Sequence[str]) -> Iterator[tuple[int, int]]:
    def first_pair(sources: str, targets: str) -> Iterator[tuple[int, int]]:
        found = (_matching(header, words, _AFTER_AN_END)[:1] for words in (sources, targets))
        return zip(*found, strict=False)

    for sources, targets in _ENDS:
        yield from first_pair(sources, targets)
    if triple := named_triple(header):
        yield triple[::2]
    yield from sorted(
        pair
        for words in [*_ENDS, ("start", "end")]
        for pair in _with_one_noun(header, *map(str.split, words))
    )
    yield from first_pair(*(" ".join(words) for words in zip(*_ENDS, strict=True)))


def _with_one_noun(
    header: Sequence[str], sources: list[str], targets: list[str]
) -> Iterator[tuple[int, int]]:
    """Pairs such as 'from_user' and 'to_user', or 'gene_source' and 'gene_target'."""
    names = [plain(name) for name in header]
    place_of = {name: place for place, name in reversed(list(enumerate(names)))}
    for place, name in enumerate(names):
        for word in sources:
            for other in targets if name.startswith(word) or name.endswith(word) else ():
                noun = name.removeprefix(word) if name.startswith(word) else name.removesuffix(word)
                partner = place_of.get(other + noun if name.startswith(word) else noun + other)
                if partner is not None and not re.search(_NOT_A_NODE, noun):
                    yield place, partner


def named_triple(header: Sequence[str]) -> tuple[int, int, int] | None:
    """The columns that are named like subject, predicate and object."""
    for roles in _TRIPLES:
        source, relation, target = (_matching(header, words, _AFTER_AN_END) for words in roles)
        if source and relation and target:
            return source[0], relation[0], target[0]
    return None


def _matching(header: Sequence[str], words: str, suffix: str) -> list[int]:
    order = words.split()
    pattern = re.compile(f"({'|'.join(order)})({suffix})")
    matches = {place: match for place, name in enumerate(header) if (match := pattern.fullmatch(plain(name)))}
    return sorted(matches, key=lambda place: (order.index(matches[place][1]), bool(matches[place][2])))


def noun(name: str) -> str:
    """What a column identifies: 'movie' for 'movieId'."""
    name = plain(name)
    return name if name in _KIND_OF_WORD else _ID_SUFFIX.sub("", name, count=1)


def kind(name: str) -> str | None:
    """The kind of node that a column of this name holds, if the name says."""
    for word in (noun(name), plain(name).removesuffix("id")):
        if found := _KIND_OF_WORD.get(word) or _KIND_OF_WORD.get(word.removesuffix("s")):
            return found
    return None


def as_sides(header: Sequence[str], first: int, second: int) -> tuple[int, int] | None:
    """The two columns as source and target, if they are named as two kinds of node."""
    kinds = [kind(header[first]), kind(header[second])]
    for place, other in (0, 1), (1, 0):  # a drug's target is a protein
        if kinds[other] == "drug" and noun(header[(first, second)[place]]) == "target":
            kinds[place] = "protein"
    if kinds[0] is None or kinds[1] is None or kinds[0] == kinds[1] or {*kinds} == {"user", "person"}:
        return None
    if "basket" in kinds and "item" not in kinds:  # an order has one customer
        return None
    order = list(_KINDS)
    return (first, second) if order.index(kinds[0]) < order.index(kinds[1]) else (second, first)


def trusted_sides(header: Sequence[str]) -> tuple[int, int] | None:
    """The columns for user and item, or drug and protein, which are the ends in a table of any width."""
    nouns = [noun(name).removesuffix("s") if kind(name) else noun(name) for name in header]
    for kinds in _TRUSTED_SIDES:
        words = [_KINDS[it].split() + ["target"] * (it == "protein") for it in kinds]
        sources, targets = ([word for word in some if word.removesuffix("s") in nouns] for some in words)
        # Beside a customer, an e-mail address is the same person's, but a user may be the one who sold.
        if sources and targets and len({*sources} - {"email", "uid"}) <= 1:
            return nouns.index(sources[0].removesuffix("s")), nouns.index(targets[0].removesuffix("s"))
    return None


def is_label(name: str) -> bool:
    """Whether a column of this name may say which rows are links, as 'label' and 'is_friend' do."""
    says_kind = plain(name).startswith("is") and kind(plain(name)[2:]) == "person"
    return bool(says_kind or named([name], "label") or named([name], "link_if"))


def twin(header: Sequence[str], place: int) -> int | None:
    """The column that is to this one as 'protein2' to 'protein1', or 'gene_b' to 'gene_a'."""
    wanted = plain(_FIRST_OF_TWO.sub(lambda first: "2" if first[0] == "1" else "b", header[place]))
    if len(wanted) <= 2 or wanted == plain(header[place]):
        return None
    return next((other for other, name in enumerate(header) if plain(name) == wanted), None)


def is_index(name: str) -> bool:
    """Whether this is what pandas, R or a person calls a column of row numbers."""
    return bool(_INDEX.fullmatch(plain(name)))
