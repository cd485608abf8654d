"""Seeded graphs of several shapes and any size, as tables of links."""

import numpy as np
import polars as pl

LINKS_PER_NODE = 10
EXPONENT = 2.6
LOCAL_SHARE = 0.7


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
