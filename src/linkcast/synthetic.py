"""A seeded, synthetic collaboration network with dates and made-up names."""

import numpy as np
import polars as pl

from linkcast.arrays import Array, Csr, csr_of, pack
from linkcast.errors import require_whole

_GIVEN = (
    "Ada Ali Ana Bea Bo Cai Cy Dara Di Eli Emi Eva Femi Finn Gil Hana Ida Ines Ivo Jan Jun Kai Kim "
    "Lars Lea Lin Luca Mara Max Mei Mina Nia Nico Noor Omar Ola Pia Raj Rin Rosa Sam Sana Teo Tia Uma Vera "
    "Yuki Zoe"
)
_FAMILY = (
    "Alder Ash Aspen Bay Beech Birch Briar Brook Cedar Cliff Clover Cove Dale Dune Elm Fern Field Flint "
    "Glen Grove Hazel Heath Holly Ivy Lake Larch Laurel Linden Maple Marsh Moss Oak Olive Pine Reed Ridge "
    "River Rowan Sage Shore Sorrel Spruce Stone Thorn Vale Willow Wren Yew"
)
_QUARTERS = 40
_FIELD_SIZE = 60
_LINKS_PER_PERSON = 10
# How a paper's lead finds each co-author: again, through a co-author, in their field, or anywhere.
_WAYS = (0.25, 0.42, 0.3, 0.03)


def collaborations(people: int = 600, seed: int = 0) -> pl.DataFrame:
    """Ten years of co-authorship as source, target and date, with about ten distinct links per person.

    People join over time, differ widely in how much they write, and grow less active as they age.
    """
    require_whole("people", people, 2)
    rng = np.random.default_rng(seed)
    joined = np.maximum(rng.integers(-_QUARTERS // 3, _QUARTERS, people), 0)
    energy = rng.lognormal(0, 0.8, people)
    papers = max(people * _LINKS_PER_PERSON // (2 * _QUARTERS), 1)
    keys, parts = np.empty(0, np.int64), []
    for quarter in range(_QUARTERS):
        activity = np.cumsum(energy * np.where(joined <= quarter, 0.94 ** (quarter - joined), 1e-9))
        first, second, paper = _write_papers(papers, activity, csr_of(keys, people), rng)
        keys = np.sort(np.concatenate([keys, pack(first, second), pack(second, first)]), kind="stable")
        day = (91 * quarter + rng.integers(91, size=papers))[paper]
        parts.append(
            pl.DataFrame({"source": first, "target": second, "date": np.datetime64("2015-01-01") + day})
        )
    rows, names = pl.concat(parts).sort("date", maintain_order=True), _names(people, rng)
    return rows.with_columns(source=names.gather(rows["source"]), target=names.gather(rows["target"]))


def _write_papers(
    count: int, activity: Array, partners: Csr, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Every pair of authors of `count` papers of two to four, and each pair's paper."""
    people = len(activity)

    def pick(start: Array, stop: Array) -> Array:
        """A person from each range, by activity."""
        low = np.where(start > 0, activity[start - 1], 0)
        return np.searchsorted(activity, rng.uniform(low, activity[stop - 1]))

    def partner_of(person: Array, otherwise: Array) -> Array:
        start, stop = partners.indptr[person], partners.indptr[person + 1]
        entry = rng.uniform(start, stop).astype(int)
        return np.where(start < stop, np.append(partners.indices, 0)[entry], otherwise)

    everyone = np.zeros(count, int), np.full(count, people)
    team = [pick(*everyone)]
    field = team[0] // _FIELD_SIZE * _FIELD_SIZE
    for _ in range(3):
        colleague = pick(field, np.minimum(field + _FIELD_SIZE, people))
        partner = partner_of(team[0], colleague)
        ways = [partner, partner_of(partner, colleague), colleague, pick(*everyone)]
        team.append(np.choose(rng.choice(len(ways), count, p=_WAYS), ways))
    size = rng.choice([2, 3, 4], count, p=[0.35, 0.4, 0.25])
    earlier, later = np.triu_indices(len(team), 1)
    first, second = np.stack(team)[earlier], np.stack(team)[later]
    wrote = (later[:, None] < size) & (first != second)
    return first[wrote], second[wrote], np.nonzero(wrote)[1]


def _names(count: int, rng: np.random.Generator) -> pl.Series:
    """Distinct names; past the last combination they are numbered."""
    pool = pl.Series(
        rng.permutation([f"{given} {family}" for given in _GIVEN.split() for family in _FAMILY.split()])
    )
    round_, place = np.divmod(rng.permutation(count), len(pool))
    table = pl.DataFrame({"name": pool.gather(place), "round": round_ + 1})
    numbered = pl.when(pl.col("round") > 1).then(pl.format("{} {}", "name", "round")).otherwise("name")
    return table.select(numbered).to_series()
