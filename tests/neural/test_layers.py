"""PyTorch Geometric is the oracle: equal weights must give equal outputs and equal gradients."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as pyg
from toys import community

from linkcast.models import resolve
from linkcast.models.neural import layers, sparse
from linkcast.models.neural.autoencoders import Autoencoder
from linkcast.models.neural.enclosure import MARKS, Encloser
from linkcast.models.neural.examples import Examples
from linkcast.models.neural.inputs import node_inputs
from linkcast.models.neural.sparse import Sparse
from linkcast.models.neural.subgraph_networks import DGCNN

GRAPH = community()
ARCS = torch.from_numpy(np.stack([GRAPH.neighbors.entry_rows, GRAPH.neighbors.indices])).long()


@pytest.fixture(params=["kernels", "torch"])
def rng(request, monkeypatch):
    """Each test runs twice: on the CPU's kernels, and on the torch operations that a GPU would use."""
    if request.param == "torch":
        for module in layers, sparse:
            monkeypatch.setattr(module, "on_host", lambda tensor: False)
    return np.random.default_rng(0)


def normal(rng, *shape):
    return torch.from_numpy(rng.standard_normal(shape, np.float32))


def dense(matrix):
    places = tuple(matrix.pattern.places(torch.device("cpu")))
    return torch.zeros(matrix.pattern.shape).index_put_(places, matrix.values, accumulate=True)


def randomised(network, rng):
    """Biases start at zero, which would hide their mistakes."""
    for name, weight in network.named_parameters():
        if name.endswith("bias"):
            weight.data = normal(rng, *weight.shape) / 4
    return network


def oracle_of(layer):
    """The same layer in PyTorch Geometric, as a function through which gradients reach our weights."""
    shape, weight = layer.weight.shape, layer.weight.T
    if isinstance(layer, layers.SAGE):
        weights = {"lin_l.weight": weight, "lin_l.bias": layer.bias, "lin_r.weight": layer.own.T}
        module = pyg.SAGEConv(*shape)
    elif isinstance(layer, layers.GAT):
        listening, speaking = layer.attention.T[:, None, None]
        weights = {"lin.weight": weight, "bias": layer.bias, "att_dst": listening, "att_src": speaking}
        module = pyg.GATConv(*shape)
    else:
        weights, module = {"lin.weight": weight, "bias": layer.bias}, pyg.GCNConv(*shape)
    return lambda *inputs: torch.func.functional_call(module, weights, inputs, strict=True)


def assert_alike(ours, theirs, weights, rng):
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)
    slope, weights = normal(rng, *ours.shape), list(weights)
    gradients = (torch.autograd.grad(result, weights, slope) for result in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("kind", [layers.GCN, layers.SAGE, layers.GAT])
@pytest.mark.parametrize("width", [1, 40, 64])
def test_graph_layers(kind, width, rng):
    layer, inputs = randomised(kind(7, width, rng), rng), normal(rng, GRAPH.size, 7).requires_grad_()
    adjacency, theirs = kind.adjacency(GRAPH.neighbors), oracle_of(layer)(inputs, ARCS)
    assert_alike(layer(inputs, adjacency), theirs, [inputs, *layer.parameters()], rng)
    with torch.no_grad():
        torch.testing.assert_close(layer(inputs.detach(), adjacency), theirs, atol=1e-5, rtol=1e-4)


def test_vgae_loss(rng):
    inputs = node_inputs(GRAPH.nodes, "auto")
    network = randomised(Autoencoder(resolve("vgae:dimensions=5"), inputs, False, rng), rng)
    examples, noise = Examples.around(GRAPH, GRAPH.links, rng), normal(rng, GRAPH.size, 5)
    ours = network.loss(network(network.adjacency(GRAPH.neighbors)), examples, noise)

    hidden = oracle_of(network.first)(torch.eye(GRAPH.size), ARCS).relu()
    means, logs = oracle_of(network.second)(hidden, ARCS).chunk(2, 1)
    pairs, oracle = (
        torch.from_numpy(np.stack([examples.source, examples.target])).long(),
        pyg.VGAE(nn.Identity()),
    )
    theirs = oracle.recon_loss(means + noise * logs.exp(), *pairs.chunk(2, 1))
    theirs = theirs + oracle.kl_loss(means, logs) / GRAPH.size
    assert_alike(ours, theirs, [*network.first.parameters(), *network.second.parameters()], rng)


@pytest.mark.parametrize("pooled", [10, 33])
def test_dgcnn(pooled, rng):
    examples = Examples.around(GRAPH, GRAPH.links, rng)[::40]
    encloser = Encloser(resolve("seal:hops=1"), GRAPH)
    batch = encloser.batch(examples.source, examples.target, 0)
    links = encloser.subgraphs(examples.source, examples.target, 0).links
    # Twins tie in the sort, and which of them gets the gradient is arbitrary; noise parts them.
    batch.inputs.values.add_(normal(rng, len(batch.inputs.values)))
    network = randomised(DGCNN(MARKS, pooled, rng), rng)

    channels, arcs = (
        [dense(batch.inputs)],
        torch.from_numpy(np.stack([links.entry_rows, links.indices])).long(),
    )
    for layer in network.layers:
        channels.append(oracle_of(layer)(channels[-1], arcs).tanh())
    owner = torch.repeat_interleave(torch.from_numpy(np.diff(batch.offsets)))
    line = pyg.SortAggregation(pooled)(torch.cat(channels[1:], 1), owner)[:, None]
    first, second = network.per_node, network.per_window
    line = torch.conv1d(line, first.weight.T[:, None], first.bias, stride=97).relu()
    line = torch.conv1d(torch.max_pool1d(line, 2), second.weight.T.reshape(32, 16, 5), second.bias).relu()
    theirs = network.last(network.hidden(line.transpose(1, 2).flatten(1)).relu())[:, 0]
    assert_alike(network(batch), theirs, [first.weight, second.weight, network.last.weight], rng)


def test_entries_may_repeat_and_come_in_any_order(rng):
    matrix = Sparse.of(rng.integers(5, size=60), rng.integers(9, size=60), rng.random(60), (6, 9))
    left, right = normal(rng, 6, 11).requires_grad_(), normal(rng, 9, 11).requires_grad_()
    assert_alike(matrix @ right, dense(matrix) @ right, [right], rng)
    rows, columns = matrix.pattern.places(right.device)
    assert_alike(matrix.pattern.dots(left, right), (left @ right.T)[rows, columns], [left, right], rng)


def test_a_matrix_without_entries_gives_zeros(rng):
    nothing = np.empty(0)
    assert (Sparse.of(nothing, nothing, nothing, (2, 3)) @ normal(rng, 3, 4)).tolist() == [[0] * 4] * 2


def test_dropout_drops_its_share_and_keeps_the_mean():
    rng, ones = np.random.default_rng(0), Sparse.picking(np.arange(100_000), 100_000)
    for values in layers.dropout(ones.values, 0.75, rng), layers.sparse_dropout(ones, 0.75, rng).values:
        assert int(values.count_nonzero()) == pytest.approx(25_000, rel=0.02)
        assert float(values.sum()) == pytest.approx(100_000, rel=0.02)
    assert layers.dropout(ones.values, 0.75, None) is ones.values
