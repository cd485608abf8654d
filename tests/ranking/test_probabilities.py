"""A link has one probability, which keeps rising with its score."""

import numpy as np
import polars as pl
import pytest
from toys import community, graph_of

import linkcast as lc
from linkcast.ranking.calibration import Calibration, _borne_out


@pytest.mark.parametrize("model", ["rooted_pagerank", "popularity", "auto:effort=0.1"])
def test_an_undirected_link_has_one_probability_in_every_command(model):
    predictor = lc.fit(community(people=300), model)
    top = predictor.predict(20)
    both = top.join(top, left_on=["source", "target"], right_on=["target", "source"])
    assert (both["score"] != both["score_right"]).any()
    np.testing.assert_allclose(both["probability"], both["probability_right"], rtol=1e-6)

    for listed in top.sample(5, seed=0), predictor.predict(overall=5):
        for source, target, chance in listed.select("source", "target", "probability").rows():
            assert predictor.explain(target, source).probability == pytest.approx(
                chance, rel=5e-4
            )  # tables keep four figures
    turned = predictor.score_table(top.select(source="target", target="source"))
    np.testing.assert_allclose(turned["probability"], top["probability"], rtol=1e-6)


def test_the_calibration_rises_through_the_surest_scores():
    rng = np.random.default_rng(0)
    scores = np.sort(rng.normal(-6, 1.5, 30_000))
    chance = 1 / (1 + np.exp(-scores))
    calibration = Calibration.fit(scores, rng.random(len(scores)) < chance, np.ones(len(scores)), -20)
    surest = calibration(scores[-100:])
    assert (np.diff(surest) > 0).all()
    assert surest.mean() == pytest.approx(chance[-100:].mean(), rel=0.3)


@pytest.mark.parametrize("seed", range(10))
def test_noise_among_the_surest_scores_is_no_trend(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=10_000)
    calibration = Calibration.fit(scores, rng.random(len(scores)) < 0.1, np.ones(len(scores)), -20)
    assert calibration(np.sort(scores)[-100:]).mean() < 0.16


@pytest.mark.parametrize("slope", [0.0, 0.3, 0.6])
def test_a_steep_trend_goes_on_only_as_far_as_the_surest_pairs_bear_it_out(slope):
    odds = 0.1 * (1000 / np.arange(1, 1001)) ** slope
    right = np.random.default_rng(0).random(1000) < odds / (1 + odds)
    assert _borne_out(0.7, np.log(0.1), right) == pytest.approx(slope, abs=0.15)


def test_the_curve_falls_where_the_highest_scores_are_plainly_wrong():
    rng = np.random.default_rng(0)
    scores = np.sort(rng.normal(size=60_000))
    chance = 0.2 / (1 + np.exp(6 - 3 * scores))
    chance[-250:] = 0
    calibration = Calibration.fit(scores, rng.random(len(scores)) < chance, np.ones(len(scores)), -20)
    assert calibration(scores[-100:]).mean() < 0.05


def test_a_fallback_is_saved_as_what_it_is(tmp_path):
    with pytest.warns(lc.LinkcastWarning, match="too small to learn from"):
        lc.fit(graph_of("ab bc")).save(tmp_path / "tiny.linkcast")
    moved = lc.load(tmp_path / "tiny.linkcast", graph=community(people=300))
    assert moved.model.name == "fallback"
    assert moved.predict().select(pl.col("probability").fill_null(0).mean()).item() < 0.3
