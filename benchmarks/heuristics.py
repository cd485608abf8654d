"""Heuristics on a million links, from `fit` to result, against NetworKit, sparse_dot_topn and SciPy."""

import numpy as np
import peers
import polars as pl
from harness import heading, power_law_links, row, seconds

import linkcast as lc

SAMPLED_SOURCES = 2000

links, rng = power_law_links(), np.random.default_rng(0)
graph = lc.read(links)


def given_pairs() -> None:
    pairs = rng.permutation(
        np.vstack([rng.choice(links, 500_000), rng.integers(graph.size, size=(500_000, 2))])
    )
    table = pl.DataFrame(pairs, ["source", "target"])
    ours = seconds(lambda: lc.fit(graph, "adamic_adar").score(table))
    theirs = seconds(peers.networkit("adamic_adar", graph, pairs), 1)
    row("Adamic-Adar, a million given pairs", ours, "NetworKit", theirs)


def top_ten() -> None:
    ours = seconds(lambda: lc.fit(graph, "adamic_adar").predict(details=False))
    theirs = seconds(peers.sparse_dot_topn("adamic_adar", graph, graph.sources))
    row("Adamic-Adar, top ten for all nodes", ours, "sparse_dot_topn", theirs)


def against_scipy(model: str) -> None:
    sources = rng.permutation(graph.size)[:SAMPLED_SOURCES]
    ours = seconds(lambda: lc.fit(graph, model).predict(sources=sources, details=False))
    theirs = seconds(peers.scipy(model, graph, sources), 1, warm=False)
    row(f"`{model}`, top ten for {SAMPLED_SOURCES:,} nodes", ours, "SciPy", theirs)


heading()
given_pairs()
top_ten()
for model in "katz", "l3", "rooted_pagerank":
    against_scipy(model)
