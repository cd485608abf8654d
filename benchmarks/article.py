"""The Cora table of "Graph Neural Networks Part 4" (Towards Data Science, 2025), ours beside theirs.

`python benchmarks/article.py SPLITS` sets how many splits to average over; the first is the article's own.
"""

import os
import sys

import numpy as np
import polars as pl
import torch
from harness import DATA, heading, line
from sklearn.metrics import average_precision_score, roc_auc_score
from torch_geometric import seed_everything
from torch_geometric.data import Data
from torch_geometric.transforms import RandomLinkSplit
from torch_geometric.utils import sort_edge_index

import linkcast as lc

ARTICLE_SEED = 42
PUBLISHED = {
    "logistic:features=jaccard": (0.6958, 0.6890),
    "vgae": (0.9032, 0.9179),
    "seal": (0.9038, 0.9176),
    "gae": None,
    "ncn": None,
}


def cora() -> lc.Graph:
    if (copy := DATA / "cora" / "planetoid").is_dir():
        os.environ.setdefault("LINKCAST_CACHE", str(copy))
    try:
        return lc.datasets.cora()
    except lc.LinkcastError as error:
        print(f"Skipped: {error}")
        sys.exit(0)


def split_like_the_article(graph: lc.Graph, seed: int = ARTICLE_SEED):
    """The graph of 85% of the links; a tenth of them and as many non-links; and which of those are links."""
    links = torch.from_numpy(np.stack(graph.links)).long()
    arcs = sort_edge_index(torch.cat([links, links.flip(0)], 1), sort_by_row=False)  # as Planetoid lists them
    seed_everything(seed)
    train, _, test = RandomLinkSplit(0.05, 0.1, is_undirected=True)(
        Data(edge_index=arcs, num_nodes=graph.size)
    )
    hide = ~np.isin(graph.link_keys, graph.keys_of(*train.edge_index.numpy()))
    pairs = pl.DataFrame(test.edge_label_index.numpy().T, ["source", "target"])
    return lc.Split.hiding(graph, hide).observed, pairs, test.edge_label.numpy() > 0


def auc_and_ap(
    model: str, observed: lc.Graph, pairs: pl.DataFrame, linked: np.ndarray
) -> tuple[float, float]:
    scores = lc.fit(observed, model).score(pairs)
    return roc_auc_score(linked, scores), average_precision_score(linked, scores)


def main(count: int = 5) -> None:
    graph = cora()
    splits = [split_like_the_article(graph, ARTICLE_SEED + index) for index in range(count)]
    heading("Model", "The article", "linkcast, same split", f"linkcast, {count} splits")
    for model, published in PUBLISHED.items():
        found = np.array([auc_and_ap(model, *split) for split in splits])
        theirs = "{:.4f} / {:.4f}".format(*published) if published else ""
        spread = " / ".join(f"{it.mean():.3f} ± {it.std(ddof=min(count - 1, 1)):.3f}" for it in found.T)
        line(f"`{model}`", theirs, f"{found[0, 0]:.4f} / {found[0, 1]:.4f}", spread)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
