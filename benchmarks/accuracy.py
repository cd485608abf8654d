"""`auto`'s top ten against the best heuristic's, chosen in hindsight, on each data set's default split."""

from harness import data_set, heading, line

import linkcast as lc
from linkcast.evaluation.baselines import baselines

GRAPHS = {
    "cora": {},
    "yeast": {},
    "huri-ppi": {},
    "twitch-engb": {},
    "wiki-vote": {"directed": True},
    "drug-target": {"bipartite": True},
    "vispubs": {},
    "collegemsg": {},
    "bitcoin-otc": {"directed": True},
}

OTHER_CUTS = (0.1, 0.15, 0.25, 0.3)


def ours_and_best(graph: lc.Graph, test_share: float | None = None) -> tuple[dict, dict, float]:
    split = lc.compare(graph, [], test_share=test_share)
    table = lc.compare(graph, ["auto", "katz", *baselines(split.trials[0].observed)], split=split).table
    ours = table.filter(model="auto").row(0, named=True)
    best = table.remove(model="auto").sort("recall@10").row(-1, named=True)
    return ours, best, ours["recall@10"] / best["recall@10"]


heading(
    "Graph", "Links", "`auto`", "Best heuristic", "Its recall@10", "Ratio", "At five cuts", "Fit and rank"
)
for name, options in GRAPHS.items():
    graph = lc.read(data_set(name) / "edges.csv", **options)
    ours, best, ratio = ours_and_best(graph)
    ratios = [ratio, *(ours_and_best(graph, share)[2] for share in OTHER_CUTS if graph.dated)]
    line(
        f"{name}{', dated' * graph.dated}{f', {graph.kind}' * (not graph.mutual)}",
        f"{graph.link_count:,}",
        f"{ours['recall@10']:.3f}",
        f"`{best['model']}`",
        f"{best['recall@10']:.3f}",
        f"{ratio:.2f}x",
        f"{min(ratios):.2f} to {max(ratios):.2f}" * graph.dated,
        f"{ours['seconds']:.0f} s",
    )
