import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import KINDS, all_pairs, community, graph_of, link_lists, numbered

from linkcast.arrays import as_ids
from linkcast.graph import Split
from linkcast.kernels.overlap import common_neighbors
from linkcast.kernels.subgraphs import enclosing_subgraphs
from linkcast.models import resolve
from linkcast.models.neural.enclosure import Encloser


def extracted(graph, pairs, hops, most=1000, seed=0):
    """Per pair: each node's label, and the links in both directions."""
    first, second = map(as_ids, np.array(pairs).T)
    offsets, nodes, labels, links = enclosing_subgraphs(graph.neighbors, first, second, hops, most, seed)
    assert (nodes[offsets[:-1]].tolist(), nodes[offsets[:-1] + 1].tolist()) == (
        first.tolist(),
        second.tolist(),
    )
    spans = [range(*offsets[pair : pair + 2]) for pair in range(len(pairs))]
    assert all(other in span for span in spans for at in span for other in links.row(at))
    return [
        (
            {nodes[at]: labels[at] for at in span},
            sorted((nodes[at], nodes[other]) for at in span for other in links.row(at)),
        )
        for span in spans
    ]


def by_networkx(whole, members, u, v):
    inner = nx.restricted_view(whole.subgraph(members), [], [(u, v)])
    near = nx.single_source_shortest_path_length(nx.restricted_view(inner, [v], []), u)
    far = nx.single_source_shortest_path_length(nx.restricted_view(inner, [u], []), v)
    labels = dict.fromkeys(members, 0) | {u: 1, v: 1}
    for node in near.keys() & far.keys():
        total = near[node] + far[node]
        labels[node] = 1 + min(near[node], far[node]) + total // 2 * (total // 2 + total % 2 - 1)
    return labels, sorted([*inner.edges, *((b, a) for a, b in inner.edges)])


def as_networkx(graph):
    return nx.from_scipy_sparse_array(graph.matrix())


def test_labels_worked_by_hand():
    graph = graph_of("xm ym xp pq qy xt xy")
    names = graph.nodes.names.to_list()
    ((labels, links),) = extracted(graph, [(names.index("x"), names.index("y"))], hops=1)
    assert {names[node]: it for node, it in labels.items()} == {
        "x": 1,
        "y": 1,
        "m": 2,
        "p": 3,
        "q": 3,
        "t": 0,
    }
    assert len(links) == 2 * 6


@given(link_lists(most=8), st.integers(1, 3), st.sampled_from([3, 5, 1000]))
def test_subgraphs_are_those_of_networkx_up_to_the_cap(case, hops, most):
    graph = numbered(*case)
    whole, pairs = as_networkx(graph), all_pairs(graph.size)[::3]
    for (u, v), found in zip(pairs, extracted(graph, pairs, hops, most), strict=True):
        depth = nx.multi_source_dijkstra_path_length(whole, {u, v}, cutoff=hops)
        assert len(found[0]) == min(len(depth), most)
        deepest = max(depth[node] for node in found[0])
        assert all(node in found[0] for node, steps in depth.items() if steps < deepest)
        assert found == by_networkx(whole, found[0], u, v)


def test_hubs_are_sampled_by_the_seed_and_common_neighbours_come_first():
    shared, hub = [2, 3, 4], 5
    links = [(end, node) for end in (0, 1) for node in shared] + [(0, leaf) for leaf in range(6, 3000)]
    graph = numbered(6000, [*links, (1, hub), (hub, 2), *((hub, leaf) for leaf in range(2000, 6000))])
    whole = as_networkx(graph)
    for pair, kept in ((0, 1), shared), ((1, 3), [0, hub]):
        first, again, other = (extracted(graph, [pair], 3, most=20, seed=seed)[0] for seed in (1, 1, 2))
        assert first == again != other
        assert len(first[0]) == 20
        assert set(kept) <= first[0].keys()
        assert first == by_networkx(whole, first[0], *pair)


@pytest.mark.parametrize("partner", [1, 700, 1999])
def test_a_skimmed_hub_is_sampled_the_same_with_and_without_the_pairs_link(partner):
    hub = 1000
    links = [(hub, leaf) for leaf in range(2000) if leaf != partner] + [(partner, 5), (partner, 1500)]
    without, linked = numbered(2000, links), numbered(2000, [*links, (hub, partner)])
    for seed in range(20):
        subgraphs = [extracted(graph, [(hub, partner)], 2, 12, seed)[0] for graph in (without, linked)]
        assert subgraphs[0] == subgraphs[1]
        assert [subgraphs[0][0][shared] for shared in (5, 1500)] == [2, 2]


def test_dense_subgraphs_outgrow_the_first_buffer():
    graph = numbered(300, all_pairs(300))
    first, second = as_ids(np.zeros(20)), as_ids(np.arange(1, 21))
    assert len(enclosing_subgraphs(graph.neighbors, first, second, 1, 300, 0).links.indices) == 20 * (
        300 * 299 - 2
    )


def contents(encloser, source, target):
    batch = encloser.batch(source, target, seed=5)
    matrices = batch.inputs, batch.adjacency
    return [[it.pattern.rows.tolist(), it.pattern.columns.tolist(), it.values.tolist()] for it in matrices]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("most", [4, 16, 500])
def test_a_network_cannot_tell_whether_the_pair_is_linked(kind, most):
    graph, model = community(kind), resolve(f"seal:max_nodes={most}")
    for link in range(0, graph.link_count, 17):
        split = Split.hiding(graph, np.arange(graph.link_count) == link)
        seen = contents(Encloser(model, graph), *split.hidden_links)
        assert seen == contents(Encloser(model, split.observed), *split.hidden_links)
        if graph.mutual:
            assert seen == contents(Encloser(model, graph), *split.hidden_links[::-1])


@given(link_lists())
def test_common_neighbours_are_those_of_networkx(case):
    graph = numbered(*case)
    whole, pairs = as_networkx(graph), all_pairs(graph.size)
    shared = common_neighbors(graph.neighbors, *map(as_ids, np.array(pairs).T))
    expected = [sorted(nx.common_neighbors(whole, *pair)) for pair in pairs]
    assert [shared.row(index).tolist() for index in range(len(pairs))] == expected
