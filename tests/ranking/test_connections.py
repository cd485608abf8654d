import networkx as nx
from hypothesis import given
from hypothesis import strategies as st
from toys import graph_of, link_lists, numbered

from linkcast.ranking.connections import arrows, connecting_paths


def paths_of(graph, source, target, most=99):
    return connecting_paths(graph, source, target, graph.successors, graph.predecessors, most)


@given(link_lists(most=8), st.booleans())
def test_every_short_path_is_found_or_else_a_shortest_one(drawn, directed):
    size, links = drawn
    graph, network = numbered(size, links, directed=directed), nx.DiGraph() if directed else nx.Graph()
    network.add_nodes_from(range(size))
    network.add_edges_from(links)
    for target in range(1, size):
        found = paths_of(graph, 0, target)
        short = {tuple(path) for path in nx.all_simple_paths(network, 0, target, 3) if len(path) > 2}
        if short or network.has_edge(0, target) or not nx.has_path(network, 0, target):
            assert sorted(found) == sorted(short)
            assert list(map(len, found)) == sorted(map(len, found))
        else:
            assert list(found[0]) in list(nx.all_shortest_paths(network, 0, target))


def test_a_path_through_a_hub_comes_last():
    graph = numbered(7, [(0, 2), (2, 1), (0, 3), (3, 1), (2, 4), (2, 5), (2, 6)])
    assert paths_of(graph, 0, 1) == [(0, 3, 1), (0, 2, 1)]
    assert paths_of(graph, 0, 1, most=1) == [(0, 3, 1)]


def test_arrows_tell_each_steps_direction():
    assert arrows(graph_of("ab cb cd dc", directed=True), (0, 1, 2, 3)) == "><="
    assert arrows(graph_of("ab bc"), (0, 1, 2)) == "--"
