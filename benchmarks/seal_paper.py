"""Default `seal` on the SEAL paper's splits. `python benchmarks/seal_paper.py SPLITS` takes up to ten."""

import sys

import numpy as np
import polars as pl
from article import auc_and_ap
from harness import data_set, heading, line

import linkcast as lc

PUBLISHED = {"usair": 0.9662, "ns": 0.9885, "yeast": 0.9791, "power": 0.8761}


def auc(stored, index: int) -> float:
    train, links, others = (
        pl.DataFrame(stored[f"{part}_{index}"], ["source", "target"], orient="row")
        for part in ("train", "test_pos", "test_neg")
    )
    graph = lc.read(train, nodes=pl.DataFrame({"id": np.arange(stored["nodes"])}))
    pairs = pl.concat([links, others])
    return auc_and_ap("seal", graph, pairs, np.arange(len(pairs)) < len(links))[0]


def main(count: int = 5) -> None:
    heading("Graph", "The paper's AUC", "linkcast")
    for name, published in PUBLISHED.items():
        with np.load(data_set(name) / "splits.npz") as stored:
            ours = np.mean([auc(stored, index) for index in range(count)])
        line(name, published, f"{ours:.4f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
