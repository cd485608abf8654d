"""The graph networks beside PyTorch Geometric on Cora, and SEAL's memory on a graph with hubs.

`python benchmarks/neural.py cuda` trains both sides on a GPU. The peer uses every core that torch finds.
"""

import subprocess
import sys
import time

import neural_peers as peers
import numpy as np
import torch
from article import PUBLISHED, auc_and_ap, cora, split_like_the_article
from harness import data_set, heading, row, seconds

import linkcast as lc
from linkcast.arrays import slices
from linkcast.models import resolve
from linkcast.models.neural.device import device
from linkcast.models.neural.enclosure import Encloser
from linkcast.models.neural.examples import Examples

PEER = "PyTorch Geometric"
ARTICLE_EPOCHS = 50
ARTICLE_SEAL = "seal:network=dgcnn,hops=2,max_nodes=3000,degrees=false,batch=32,rate=1e-4,links=5000"
# A child starts with its parent's peak, so the peak is read from /proc, which starts afresh.
FIT_AND_PEAK = """
import pathlib, sys, linkcast
linkcast.fit(sys.argv[1], "seal")
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def vgae(graph: lc.Graph, where: str) -> None:
    features = torch.from_numpy(graph.nodes.features.toarray()).float().to(where)
    links = torch.from_numpy(np.stack(graph.links)).long().to(where)
    theirs = seconds(lambda: peers.train_vgae(features, links, epochs=100, dimensions=32))
    # Without masking and dropout, every epoch reads every link and feature, as the peer's does.
    for model in "vgae:epochs=100,dimensions=32", "vgae:epochs=100,dimensions=32,masking=0,dropout=0":
        assert len(lc.fit(graph, model).scorer.history["training loss"]) == 100
        row(f"`{model}`", seconds(lambda model=model: lc.fit(graph, model), warm=False), PEER, theirs)


def seal(graph: lc.Graph, test: list, where: str) -> None:
    rng = np.random.default_rng(0)
    taught = lc.Split.at_random(graph, 0.05, rng).observed  # as much as our training keeps after validation
    examples = Examples.around(taught, taught.links, rng)

    encloser = Encloser(resolve(ARTICLE_SEAL), taught)
    parts = [examples[part] for part in slices(len(examples), 32)]
    ours = seconds(lambda: [encloser.subgraphs(part.source, part.target, 0) for part in parts])
    arcs = torch.from_numpy(np.stack([taught.neighbors.entry_rows, taught.neighbors.indices])).long()
    start = time.perf_counter()
    pairs = np.column_stack([examples.source, examples.target]).tolist()
    subgraphs = [peers.subgraph(arcs, graph.size, pair, hops=2) for pair in pairs]
    extraction = time.perf_counter() - start
    row(f"Extract and label {len(examples):,} two-hop subgraphs", ours, PEER, extraction)

    epoch = seconds(peers.seal_epoch(subgraphs, examples.linked, where), repeats=1)
    ours = seconds(lambda: lc.fit(graph, f"{ARTICLE_SEAL},epochs=1"), repeats=1)
    row("A DGCNN epoch; ours includes extraction and validation", ours, PEER, epoch)

    start = time.perf_counter()
    auc, _ = auc_and_ap("seal", graph, *test)
    ours = time.perf_counter() - start
    work = f"Default `seal`, to AUC {auc:.4f} (the article: {PUBLISHED['seal'][0]})"
    row(
        work,
        ours,
        f"{PEER}: extraction plus {ARTICLE_EPOCHS} times that epoch",
        extraction + ARTICLE_EPOCHS * epoch,
    )


def seal_memory() -> None:
    command = [sys.executable, "-c", FIT_AND_PEAK, data_set("github-social") / "edges.csv.gz"]
    start = time.perf_counter()
    peak = int(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
    print(
        f"\n`seal` on github-social: {time.perf_counter() - start:.0f} s, {peak / 1024:.0f} MB at the peak."
    )


def main(where: str = "cpu") -> None:
    graph, *test = split_like_the_article(cora())
    heading()
    with device(where):
        vgae(graph, where)
        seal(graph, test, where)
    if sys.platform == "linux":
        seal_memory()


if __name__ == "__main__":
    main(*sys.argv[1:])
