import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import all_pairs, graph_of, link_lists, numbered

import linkcast as lc
from linkcast.graph import Clock, Pairs, Split
from linkcast.graph.sampling import random_targets


def link_set(graph):
    return set(zip(*(end.tolist() for end in graph.links), strict=True))


@given(link_lists(), st.booleans())
def test_lists_and_legal_pairs_equal_networkx(case, directed):
    size, links = case
    graph = numbered(size, links, directed=directed)
    peer = nx.empty_graph(size, nx.DiGraph if directed else nx.Graph)
    peer.add_edges_from((u, v) for u, v in links if u != v)
    assert graph.link_count == peer.number_of_edges()
    for node in peer:
        assert graph.successors.row(node).tolist() == sorted(peer[node])
        assert graph.neighbors.row(node).tolist() == sorted(set(nx.all_neighbors(peer, node)))
        assert graph.predecessors.row(node).tolist() == [
            other for other in peer if peer.has_edge(other, node)
        ]
    source, target = np.transpose(all_pairs(size))
    legal = graph.is_legal(source, target)
    assert legal.tolist() == [not peer.has_edge(*pair) for pair in all_pairs(size)]
    assert graph.option_counts(np.arange(size)).tolist() == np.bincount(source, legal).tolist()


def test_the_order_of_rows_changes_nothing():
    rows = lc.synthetic.collaborations(60)
    first, second = (lc.fit(table, "auto:effort=0.1").predict(3) for table in (rows, rows.reverse()))
    assert first.equals(second)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1), st.data())
def test_pairs_survive_grouping_cutting_and_joining(loose, data):
    source, target = np.transpose(loose)
    pairs, order = Pairs.group(source, target)
    assert list(zip(*pairs.ends, strict=True)) == [loose[place] for place in order]
    cut = data.draw(st.integers(0, len(loose)))
    parts = [pairs.span(*span) for span in ((0, cut), (cut, len(loose))) if span[0] < span[1]]
    assert Pairs.concat(parts).keys.tolist() == pairs.keys.tolist()
    odd = pairs.targets % 2 == 1
    assert pairs.where(odd).keys.tolist() == pairs.keys[odd].tolist()


@given(link_lists(), st.booleans())
def test_folds_hide_every_link_once_with_all_its_rows(case, directed):
    graph = numbered(*case, directed=directed)
    splits = list(Split.folds(graph, 3, np.random.default_rng(0)))
    assert sorted(np.concatenate([split.hidden_keys for split in splits])) == graph.link_keys.tolist()
    for split in splits:
        hidden = set(zip(*(end.tolist() for end in split.hidden_links), strict=True))
        assert link_set(split.observed) == link_set(graph) - hidden
        assert split.hides(split.hidden).all()
        assert len(split.hidden) == len(hidden) * (1 if directed else 2)


def test_a_cut_in_time_keeps_later_rows_and_nodes_out():
    nodes = pl.DataFrame({"id": list("abcd")})
    graph = graph_of("ab bc ba ac cd", time=np.array([1.0, 2, 3, 3, 4]), weight=np.arange(5.0), nodes=nodes)
    split = Split.at_time(graph, 3)
    assert split.observed.rows.weight.tolist() == [0, 1]
    assert split.observed.present.tolist() == [True, True, True, False]
    assert (len(split.hidden_keys), split.repeats, len(split.without_newcomers().hidden_keys)) == (2, 1, 1)


def test_random_targets_weigh_as_much_as_all_legal_pairs():
    graph = numbered(200, np.random.default_rng(0).integers(200, size=(3000, 2)))
    pairs, weights = random_targets(graph, graph.targets, graph.sources, 50, np.random.default_rng(1))
    assert graph.is_legal(*pairs.ends).all()
    assert weights.sum() == pytest.approx(graph.option_counts(graph.sources).sum(), rel=0.02)


@pytest.mark.parametrize(
    ("clock", "span", "amount"),
    [
        (Clock.SECONDS, "90 days", 90 * 86400),
        (Clock.SECONDS, "2", 2 * 86400),
        (Clock.SECONDS, "30s", 30),
        (Clock.YEARS, "6 Months", 0.5),
        (Clock.YEARS, 3, 3),
        (Clock.STEPS, "2.5", 2.5),
    ],
)
def test_spans(clock, span, amount):
    assert clock.parse_span(span) == pytest.approx(amount)


@pytest.mark.parametrize(
    ("clock", "span"), [(Clock.SECONDS, "3m"), (Clock.STEPS, "3 days"), (Clock.YEARS, "0")]
)
def test_ambiguous_and_impossible_spans_are_refused(clock, span):
    with pytest.raises(lc.LinkcastError, match="not a span"):
        clock.parse_span(span)


def test_the_synthetic_network_is_seeded_and_clustered():
    rows = lc.synthetic.collaborations(400, seed=1)
    assert rows.equals(lc.synthetic.collaborations(400, seed=1))
    assert not rows.equals(lc.synthetic.collaborations(400, seed=2))
    assert rows["date"].is_sorted()
    assert nx.average_clustering(nx.Graph(rows.select("source", "target").rows())) > 0.3
