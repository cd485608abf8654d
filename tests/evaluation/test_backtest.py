"""The back-test's figures are true, or are withheld with the reason."""

from datetime import date, timedelta

import networkx as nx
import numpy as np
import polars as pl
import pytest
from toys import community, numbered

import linkcast as lc
from linkcast.evaluation.backtest_result import Backtest
from linkcast.evaluation.baselines import baselines
from linkcast.evaluation.missingness import plausible_missing
from linkcast.graph import Split

RANDOM = np.random.default_rng(0).integers(400, size=(2500, 2))
MIRRORED = numbered(400, [*RANDOM, *RANDOM[:, ::-1]], directed=True)
DATED = lc.synthetic.collaborations(300, seed=3)


def test_a_link_is_hidden_with_its_mirror():
    split = Split.at_random(MIRRORED, 0.1, np.random.default_rng(0))
    source, target = split.hidden.ends
    assert len(source) == pytest.approx(MIRRORED.link_count / 10, rel=0.05)
    assert not split.observed.has_link(target, source).any()
    assert lc.fit(MIRRORED, "reciprocity").backtest.hits == 0


@pytest.mark.parametrize("protocol", ["ranking", "sampled"])
def test_no_model_finds_links_by_their_mirrors(protocol):
    result = lc.compare(MIRRORED, ["reciprocity", "auto:effort=0.1"], protocol=protocol)
    assert "no model is clearly better than chance" in result.headline


def test_a_link_back_is_evidence_where_many_links_are_one_way():
    graph = numbered(400, [*RANDOM, *RANDOM[::2, ::-1]], directed=True)
    assert lc.fit(graph, "reciprocity").backtest.recall > 0.5


def test_figures_are_withheld_for_a_graph_of_whole_groups():
    rng = np.random.default_rng(0)
    teams = [rng.choice(900, 5, replace=False) for _ in range(300)]
    predictor = lc.fit(numbered(900, [(a, b) for team in teams for a in team for b in team]), "adamic_adar")
    with pytest.warns(lc.LinkcastWarning, match="a group at a time"):
        top = predictor.predict(overall=20)
    assert predictor.backtest is None
    assert top["probability"].null_count() == len(top) == 20


def test_a_hit_rate_above_the_cap_lowers_the_missing_share():
    # With 10% missing and 10% of the rest hidden, at most 9 in 19 suggestions can count as right.
    assert plausible_missing(np.tile([True, False], 100), 0.1) == 0.1
    # 9 in 10 are possible only if no more than 1.1% are missing.
    assert plausible_missing(np.tile([True] * 9 + [False], 300), 0.1) == pytest.approx(0.011, abs=0.003)


@pytest.mark.parametrize("missing", [0.1, 0.3, 0.5])
def test_the_promise_holds_for_any_missing_share(missing):
    links = np.array(nx.planted_partition_graph(40, 25, 0.6, 0.002, seed=0).edges)
    lost = np.random.default_rng(0).random(len(links)) < missing
    top = lc.fit(numbered(1000, links[~lost]), "adamic_adar", missing=missing).predict(3)
    came = numbered(1000, links[lost]).has_link(top["source"].to_numpy(), top["target"].to_numpy())
    assert top["probability"].mean() == pytest.approx(came.mean(), rel=0.25)


def test_the_headline_allows_for_links_that_were_missing_all_along():
    links = np.array(nx.planted_partition_graph(60, 14, 0.97, 0.003, seed=0).edges)
    lost = np.random.default_rng(0).random(len(links)) < 0.1
    predictor = lc.fit(numbered(840, links[~lost]), "jaccard")
    top, backtest = predictor.predict(overall=100), predictor.backtest
    came = numbered(840, links[lost]).has_link(top["source"].to_numpy(), top["target"].to_numpy()).sum()
    assert backtest.surest_hits < 0.7 * came
    assert backtest.expected_surest_hits == pytest.approx(came, rel=0.2)
    assert f"expect about {backtest.expected_surest_hits:.0f} to be missing links" in backtest.headline


def test_a_lead_within_the_noise_is_called_close():
    assert "too close to call" in str(lc.fit(community(people=300), "adamic_adar").backtest)
    assert not lc.fit(community(people=300), "popularity").backtest.rival_is_close


def test_figures_are_withheld_after_a_bulk_import():
    rng, names = np.random.default_rng(0), DATED["source"].unique().sort().to_numpy()
    imported = pl.DataFrame(
        {"source": rng.choice(names, 900), "target": rng.choice(names, 900), "date": DATED["date"].max()}
    )
    predictor = lc.fit(pl.concat([DATED, imported], how="diagonal_relaxed"), "adamic_adar")
    with pytest.warns(lc.LinkcastWarning, match="as after a bulk import"):
        assert predictor.backtest is None


def test_a_mistyped_year_does_not_stretch_the_horizon():
    stray = DATED.head(1).with_columns(date=pl.col("date").max().dt.offset_by("20y"))
    with pytest.warns(lc.LinkcastWarning, match="mistyped year"):
        mistyped = lc.fit(pl.concat([DATED, stray]), "adamic_adar").backtest
    assert mistyped.chance_of == lc.fit(DATED, "adamic_adar").backtest.chance_of


def test_a_horizon_finer_than_the_dates_is_refused():
    yearly = DATED.with_columns(pl.col("date").dt.truncate("1y"))
    with pytest.raises(lc.LinkcastError, match="cannot tell what comes within 30 days"):
        lc.fit(yearly, "l3", horizon="30 days")
    assert lc.fit(yearly, "l3", horizon="1 year").backtest.hidden.endswith(str(yearly["date"].max())[:10])


@pytest.mark.parametrize(("horizon", "words"), [("52 weeks", "52 weeks"), (timedelta(400), "400 days")])
def test_a_horizon_is_echoed_as_it_was_given(horizon, words):
    assert lc.fit(DATED, "l3", horizon=horizon).backtest.headline.endswith(f"came true within {words}.")


def test_min_degree_is_judged_by_the_past_alone():
    # Thirty leaves reach two links only by their latest one, so a back-test must not know of them.
    core = [(a, b, 1) for a in range(12) for b in range(a) if (a + b) % 3]
    closing = [(a, b, 2) for a in range(12) for b in range(a) if not (a + b) % 3]
    leaves = [(12 + n, (n + year) % 12, year) for n in range(30) for year in (1, 2)]
    rows = [(a, b, date(2020 + year, 1, 1)) for a, b, year in [*core, *closing, *leaves]]
    graph = lc.read(pl.DataFrame(rows, ["source", "target", "date"], orient="row"), min_degree=2)
    backtest = lc.fit(graph, "adamic_adar").backtest
    assert (graph.size, backtest.sources) == (42, 12)
    assert backtest.hidden.startswith(f"{len(closing)} new links")


def test_baselines_follow_the_kind_of_graph():
    def names(graph):
        return {it.spec.partition("=")[0] for it in baselines(graph)}

    plain = names(community())
    assert names(community(dated=True)) - plain == {
        f"{name}:half_life" for name in ("popularity", "resource_allocation", "l3")
    }
    assert names(community("directed")) - plain == {
        "alternating_l3",
        "alternating_l3:power",
        "undirected_l3",
        "reciprocity",
    }


def test_recent_popularity_is_the_rival_where_fashions_change():
    rng, day = np.random.default_rng(0), np.sort(np.random.default_rng(1).integers(400, size=6000))
    rows = {
        "user": [f"u{it}" for it in rng.integers(500, size=6000)],
        "item": [f"i{it}" for it in day // 70 * 12 + rng.integers(12, size=6000)],
        "date": [date(2020, 1, 1) + timedelta(int(it)) for it in day],
    }
    graph = lc.read(pl.DataFrame(rows), bipartite=True)
    assert "half_life" in lc.fit(graph, "popularity", horizon="20 days").backtest.rival


def test_the_figures_in_words():
    backtest = Backtest(
        "900 new links", "", 5000, 0.0294, 0.025, 0.04, 0.12, "l3", 0.0267, 0.000245, (), (),
        "came true within 3 years", 50_000, 100, 8, repeats=40, newcomers=7,
    )  # fmt: skip
    headline, over_all, method, untested = backtest.sentences
    assert headline == "Of the 100 surest suggestions, 8 came true within 3 years."
    assert over_all == (
        "Of all suggestions, 1 in 340 did: 120 times chance, and 1.10 times the best simple rule (l3)."
    )
    assert "1 in 400 to 1 in 250" in method
    assert "40 repeats" in untested
    assert "7 links" in untested


def test_the_terminal_python_and_the_report_use_the_same_words(cli, tmp_path):
    DATED.write_csv(tmp_path / "rows.csv")
    run = cli("predict", "rows.csv", "--model", "l3", "--report", "page.html")
    for sentence in lc.fit("rows.csv", "l3").backtest.sentences[:2]:
        assert sentence in " ".join(run.err.split())
        assert sentence in (tmp_path / "page.html").read_text(encoding="utf-8")
