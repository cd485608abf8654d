"""node2vec (Grover and Leskovec 2016): biased random walks, and skip-gram with negative sampling on them."""

import numpy as np

from linkcast.arrays import Csr, Ids, Singles
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lookup import find
from linkcast.kernels.simd import LANES, load, multiply_add, splat, store


@helper
def _any_neighbor(links: Csr, node: int, chance: float) -> int:
    start = links.indptr[node]
    return links.indices[start + int(chance * (links.indptr[node + 1] - start))]


@kernel
def _walk(links: Csr, p: float, q: float, rng: np.random.Generator, walks: Ids) -> None:
    """Each step draws a neighbour and keeps it by its bias, so that no table per link is needed."""
    highest = max(1.0, 1 / p, 1 / q)
    for row in range(len(walks)):
        walks[row, 1] = _any_neighbor(links, walks[row, 0], rng.random())
        for step in range(2, walks.shape[1]):
            before, here = walks[row, step - 2], walks[row, step - 1]
            while True:
                node = _any_neighbor(links, here, rng.random())
                if node == before:
                    bias = 1 / p
                elif q == 1 or find(links.indices, links.indptr[before], links.indptr[before + 1], node) >= 0:
                    bias = 1.0
                else:
                    bias = 1 / q
                if bias == highest or rng.random() * highest < bias:
                    break
            walks[row, step] = node


def biased_walks(links: Csr, starts: Ids, length: int, p: float, q: float, rng: np.random.Generator) -> Ids:
    """A walk from each start, which must have a link. Going back weighs 1/p, going further away 1/q."""
    walks = np.empty((len(starts), length), np.int32)
    walks[:, 0] = starts
    _walk(links, float(p), float(q), rng, walks)
    return walks


@helper
def _nudge(
    vectors: Singles, contexts: Singles, node: int, context: int, label: float, rate: float, parts: Singles
) -> None:
    """One step of logistic loss on the inner product of a node and a context."""
    width = vectors.shape[1] // LANES
    total = splat(0.0)
    for at in range(width):
        total = multiply_add(load(vectors, node * width + at), load(contexts, context * width + at), total)
    store(parts, 0, total)
    product = 0.0
    for lane in range(LANES):
        product += parts[lane]
    step = splat(rate * (label - 1 / (1 + np.exp(-product))))
    for at in range(width):
        own, other = load(vectors, node * width + at), load(contexts, context * width + at)
        store(vectors, node * width + at, multiply_add(step, other, own))
        store(contexts, context * width + at, multiply_add(step, own, other))


@kernel
def _skip_gram(
    walks: Ids, noise: Ids, window: int, rate: float, vectors: Singles, contexts: Singles, parts: Singles
) -> None:
    drawn = 0
    for row in range(len(walks)):
        for at in range(walks.shape[1]):
            node = walks[row, at]
            for near in range(max(at - window, 0), min(at + window + 1, walks.shape[1])):
                if near != at:
                    _nudge(vectors, contexts, node, walks[row, near], 1.0, rate, parts)
                    _nudge(vectors, contexts, node, noise[drawn], 0.0, rate, parts)
                    drawn += 1


def skip_gram(walks: Ids, noise: Ids, window: int, rate: float, vectors: Singles, contexts: Singles) -> None:
    """Train both matrices in place. `noise` holds 2 × `window` random nodes for each step of the walks."""
    _skip_gram(walks, noise, window, rate, vectors, contexts, np.empty(LANES, np.float32))
