"""The two papers' algorithms, line by line and with no thought of speed: oracles, and benchmark peers."""

from itertools import pairwise

import networkx as nx
import numpy as np
from scipy.sparse import csr_array, diags_array


def network_of(graph, features):
    """The graph in NetworkX, each link with its feature vector as `x`."""
    network = nx.DiGraph() if graph.directed else nx.Graph()
    network.add_nodes_from(range(graph.size))
    links = zip(*(end.tolist() for end in graph.links), features, strict=True)
    network.add_edges_from((u, v, {"x": x}) for u, v, x in links)
    return network


def training_set(labelled):
    """A list of (source, positive candidates, negative candidates)."""
    pairs, found = labelled.pairs, []
    for row, source in enumerate(pairs.sources.tolist()):
        targets, is_link = pairs.lists.row(row), labelled.is_link[pairs.indptr[row] : pairs.indptr[row + 1]]
        found.append((source, targets[is_link].tolist(), targets[~is_link].tolist()))
    return found


def path_score(network, path, theta):
    """Algorithm 2 of the path-score paper."""
    import torch

    x = 0
    for u, v in pairwise(path):
        x = x + network[u][v]["x"]
    x = torch.from_numpy(x / (len(path) - 1))
    w1, b1, w2, b2, w3, b3 = theta
    return (((x @ w1 + b1).relu() @ w2 + b2).relu() @ w3 + b3)[0]


def visit_score(network, source, target, limit, theta):
    return sum(
        path_score(network, path, theta) for path in nx.all_simple_paths(network, source, target, limit)
    )


def slpps_epoch(network, examples, theta, limit, rate, penalty, margin):
    """Lines 3 to 17 of its Algorithm 1."""
    import torch

    for source, positives, negatives in examples:
        theta = [weight.detach().requires_grad_() for weight in theta]
        q = {target: visit_score(network, source, target, limit, theta) for target in positives + negatives}
        loss = penalty * sum(weight.square().sum() for weight in theta)
        for p in positives:
            for n in negatives:
                if q[p] < q[n] + margin:
                    loss = loss + (q[p] - q[n] - margin) ** 2
        theta = [w - rate * slope for w, slope in zip(theta, torch.autograd.grad(loss, theta), strict=True)]
    return [weight.detach() for weight in theta]


def srw_gradient(graph, features, examples, weights, restart, margin, precision):
    """Backstrom and Leskovec's gradient of the squared hinge, with logistic strengths and no dead ends.

    PageRank is iterated to convergence, and then its derivative, once for each weight. All sources
    go through each sparse product together.
    """
    first, second = graph.links
    places = np.r_[first, second], np.r_[second, first]
    x = np.tile(np.column_stack([features, np.ones(len(features))]), (2, 1))
    strength = 1 / (1 + np.exp(-x @ weights))
    strengths = csr_array((strength, places), (graph.size, graph.size))
    inverse = diags_array(1 / np.maximum(strengths.sum(1), 1e-300))
    step = ((1 - restart) * inverse @ strengths).T.tocsr()

    def settled(inflow):
        vectors = inflow
        while np.abs((following := step @ vectors + inflow) - vectors).max() > precision:
            vectors = following
        return following

    restarts = np.zeros((graph.size, len(examples)))
    restarts[[source for source, _, _ in examples], range(len(examples))] = restart
    visits, gradient = settled(restarts), np.zeros(len(weights))
    for k in range(len(weights)):
        change = csr_array((strength * (1 - strength) * x[:, k], places), strengths.shape)
        by_weight = inverse @ (change - diags_array(change.sum(1)) @ inverse @ strengths)
        slopes = settled((1 - restart) * (by_weight.T @ visits))
        for column, (_, positives, negatives) in enumerate(examples):
            p, dp = visits[positives + negatives, column], slopes[positives + negatives, column]
            share, d_share, cut = p / p.sum(), (dp - p * dp.sum() / p.sum()) / p.sum(), len(positives)
            excess = np.maximum(share[cut:] + margin - share[:cut, None], 0)
            gradient[k] += (2 * excess * (d_share[cut:] - d_share[:cut, None])).sum()
    return gradient
