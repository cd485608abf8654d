"""The ranking protocol judges the lists that `predict` gives."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from toys import KINDS, community, numbered

import linkcast as lc
from linkcast.evaluation.lists import listing
from linkcast.graph import Pairs, Scored


def known_and_hidden(kind):
    """A graph, and links between its nodes that it lacks, as names."""
    rows = lc.synthetic.collaborations(200, seed=1).select("source", "target")
    graph = lc.read(rows[:1500], directed=kind == "directed", bipartite=kind == "bipartite")
    later = rows[1500:]
    source, target = graph.nodes.find(later["source"], "source"), graph.nodes.find(later["target"], "target")
    hidden = later.filter((source >= 0) & (target >= 0) & ~graph.has_link(source.clip(0), target.clip(0)))
    both_ways = [hidden, hidden.select(source="target", target="source")]
    return graph, hidden, pl.concat(both_ways[: 1 + graph.mutual]).unique()


def recall_of(suggestions, due):
    """`suggestions` say in `worth` how much of a hit each would be."""
    found = due.join(suggestions, ["source", "target"], "left").fill_null(0)
    return found.group_by("source").agg(pl.mean("worth"))["worth"].mean()


def untied(graph, source, target):
    return np.sin(source * 12.9898 + target * 78.233) / 100 + graph.degree[target]


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        *product(["katz", "shortest_path", "preferential_attachment", untied], KINDS),
        ("auto:effort=0.1", "undirected"),
        ("logistic:features=l3+degrees", "bipartite"),
    ],
)
def test_recall_equals_the_one_counted_from_predict(model, kind):
    graph, hidden, due = known_and_hidden(kind)
    result, fitted = lc.compare(graph, {"it": model}, test=hidden), lc.fit(graph, model)
    counted = recall_of(fitted.predict(10, details=False).with_columns(worth=1.0), due)
    assert counted > 0.05
    assert result.interval("it", "predict_recall@10").value == pytest.approx(counted, abs=1e-12)

    # Only a source whose tenth and eleventh targets tie can make the expected value differ.
    at_the_cut = fitted.predict(11, sources=due["source"], details=False).filter(pl.col("rank") >= 10)
    tied = at_the_cut.select("source", "score").is_duplicated().sum() // 2
    assert tied == 0 or model not in (untied, "auto:effort=0.1")
    leeway = 1e-12 + tied / due["source"].n_unique()
    assert result.interval("it", "recall@10").value == pytest.approx(counted, abs=leeway)


@pytest.mark.parametrize("model", ["common_neighbors", "shortest_path", "preferential_attachment"])
def test_a_tie_at_the_cut_is_shared_as_in_predicts_whole_list(model):
    graph, hidden, due = known_and_hidden("undirected")
    everything = lc.fit(graph, model).predict(graph.size, details=False)
    first, width = pl.min("rank").over("source", "score"), pl.len().over("source", "score")
    shared = everything.with_columns(worth=((11 - first) / width).clip(0, 1))
    result = lc.compare(graph, model, test=hidden)
    assert result.interval(model).value == pytest.approx(recall_of(shared, due), abs=1e-12)
    assert result.interval(model).value != result.interval(model, "predict_recall@10").value


def test_names_cannot_flatter_a_model_that_ties_everything():
    # Every hidden link leads to one of the first names, which `predict` lists first among equals.
    graph = numbered(300, [(i, i + 1) for i in range(299)])
    hidden = [(source, target) for source in range(100, 130) for target in (0, 1)]
    result = lc.compare(graph, {"flat": lambda graph, source, target: 0 * source}, test=hidden)
    assert result.interval("flat", "predict_recall@10").value > 0.9
    for metric in "recall@10", "ndcg@10", "hits@10", "auc":
        assert result.interval("flat", metric).value == pytest.approx(result.interval("chance", metric).value)
    assert result.winner is None


def test_what_only_a_deeper_search_offers_comes_after_the_list():
    class Shortlisted(lc.models.Scorer):
        def score(self, pairs):
            return pairs.targets.astype(float)

        def top(self, sources, k):
            targets = np.array([9, 3, 2] if k > 2 else [3, 2], np.int32)
            return Scored(Pairs(sources, np.array([0, len(targets)]), targets), targets.astype(float))

    links, _ = Pairs.group(np.array([0, 0, 0]), np.array([2, 8, 9]))
    found = listing(Shortlisted(numbered(10, [(0, 1)])), Scored(links, np.array([2.0, 8, 9])), top=2)
    assert found.shipped.tolist() == [True, False, False]
    two, eight, nine, three = found.places
    assert three > two > nine > eight == -np.inf


def test_a_large_graph_is_sampled_and_says_so():
    result = lc.compare(community(people=300), "l3", sample=25)
    assert result.statistics["sources"] == 25
    assert "Tested a random 25 of the" in result.notes[-1]
