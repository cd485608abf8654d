"""Splitting a million links 85/5/10 and drawing non-links, against PyTorch Geometric's RandomLinkSplit."""

import numpy as np
import torch
from harness import heading, power_law_links, row, seconds
from torch_geometric.data import Data
from torch_geometric.transforms import RandomLinkSplit

import linkcast as lc
from linkcast.evaluation.protocols import Protocol

links = power_law_links()
read = lc.read(links)
data = Data(edge_index=torch.from_numpy(np.vstack([links, links[:, ::-1]]).T.copy()), num_nodes=read.size)
# linkcast draws no training non-links here, since each learner makes its own, so the peer is spared them too.
peer = RandomLinkSplit(num_val=0.05, num_test=0.1, is_undirected=True, add_negative_train_samples=False)


def split() -> object:
    """From the bare rows, as the peer starts: nothing that an earlier run sorted is kept."""
    return Protocol("sampled").trial(lc.Graph(read.nodes, read.rows), np.random.default_rng(0))


heading()
row(
    f"Split {len(links):,} links and draw non-links",
    seconds(split),
    "PyTorch Geometric",
    seconds(lambda: peer(data)),
)
