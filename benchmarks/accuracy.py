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

heading("Graph", "Links", "`auto`", "Best heuristic", "Its recall@10", "Ratio", "Fit and rank")
for name, options in GRAPHS.items():
    graph = lc.read(data_set(name) / "edges.csv", **options)
    split = lc.compare(graph, [])
    table = lc.compare(graph, ["auto", "katz", *baselines(split.trials[0].observed)], split=split).table
    ours = table.filter(model="auto").row(0, named=True)
    best = table.remove(model="auto").sort("recall@10").row(-1, named=True)
    line(
        f"{name}{', dated' * graph.dated}{f', {graph.kind}' * (not graph.mutual)}",
        f"{graph.link_count:,}",
        f"{ours['recall@10']:.3f}",
        f"`{best['model']}`",
        f"{best['recall@10']:.3f}",
        f"{ours['recall@10'] / best['recall@10']:.2f}x",
        f"{ours['seconds']:.0f} s",
    )
