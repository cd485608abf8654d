"""Bibliographies: papers on their way in, and the names that their authors get."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkcast.arrays import Array, Csr, Floats, Offsets, as_ids, distinct, offsets_of
from linkcast.graph.papers import Papers
from linkcast.io import limits

NO_AUTHORS = "papers without authors"
NO_YEAR = "papers without a year"
CROWDED = f"papers of more than {limits.AUTHORS} authors"
NOBODY = (
    *("others", "et al.", "et al", "Anonymous", "[Anonymous]", "Anon", "[No author name available]"),
    *("[No author id available]", "[No authors listed]", "No authors listed"),
)
"""What indexes write in the place of an author."""

_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w&&[^\p{Han}\p{Hiragana}\p{Katakana}]]{2,}"
_FILLERS = (
    "about an and are as at be between by can do does for from how in into is it its not of on or our over "
    "that the their through to toward towards under using versus via vs we what when which with without"
)


@dataclass(frozen=True, eq=False)
class Bibliography:
    """Papers as read. A credit is one author of one paper; credits lie paper by paper."""

    credits: pl.DataFrame
    """Each credit's `name` and `id`, of which one may be null."""
    team: Offsets
    time: Floats | None
    words: Array
    """Keywords as hashes, paper by paper, since their spelling is never needed again."""
    word_counts: Offsets

    @classmethod
    def of(cls, credits: pl.DataFrame, team: Array, time: Floats | None, texts: pl.Series) -> "Bibliography":
        """With the words of `texts`, one per paper, for keywords."""
        words = texts.fill_null("").str.to_lowercase().str.extract_all(_WORD)
        found = (
            pl.DataFrame({"word": words})
            .with_row_index("paper")
            .explode("word", empty_as_null=False)
            .filter(~pl.col("word").is_in(_FILLERS.split()))
            .select("paper", pl.col("word").hash())
            .unique(maintain_order=True)
        )
        counts = np.bincount(found["paper"].to_numpy(), minlength=len(team))
        return cls(credits, team.astype(np.int64), time, found["word"].to_numpy(), counts)

    @classmethod
    def concat(cls, parts: Sequence["Bibliography"]) -> "Bibliography":
        team, words, counts = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("team", "words", "word_counts")
        )
        times = [part.time for part in parts if part.time is not None]
        credits = pl.concat(part.credits for part in parts)
        return cls(credits, team, np.concatenate(times) if times else None, words, counts)

    def papers(self) -> Papers:
        """The papers, with the place of each credit for its author."""
        words = pl.Series(self.words)
        numbers = words.replace_strict(vocabulary := distinct(self.words), np.arange(len(vocabulary)))
        return Papers(
            Csr(offsets_of(self.team), np.arange(self.credits.height, dtype=np.int32)),
            Csr(offsets_of(self.word_counts), as_ids(numbers.to_numpy())),
            np.zeros(len(self.team)) if self.time is None else self.time,
            as_ids(self.team),
        )

    def names(self, by_id: bool) -> pl.Series:
        """The node of each credit. A name that is met with and without a closing full stop is one name."""
        names = self.credits["name"]
        dotted = names.filter(names.str.ends_with(".")).unique()
        if len(dotted) and len(both := names.filter(names.is_in(dotted.str.head(-1).implode())).unique()):
            names = names.replace(both + ".", both)
        return names_by_id(self.credits.with_columns(names), by_id)


def names_by_id(mentions: pl.DataFrame, by_id: bool) -> pl.Series:
    """The node for each `name` and `id`. An id is one node, which goes by its commonest name or `by_id`.

    Nodes that share a name are told apart as 'Wei Wang (id)'.
    """
    name, id = pl.col("name"), pl.col("id")
    if by_id or mentions["id"].null_count() == mentions.height:
        return mentions.select(pl.coalesce(id, name)).to_series()
    without_id = mentions.filter(id.is_null())["name"].unique()
    shared = name.is_duplicated() | name.is_in(without_id.implode())
    nodes = (
        mentions.drop_nulls("id")
        .group_by("id", "name")
        .len()
        .sort(name.is_null(), "len", "name", descending=[False, True, False])
        .unique("id", keep="first")
        .with_columns(pl.coalesce(name, id).str.normalize("NFC"))
        .select(
            id,
            node=pl.when(shared)
            .then(pl.format("{} ({})", name, id.str.strip_prefix("https://openalex.org/")))
            .otherwise(name),
        )
    )
    return (
        mentions.join(nodes, "id", "left", maintain_order="left")
        .select(pl.coalesce("node", name))
        .to_series()
    )
