"""What each protocol hides, and what it ranks the hidden links against."""

from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from toys import KINDS, community, graph_of, numbered

import linkcast as lc
from linkcast.evaluation.hiding import Hiding
from linkcast.evaluation.negatives import hard_non_links, uniform_non_links
from linkcast.evaluation.protocols import Protocol

PROTOCOLS = ("ranking", "sampled", "hard", "two-hop")
every_case = pytest.mark.parametrize(
    ("name", "kind"),
    [(it, kind) for it in PROTOCOLS for kind in KINDS if (it, kind) != ("two-hop", "bipartite")],
)


def trial_of(graph, name, labels="past", sample=None, **hiding):
    return Protocol(name, Hiding(**hiding), None, labels, sample).trial(graph, np.random.default_rng(0))


def pairs_of(labelled, is_link):
    return list(zip(*(end[labelled.is_link == is_link].tolist() for end in labelled.pairs.ends), strict=True))


def as_networkx(graph):
    network = nx.DiGraph() if graph.directed else nx.Graph()
    network.add_nodes_from(range(graph.size))
    network.add_edges_from(zip(*(end.tolist() for end in graph.links), strict=True))
    return network


@every_case
@pytest.mark.parametrize("dated", [False, True])
def test_links_are_hidden_and_non_links_are_no_links(name, kind, dated):
    graph = community(kind, dated=dated, people=300)
    trial = trial_of(graph, name, test_share=0.4)
    whole, observed = as_networkx(graph), as_networkx(trial.observed)
    assert all(whole.has_edge(*it) and not observed.has_edge(*it) for it in pairs_of(trial.test, True))
    assert not any(whole.has_edge(u, v) or u == v for u, v in pairs_of(trial.test, False))
    source, target = trial.test.pairs.ends
    assert np.isin(source, trial.observed.sources).all()
    assert np.isin(target, trial.observed.targets).all()
    assert len(set(zip(trial.lists, trial.keys, strict=True))) == len(source)
    if dated:
        assert trial.observed.rows.time.max() < trial.period[1]


@pytest.mark.parametrize("kind", KINDS)
def test_sampled_is_85_5_10_with_disjoint_non_links(kind):
    graph = community(kind, people=300)
    trial, links = trial_of(graph, "sampled"), graph.link_count
    sizes = [
        len(pairs_of(part, is_link)) for part in (trial.test, trial.validation) for is_link in (True, False)
    ]
    assert sizes == [round(links / 10)] * 2 + [round(links / 20)] * 2
    assert trial.observed.link_count == links - sizes[0] - sizes[2]
    assert not set(trial.keys) & set(graph.keys_of(*trial.validation.pairs.ends))


@pytest.mark.parametrize("kind", KINDS)
def test_every_non_link_can_be_drawn_once_and_then_they_run_out(kind):
    graph = graph_of("ab bc cd da ae", directed=kind == "directed", bipartite=kind == "bipartite")
    free = {
        (u, v)
        for u in graph.sources.tolist()
        for v in graph.targets.tolist()
        if u != v and not as_networkx(graph).has_edge(u, v) and (u < v or not graph.mutual)
    }
    rng = np.random.default_rng(0)

    def draw(count):
        ends = uniform_non_links(graph, graph.sources, graph.targets, count, rng)
        return list(zip(*(end.tolist() for end in ends), strict=True))

    assert sorted(draw(len(free))) == sorted(free)
    counts = Counter(pair for _ in range(30 * len(free)) for pair in draw(2))
    assert 35 < min(counts.values()) <= max(counts.values()) < 85
    with pytest.raises(lc.LinkcastError, match=f"only {len(free)} exist"):
        draw(len(free) + 1)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_complete_graph_ends_with_a_message(name):
    with pytest.raises(lc.LinkcastError, match="so dense"):
        trial_of(numbered(30, list(combinations(range(30), 2))), name)


def test_hard_non_links_lead_a_heuristic_or_share_attributes():
    rows = lc.synthetic.collaborations(300).select("source", "target")
    names = pl.concat([rows["source"], rows["target"]]).unique().sort()
    graph = lc.read(rows, nodes=names.to_frame(), features=np.eye(len(names))[np.arange(len(names)) // 2])
    source = graph.nodes.find(names[:20:2], "source")
    twin = graph.nodes.find(names[1:20:2], "target")
    chosen = hard_non_links(graph, graph, source, 30, np.random.default_rng(0))
    assert chosen.sizes.tolist() == [30] * 10
    network = as_networkx(graph)
    twin = dict(zip(source.tolist(), twin.tolist(), strict=True))
    for row, node in enumerate(chosen.sources.tolist()):
        targets = set(chosen.lists.row(row).tolist())
        scores = {
            v: p
            for _, v, p in nx.resource_allocation_index(
                network, [(node, v) for v in nx.non_neighbors(network, node)]
            )
        }
        tenth = sorted(scores.values())[-10]
        assert {v for v, score in scores.items() if score > tenth + 1e-12} <= targets
        assert twin[node] in targets or network.has_edge(node, twin[node])


def test_hard_gives_250_per_end_or_says_that_they_ran_out():
    trial = trial_of(community("directed", people=400), "hard", sample=20)
    assert set(Counter(trial.lists[~trial.test.is_link]).values()) == {250}
    assert set(Counter(trial.keys[trial.test.is_link]).values()) == {2}
    assert "a random 20 of the" in " ".join(trial.notes)
    assert "ran out" in trial_of(community(), "hard").notes[-1]


def test_two_hop_follows_the_path_score_paper():
    graph = community(dated=True, people=300)
    trial = trial_of(graph, "two-hop", "same-period", test_share=0.4)
    past, whole = as_networkx(trial.observed), as_networkx(graph)
    candidates = {u: nx.descendants_at_distance(past, u, 2) for u in past}
    destinations = {u: reached & set(whole[u]) for u, reached in candidates.items()}
    active = [u for u in past if len(destinations[u]) >= 3]
    assert trial.statistics["sources"] == len(active)
    assert trial.statistics["nodes"] == sum(degree > 0 for _, degree in past.degree)
    assert trial.statistics["links"] == past.number_of_edges()
    assert trial.statistics["mean_candidates"] == pytest.approx(np.mean([len(candidates[u]) for u in active]))
    assert trial.statistics["mean_destinations"] == pytest.approx(
        np.mean([len(destinations[u]) for u in active])
    )

    parts = trial.training, trial.validation, trial.test
    assert sorted(np.concatenate([part.pairs.sources for part in parts])) == active
    assert len(trial.test.pairs.sources) == len(trial.validation.pairs.sources) == len(active) // 5
    tested = trial.test.pairs.sources.tolist()
    assert set(zip(*trial.test.pairs.ends, strict=True)) == {(u, v) for u in tested for v in candidates[u]}
    for first, second in combinations(parts, 2):
        assert not set(graph.keys_of(*first.pairs.ends)) & set(graph.keys_of(*second.pairs.ends))

    from_the_past = trial_of(graph, "two-hop", test_share=0.4)
    assert from_the_past.labels is None
    assert from_the_past.keys.tolist() == trial.keys.tolist()


def test_keeping_the_graph_connected():
    graph = numbered(60, [(i, (i + step) % 60) for i in range(60) for step in (1, 7)])
    assert nx.is_connected(
        as_networkx(trial_of(graph, "ranking", keep_connected=True, test_share=0.5).observed)
    )
    assert not nx.is_connected(as_networkx(trial_of(graph, "ranking", test_share=0.55).observed))
    with pytest.raises(lc.LinkcastError, match="only 61 can go without cutting the graph apart"):
        trial_of(graph, "ranking", keep_connected=True, test_share=0.55)


DATED = [
    ("a", "z", "2017-05-01"),
    *((u, v, "2019-03-01") for u, v in ("ab", "bc", "cd", "de", "ef")),
    ("b", "a", "2020-01-01"),  # a repeat
    ("a", "n", "2020-02-01"),  # a newcomer
    ("a", "c", "2020-12-31"),
    ("a", "d", "2021-01-01"),
]


def test_dates_bound_the_split_and_what_cannot_be_found_is_counted():
    graph = lc.read(pl.DataFrame(DATED, ["source", "target", "date"], orient="row"))
    trial = trial_of(graph, "ranking", since="2018", split_at="2020", until="2020")
    names = graph.nodes.names
    assert {names[u] + names[v] for u, v in pairs_of(trial.test, True)} == {"ac", "ca"}
    assert [trial.statistics[key] for key in ("nodes", "links", "hidden", "repeats", "newcomers")] == [
        6,
        5,
        1,
        1,
        1,
    ]
    assert "1 repeat of links already known, and 1 link of newcomers" in trial.notes[1]
    assert trial_of(graph, "ranking", at_random=True, test_share=0.4).period is None
    with pytest.raises(lc.LinkcastError, match="runs from 2017-05-01 to 2021-01-01"):
        trial_of(graph, "ranking", split_at="2030")


def test_own_links_leave_the_graph_and_own_non_links_are_checked():
    graph = graph_of("ab bc cd de ef fa ad")
    test = [("d", "a"), ("a", "c"), ("c", "a"), ("a", "Nobody")]
    negatives = [("b", "e"), ("c", "f"), ("e", "b"), ("a", "b"), ("c", "a"), ("b", "Nobody")]
    result = lc.compare(graph, [], test=test, negatives=negatives)
    (trial,) = result.trials
    assert (trial.protocol, trial.observed.link_count, len(trial.test.pairs)) == ("sampled", 6, 4)
    assert trial.statistics["newcomers"] == 1
    for told in (
        "The graph held 1 of them",
        "Skipped 1 test row",
        "2 that are links, 1 that name",
        "1 repeats",
    ):
        assert told in " ".join(result.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "twohop"}, "Did you mean 'two-hop'"),
        ({"protocol": "two-hop"}, "needs at least 5 nodes that close 3 triangles"),
        ({"labels": "same-period"}, "needs protocol='two-hop'"),
        ({"split_at": 2020}, "needs dates"),
        ({"split_at": 2020, "keep_connected": True}, "in two ways"),
        ({"protocol": "hard", "negatives": [("a", "b")]}, "needs protocol='sampled'"),
        ({"test_share": 10}, "at most 0.6"),
        ({"test": [("x", "y")]}, "too few links to test on"),
        ({"metric": "recal@10"}, "Did you mean 'recall@10'"),
        ({"repeats": 0}, "repeats must be a whole number, at least 1"),
        ({"top": 0}, "top= must be at least 1"),
        ({"sample": 0}, "at least 1"),
    ],
)
def test_impossible_requests_name_the_way_out(options, message):
    with pytest.raises(lc.LinkcastError, match=message):
        lc.compare(community(people=30), [], **options)


@every_case
@pytest.mark.parametrize("dated", [False, True])
def test_a_saved_split_gives_the_same_table(name, kind, dated, tmp_path):
    graph = community(kind, dated=dated, people=150)
    labels = "same-period" if name == "two-hop" else "past"
    first = lc.compare(
        graph, "l3", protocol=name, labels=labels, test_share=0.5, sample=None if name == "sampled" else 12
    )
    first.save_split(tmp_path / "split.npz")
    again = lc.compare(graph, "l3", split=tmp_path / "split.npz")
    assert again.table.drop("seconds").equals(first.table.drop("seconds"))
    assert again.notes == first.notes
    assert (again.trials[0].labels is None) == (name != "two-hop")


def test_a_split_is_refused_for_another_graph_or_when_damaged(tmp_path):
    graph, path = community(), tmp_path / "split.npz"
    first = lc.compare(graph, [], repeats=2)
    assert len(lc.compare(graph, [], split=first).trials) == 2
    first.save_split(path)
    with pytest.raises(lc.LinkcastError, match="saved from another graph"):
        lc.compare(community("directed"), [], split=path)
    with pytest.raises(lc.LinkcastError, match="A saved split fixes"):
        lc.compare(graph, [], split=path, protocol="hard")
    arrays = first.split_arrays()
    for damage in (
        {"test_0": arrays["test_0"] + 10**6},
        {"observed_0": np.column_stack(graph.links)},
        {"about": [1]},
    ):
        np.savez(path, **arrays | damage)
        with pytest.raises(lc.LinkcastError, match="or is damaged"):
            lc.compare(graph, [], split=path)
