"""The recall that `auto` loses by thinning hubs and by shortlisting, against doing neither."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from harness import data_set, heading, line
from shapes import clustered_links

import linkcast as lc
from linkcast.graph import Pairs, Scored, Split
from linkcast.kernels.pool import map_blocks
from linkcast.models.auto import model
from linkcast.models.auto.budget import budget_for
from linkcast.models.base import Scorer, top_of
from linkcast.ranking.blocks import top_targets

SOURCES = 10_000
PAIRS_IN_FULL = 15_000_000
LEAST_CAP = 64


def fit_with_cap(graph: lc.Graph, cap: int) -> Scorer:
    def budget(*arguments):
        usual = budget_for(*arguments)
        return replace(usual, plan=replace(usual.plan, cap=cap))

    with patch.object(model, "budget_for", budget):
        return lc.models.Auto().fit(graph)


def top_of_all(scorer: Scorer, sources: np.ndarray) -> Scored:
    """The top ten when every legal target is scored."""
    graph = scorer.graph

    def best(source: np.ndarray) -> Scored:
        pairs = Pairs(source, np.array([0, len(graph.targets)]), graph.targets)
        pairs = pairs.where(graph.is_legal(*pairs.ends))
        return top_of(Scored(pairs, scorer.score(pairs)), 10)

    return Scored.concat(map_blocks(best, list(sources[:, None])))


def recall(split: Split, top: Scored) -> float:
    due = np.bincount(split.hidden.ends[0])[top.pairs.sources]
    return float(np.mean(top.pairs.where(split.hides(top.pairs)).sizes / due))


def cells(graph: lc.Graph) -> list[str]:
    rng = np.random.default_rng(0)
    split = Split.at_random(graph, 0.1, rng).without_newcomers()
    sources, largest = rng.permutation(split.hidden.sources)[:SOURCES], int(split.observed.degree.max())
    exact, least = (
        recall(split, top_targets(fit_with_cap(split.observed, cap), sources, 10))
        for cap in (largest, LEAST_CAP)
    )
    scorer = lc.models.Auto().fit(split.observed)
    usual, few = recall(split, top_targets(scorer, sources, 10)), sources[: PAIRS_IN_FULL // graph.size]
    listed, full = top_targets(scorer, few, 10).pairs, top_of_all(scorer, few).pairs
    return [
        f"{largest:,}",
        f"{exact:.3f}",
        f"{usual / exact - 1:+.1%} at {scorer.surveyor.plan.cap:,}",
        f"{least / exact - 1:+.1%}",
        f"{np.isin(full.keys, listed.keys).mean():.1%}",
        f"{split.hides(listed).sum():,} / {split.hides(full).sum():,}",
    ]


def main() -> None:
    graphs = {name: next(data_set(name).glob("edges.*")) for name in ("github-social", "ogbl-ddi")}
    caps = "Recall@10, hubs whole", "At its cap", f"At a cap of {LEAST_CAP}"
    heading("Graph", "Largest hub", *caps, "Top tens shortlisted", "Hits, shortlisted / all")
    for name, links in {**graphs, "A million generated links": clustered_links(1_000_000)}.items():
        line(name, *cells(lc.read(links)))


if __name__ == "__main__":
    main()
