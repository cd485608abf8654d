"""Seeded graphs of several shapes and any size, as tables of links."""

import numpy as np
import polars as pl

import linkcast as lc

LINKS_PER_NODE = 10
EXPONENT = 2.6
LOCAL_SHARE = 0.7
DENSITY = 0.1


def clustered_links(count: int, seed: int = 7) -> pl.DataFrame:
    """`count` distinct links among nodes on a ring, whose pull follows a power law. Ids are shuffled.

    One end is drawn by pull. The other is too, mostly from close by, which is what closes triangles.
    """
    rng, nodes = np.random.default_rng(seed), count // LINKS_PER_NODE
    pull = rng.permutation(np.arange(10, nodes + 10) ** (-1 / (EXPONENT - 1)))
    places = np.ceil(pull * (4 / pull.min())).astype(int)
    ring = np.repeat(rng.permutation(nodes).astype(np.int32), places)
    keys = np.empty(0, np.int64)
    while len(keys) < count:
        size = min(2 * (count - len(keys)) + 1000, 20_000_000)
        start = rng.integers(len(ring), size=size)
        near = rng.exponential(12 * len(ring) / nodes, size).astype(int)
        step = np.where(rng.random(size) < LOCAL_SHARE, near, rng.integers(len(ring), size=size))
        ends = np.sort([ring[start], ring[(start + step) % len(ring)]], axis=0).astype(np.int64)
        keys = np.sort(np.concatenate([keys, (ends[0] * nodes + ends[1])[ends[0] != ends[1]]]))
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
    rng.shuffle(keys)
    source, target = np.divmod(keys[:count], nodes)
    return pl.DataFrame({"source": source, "target": target})


def star(count: int, seed: int = 7) -> pl.DataFrame:
    """Half the links join one hub to every node, and half join random nodes, so that few leaves are alike."""
    rng, leaves = np.random.default_rng(seed), count // 2
    source, target = rng.integers(1, leaves + 1, size=(2, count))
    source[:leaves], target[:leaves] = 0, np.arange(1, leaves + 1)
    return pl.DataFrame({"source": source, "target": target, "weight": rng.integers(1, 10, count)})


def grid(count: int) -> pl.DataFrame:
    """A square lattice with one diagonal in each cell, which gives it triangles."""
    side = round((count / 3) ** 0.5) + 1
    nodes = np.arange(side * side).reshape(side, side)
    ends = (nodes[:-1], nodes[1:]), (nodes[:, :-1], nodes[:, 1:]), (nodes[:-1, :-1], nodes[1:, 1:])
    source, target = (np.concatenate([part.ravel() for part in end]) for end in zip(*ends, strict=True))
    return pl.DataFrame({"source": source, "target": target})


def dense(count: int, seed: int = 7) -> pl.DataFrame:
    """A tenth of all pairs are linked, mostly those that lie close on a line."""
    rng, nodes = np.random.default_rng(seed), round((2 * count / DENSITY) ** 0.5)
    source, target = np.triu_indices(nodes, 1)
    closest = np.argpartition((target - source) * rng.exponential(size=len(source)), count)[:count]
    return pl.DataFrame({"source": source[closest], "target": target[closest]})


def two_sided(count: int) -> pl.DataFrame:
    """The clustered graph's links, from users to a tenth as many items."""
    return clustered_links(count).select(
        user=pl.format("u{}", "source"), item=pl.format("i{}", pl.col("target") // 10)
    )


def dated(count: int) -> pl.DataFrame:
    return lc.synthetic.collaborations(count // LINKS_PER_NODE)


def papers(count: int, seed: int = 7) -> pl.DataFrame:
    """A bibliography: a node of the clustered graph writes with two of its neighbours at a time."""
    rng, links = np.random.default_rng(seed), clustered_links(count // 2)
    words = (pl.lit(rng.zipf(1.3, len(links)) % 5000) for _ in range(3))
    return links.select(
        authors=pl.format("a{}; a{}; a{}", "source", "target", pl.col("target").reverse().over("source")),
        year=pl.lit(rng.integers(2000, 2020, len(links))),
        title=pl.format("topic{} topic{} topic{}", *words),
    )
