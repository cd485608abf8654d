"""Heuristics on a million links, from `fit` to result, against NetworKit, sparse_dot_topn and SciPy."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import networkit as nk
import numpy as np
import polars as pl
import scipy.sparse as sp
from harness import heading, power_law_links, row, seconds
from sparse_dot_topn import sp_matmul_topn

import linkcast as lc
from linkcast.kernels.pool import thread_count

SAMPLED_SOURCES = 2000
BLOCK = 50

links, rng = power_law_links(), np.random.default_rng(0)
graph = lc.read(links)
matrix, degree = graph.matrix(), graph.degree.astype(np.float32)


def given_pairs() -> None:
    pairs = rng.permutation(
        np.vstack([rng.choice(links, 500_000), rng.integers(graph.size, size=(500_000, 2))])
    )
    table, listed = pl.DataFrame(pairs, ["source", "target"]), list(map(tuple, pairs.tolist()))
    network = nk.Graph(graph.size)
    network.addEdges(tuple(np.ascontiguousarray(links.T, np.uint64)))
    peer = nk.linkprediction.AdamicAdarIndex(network)
    ours = seconds(lambda: lc.fit(graph, "adamic_adar").score(table))
    row("Adamic-Adar, a million given pairs", ours, "NetworKit", seconds(lambda: peer.runOn(listed), 1))


def top_ten() -> None:
    plain = sp.csr_matrix(matrix)
    weighted = sp.csr_matrix(sp.diags_array(1 / np.log(np.maximum(degree, 2))) @ matrix)
    ours = seconds(lambda: lc.fit(graph, "adamic_adar").predict(details=False))
    theirs = seconds(lambda: sp_matmul_topn(plain, weighted, top_n=10, n_threads=thread_count()))
    row("Adamic-Adar, top ten for all nodes", ours, "sparse_dot_topn", theirs)


def against_scipy(model: str, scores_of: Callable[[np.ndarray], sp.csr_array]) -> None:
    """The baseline multiplies sparse blocks of rows on as many threads, and partitions each row."""
    sources = rng.permutation(graph.size)[:SAMPLED_SOURCES]

    def best(block: np.ndarray) -> np.ndarray:
        scores = scores_of(block).toarray()
        scores[matrix[block].nonzero()] = scores[np.arange(len(block)), block] = 0
        return np.argpartition(-scores, 10, axis=1)[:, :10]

    def baseline() -> list[np.ndarray]:
        with ThreadPoolExecutor(thread_count()) as pool:
            return list(pool.map(best, np.split(sources, SAMPLED_SOURCES // BLOCK)))

    ours = seconds(lambda: lc.fit(graph, model).predict(sources=sources, details=False))
    row(f"`{model}`, top ten for {SAMPLED_SOURCES:,} nodes", ours, "SciPy", seconds(baseline, 1, warm=False))


def katz(block: np.ndarray) -> sp.csr_array:
    one = matrix[block]
    return (0.05**2 * one + 0.05**3 * (one @ matrix)) @ matrix


damped = (sp.diags_array(degree**-0.5) @ matrix).tocsr()
walk = (sp.diags_array(0.85 / degree) @ matrix).tocsr()


def rooted_pagerank(block: np.ndarray) -> sp.csr_array:
    """The same pushes as ours, to the same tolerance, a round at a time."""
    first = walk[block]
    waiting = first @ walk
    visits = first + waiting
    while True:
        moving = waiting.copy()
        moving.data[moving.data <= 1e-4 * degree[moving.indices]] = 0
        moving.eliminate_zeros()
        if not moving.nnz:
            return visits + sp.diags_array(degree[block]) @ visits @ sp.diags_array(1 / degree)
        arrived = moving @ walk
        visits, waiting = visits + arrived, waiting - moving + arrived


heading()
given_pairs()
top_ten()
against_scipy("katz", katz)
against_scipy("l3", lambda block: matrix[block] @ damped @ damped)
against_scipy("rooted_pagerank", rooted_pagerank)
