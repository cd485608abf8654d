"""VGAE and SEAL as they are usually written with PyTorch Geometric: the peers of neural.py."""

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path
from torch import nn
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import VGAE, GCNConv, SortAggregation
from torch_geometric.utils import k_hop_subgraph


class Encoder(nn.Module):
    def __init__(self, columns, dimensions):
        super().__init__()
        self.shared = GCNConv(columns, 2 * dimensions)
        self.heads = nn.ModuleList(GCNConv(2 * dimensions, dimensions) for _ in range(2))

    def forward(self, features, arcs):
        hidden = self.shared(features, arcs).relu()
        return [head(hidden, arcs) for head in self.heads]


def train_vgae(features, links, epochs, dimensions):
    arcs = torch.cat([links, links.flip(0)], 1)
    model = VGAE(Encoder(features.shape[1], dimensions)).to(features.device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(epochs):
        optimizer.zero_grad()
        loss = model.recon_loss(model.encode(features, arcs), links) + model.kl_loss() / len(features)
        loss.backward()
        optimizer.step()
    return model.eval().encode(features, arcs).detach().cpu()


def subgraph(arcs, size, pair, hops):
    nodes, inner, ends, _ = k_hop_subgraph(pair, hops, arcs, relabel_nodes=True, num_nodes=size)
    inner = inner[:, ~torch.isin(inner, ends).all(0)]
    tail, head = inner.numpy()
    distances = []
    for start, avoided in ends.tolist(), ends.flip(0).tolist():
        kept = head != avoided
        paths = csr_array((np.ones(kept.sum()), (tail[kept], head[kept])), (len(nodes), len(nodes)))
        distances.append(shortest_path(paths, unweighted=True, indices=start))
    reached = np.isfinite(distances).all(0)
    near, far = np.sort(np.where(reached, distances, 0), 0).astype(int)
    half, odd = np.divmod(near + far, 2)
    labels = np.where(reached, 1 + near + half * (half + odd - 1), 0)
    labels[ends.numpy()] = 1
    return Data(z=torch.from_numpy(labels), edge_index=inner, num_nodes=len(nodes))


class DGCNN(nn.Module):
    def __init__(self, labels, pooled):
        super().__init__()
        self.layers = nn.ModuleList(GCNConv(*it) for it in ((labels, 32), (32, 32), (32, 32), (32, 1)))
        self.pool = SortAggregation(pooled)
        self.head = nn.Sequential(
            *(nn.Conv1d(1, 16, 97, 97), nn.ReLU(), nn.MaxPool1d(2), nn.Conv1d(16, 32, 5), nn.ReLU()),
            *(nn.Flatten(), nn.Linear((pooled // 2 - 4) * 32, 128), nn.ReLU(), nn.Dropout(0.5)),
            nn.Linear(128, 1),
        )

    def forward(self, batch):
        channels = [batch.x]
        for layer in self.layers:
            channels.append(layer(channels[-1], batch.edge_index).tanh())
        return self.head(self.pool(torch.cat(channels[1:], 1), batch.batch)[:, None])[:, 0]


def seal_epoch(subgraphs, linked, device):
    """A job that trains a DGCNN for one epoch on subgraphs already extracted."""
    labels = 1 + max(int(it.z.max()) for it in subgraphs)
    for data, truth in zip(subgraphs, linked, strict=True):
        data.x, data.y = nn.functional.one_hot(data.z, labels).float(), float(truth)
    pooled = max(int(np.percentile([it.num_nodes for it in subgraphs], 60)), 10)
    network = DGCNN(labels, pooled).to(device)
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-4)

    def epoch():
        for batch in DataLoader(subgraphs, batch_size=32, shuffle=True):
            optimizer.zero_grad()
            loss = nn.functional.binary_cross_entropy_with_logits(network(batch.to(device)), batch.y)
            loss.backward()
            optimizer.step()
        return loss.item()

    return epoch
