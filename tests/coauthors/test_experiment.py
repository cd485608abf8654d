"""Graph reduction, tuning, and the paper's experiment."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl
import pytest
from toys import community, graph_of

import linkcast as lc
from linkcast.evaluation.tuning import Tuned, choices, untuned
from linkcast.models import Model, model_classes, resolve
from linkcast.ranking.blocks import score_loose


def links(graph):
    return {frozenset(pair) for pair in zip(*(graph.nodes.ids(end) for end in graph.links), strict=True)}


def test_min_degree_is_one_pass():
    graph = lc.read(graph_of("ab bc ca cd de"), min_degree=2)
    assert links(graph) == set(map(frozenset, ["ab", "bc", "ca", "cd"]))
    assert graph.nodes.names.to_list() == list("abcd")
    with pytest.raises(lc.LinkcastError, match="Lower min_degree="):
        lc.read(graph, min_degree=9)
    with pytest.raises(lc.LinkcastError, match="needs dates"):
        lc.read(graph, cohort=True)


def test_the_cohort_keeps_its_later_links_and_all_its_papers():
    teams = ["ab", "c", "bcd", "ad", "de"]
    papers = pl.DataFrame({"authors": list(map(list, teams)), "year": [2000, 2000, 2001, 2002, 2002]})
    graph = lc.read(papers, cohort=True)
    assert links(graph) == {frozenset("ab"), frozenset("bc")}
    assert graph.papers.counts(graph.size).tolist() == [2, 2, 2]
    assert graph.papers.per_row(graph.papers.team).tolist() == [2, 3]
    rows = pl.DataFrame(
        {"source": list("abc"), "target": list("bcd"), "date": ["2000-06-01", "2000-12-31", "2001-01-01"]}
    )
    assert lc.read(rows, cohort=True).size == 3


def test_compare_reduces_by_the_past_alone(papers, graph, cli, tmp_path):
    past = lc.read(papers.filter(pl.col("year").is_between(2001, 2006)), min_degree=3, cohort=True)
    result = lc.compare(graph, "jaccard", since=2001, split_at=2007, min_degree=3, cohort=True)
    again = lc.compare(graph, "jaccard", split=result)
    for observed in result.trials[0].observed, again.trials[0].observed:
        assert links(observed) == links(past)
        assert observed.papers.counts(graph.size).sum() == past.papers.counts(past.size).sum()
    papers.write_ndjson(tmp_path / "p.jsonl")
    flags = "--model", "jaccard", "--since", 2001, "--split-at", 2007, "--min-degree", 3, "--cohort"
    assert pl.read_csv(cli("compare", "p.jsonl", *flags).out.encode())["auc"].equals(result.table["auc"])


@pytest.mark.parametrize("protocol", ["sampled", "hard", "ranking"])
def test_a_random_split_tests_only_the_nodes_that_are_kept(protocol):
    result = lc.compare(community(), "jaccard", protocol=protocol, min_degree=6)
    trial = lc.compare(community(), "jaccard", split=result).trials[0]
    assert 0 < trial.observed.present.sum() < community().size - 10
    assert trial.observed.present[np.concatenate(trial.test.pairs.ends)].all()


@dataclass(frozen=True)
class Signed(Model):
    """Bad by default. It records the graphs that it is shown."""

    choices: ClassVar = {"sign": (-1, 0, 1)}
    seen: ClassVar[list] = []
    sign: int = -1

    def scorer(self, graph, state):
        self.seen.append(graph)
        scorer = lc.models.AdamicAdar().fit(graph)
        return resolve(lambda _, u, v: self.sign * score_loose(scorer, u, v)).fit(graph)


@pytest.mark.parametrize(
    "options", [{}, {"protocol": "two-hop", "metric": "auc"}, {"protocol": "sampled", "at_random": True}]
)
def test_tuning_finds_the_better_setting_and_sees_no_test_link(graph, options):
    Signed.seen.clear()
    result = lc.compare(graph, Signed(), tune=True, **options, test_share=0.45)
    assert result.results["custom"].note == "tuned to custom:sign=1"
    trial = result.trials[0]
    assert len(Signed.seen) == 4
    for seen in Signed.seen:
        assert not seen.has_link(*trial.test.pairs.ends).any()
    assert [seen.link_count < trial.observed.link_count for seen in Signed.seen] == [True, True, True, False]


def test_the_back_test_of_a_tuned_fit_tunes_again_without_its_own_links(graph):
    predictor = lc.fit(graph, Tuned(Signed(), 3))
    assert untuned(predictor.model, predictor.scorer.state)[0] == Signed(1)
    assert predictor.score([("A0", "Nobody")]).tolist() == [0]
    Signed.seen.clear()
    assert predictor.backtest.hits > predictor.backtest.chance_hits
    assert len(Signed.seen) == 4  # three trials and the fit
    assert max(seen.rows.time.max() for seen in Signed.seen) < graph.rows.time.max()


def test_tuning_leaves_given_settings_alone_and_is_saved(papers, cli, tmp_path):
    papers.write_ndjson(tmp_path / "p.jsonl")
    run = cli("fit", "p.jsonl", "--model", "katz:beta=0.02", "--tune", "--trials", 4, "--out", "m.linkcast")
    assert "Of 4 settings, katz:" in run.err
    assert lc.load("m.linkcast").model.beta == 0.02
    assert "leave --tune out" in cli("predict", "m.linkcast", "--tune").err
    assert "--trials needs --tune" in cli("predict", "p.jsonl", "--trials", 3).err
    with pytest.raises(lc.LinkcastError, match="tune=True cannot hold out"):
        lc.fit(graph_of("ab bc"), Tuned("katz"))


@pytest.mark.parametrize("kind", list(model_classes()), ids=lambda kind: kind.name)
def test_every_offered_setting_is_valid_and_can_be_spelt(kind, graph):
    assert choices(kind(), graph) or kind.name in (
        "shortest_path",
        "preferential_attachment",
        "total_neighbors",
        "reciprocity",
        "fallback",
    )
    for spec, variant in Tuned(kind(), 50)._variants(graph, 0).items():
        assert resolve(spec) == variant


@pytest.mark.parametrize("model", ["srw:epochs=3", "slpps:epochs=2", "logistic:features=link_features"])
def test_other_papers_in_the_future_leave_the_model_the_same(papers, model):
    later = pl.col("year") >= 2008
    other = papers.with_columns(
        pl.when(later).then(pl.col("authors").list.head(1)).otherwise("authors"),
        pl.when(later).then(pl.lit("word0x1 unseen")).otherwise("title").alias("title"),
    )
    pairs = [(f"A{u}", f"A{u + 5}") for u in range(40)]
    first, second = (
        lc.fit(lc.Split.at_time(lc.read(it), 2008).observed, model).score(pairs)
        for it in (papers, pl.concat([papers, other.filter(later)]))
    )
    assert first.tolist() == second.tolist()


def test_the_papers_experiment_is_one_command(papers, cli, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from linkcast.api import model_sets

    short = {
        name: replace(resolve(spec), epochs=2) if spec.startswith(("srw", "slpps")) else spec
        for name, spec in model_sets.PAPER.items()
    }
    monkeypatch.setitem(
        model_sets.MODEL_SETS, "paper", {name: it for name, it in short.items() if name != "auto"}
    )
    papers.write_ndjson(tmp_path / "p.jsonl")
    flags = "--protocol", "two-hop", "--split-at", 2006, "--labels", "same-period", "--out", "t.csv"
    run = cli("compare", "p.jsonl", "--model", "paper", *flags)
    table = pl.read_csv("t.csv").drop_nulls("seconds_to_best")
    assert "failed" not in run.err
    assert "closed at least 3 triangles" in run.err
    assert set(table["model"]) == {name for name in short if name.startswith(("srw", "slpps"))}
    assert (table["seconds_to_best"] <= table["seconds"]).all()
