"""Each kind of input must help `auto`. The graphs are made so that one kind alone holds the answer."""

import numpy as np
import polars as pl
import pytest
from toys import community, graph_of

import linkcast as lc
from linkcast.graph import Pairs
from linkcast.models.auto.network import Line, Network

QUICK = "auto:effort=0.15"


def table(source, target, **columns):
    return pl.DataFrame({"source": source, "target": target, **columns})


def recall(predictor, hidden):
    top = predictor.predict(10, sources=hidden["source"], details=False)
    return len(hidden.join(top, ["source", "target"], how="semi")) / len(hidden)


def test_it_beats_the_best_heuristic_in_its_back_test():
    backtest = lc.fit(lc.synthetic.collaborations(1200), QUICK).backtest
    assert backtest.hits > backtest.rival_hits > 3 * backtest.chance_hits


def test_direction_helps():
    rng = np.random.default_rng(0)
    source, target = rng.integers(500, size=(2, 1500))
    rows = table(np.append(source, target[150:]), np.append(target, source[150:]))
    predictor = lc.fit(lc.read(rows, directed=True), QUICK)
    assert recall(predictor, table(target[:150], source[:150])) > 0.9
    assert predictor.explain(target[0], source[0]).reason == f"{source[0]} already links to {target[0]}"


def test_dates_help():
    rng = np.random.default_rng(0)
    time = np.arange(6000)
    # Only a moving window of thirty nodes is ever active.
    rows = table(*(time // 20 + rng.integers(30, size=(2, len(time)))), time=time)
    past, future = rows[:5900], rows[5900:].filter(pl.col("source") != pl.col("target"))
    graph = lc.read(past)
    known = graph.nodes.find(future["source"], "source"), graph.nodes.find(future["target"], "target")
    future = future.filter((np.minimum(*known) >= 0) & ~graph.has_link(*np.maximum(known, 0)))
    assert recall(lc.fit(graph, QUICK), future) > recall(lc.fit(past.drop("time"), QUICK), future) + 0.1


def test_weights_help():
    rng = np.random.default_rng(0)
    club = rng.integers(40, size=1500) * 12
    real = table(*(club + rng.integers(12, size=(2, 1500))), weight=np.full(1500, 5))
    real = real.filter(pl.col("source") < pl.col("target")).unique(maintain_order=True)
    rows = pl.concat([real[100:], table(*rng.integers(480, size=(2, 5000)), weight=np.ones(5000, int))])
    assert (
        recall(lc.fit(rows, QUICK), real[:100]) > recall(lc.fit(rows.drop("weight"), QUICK), real[:100]) + 0.1
    )


@pytest.mark.parametrize("dated", [False, True])
def test_a_node_without_links_is_served_by_its_attributes_or_else_by_popularity(dated):
    rng = np.random.default_rng(0)
    rows = table(*(rng.integers(20, size=1200) * 25 + rng.integers(1, 25, size=(2, 1200))))
    rows = rows.with_row_index("time") if dated else rows
    nodes = pl.DataFrame({"id": range(501), "town": [*(f"Town {n // 25}" for n in range(500)), None]})
    top = lc.fit(lc.read(rows, nodes=nodes), QUICK).predict(5, sources=[75, 500])
    assert (top.filter(source=75)["target"] // 25 == 3).all()
    assert set(top.filter(source=75)["reason"]) == {"similar attributes: same town (Town 3)"}
    assert (
        top.filter(source=500)["reason"]
        .str.contains("^popular: |^recently active: " if dated else "^popular: ")
        .all()
    )


def test_asking_for_one_node_gives_its_rows_of_the_whole_list():
    predictor = lc.fit(community(), QUICK)
    whole = predictor.predict(details=False)
    name = whole["source"][-1]
    assert predictor.predict(sources=[name], details=False).equals(whole.filter(source=name))


def test_contributions_add_up_to_the_score():
    scorer = lc.fit(community(), QUICK).scorer
    pairs, _ = Pairs.group(np.arange(20), np.arange(20) + 30)
    rest = scorer.score(pairs) - sum(scorer.contributions(pairs).values())
    assert np.ptp(rest) < 0.02 * np.ptp(scorer.score(pairs))


def test_a_tiny_graph_gets_a_heuristic_and_says_so():
    with pytest.warns(lc.LinkcastWarning, match="too small to learn from"):
        predictor = lc.fit(graph_of("ab ac bc bd cd de"))
    assert predictor.model.name == "fallback"
    assert predictor.predict(sources="a").select("target", "reason").rows() == [
        ("d", "2 shared: b, c"),
        ("e", "3 steps away, via b then d"),
    ]


def test_a_model_refuses_a_graph_that_lacks_what_it_learned_from():
    model = lc.models.Auto(effort=0.15)
    with pytest.raises(lc.LinkcastError, match="the directions of links"):
        model.scorer(community(), model.learn(community("directed"), 0))


def test_the_gradient_equals_finite_differences():
    rng = np.random.default_rng(0)
    weights, network = Network.start(5, rng)
    inputs, slopes = rng.normal(size=(9, 5)).astype(np.float32), rng.normal(size=9).astype(np.float32)
    gradient = np.concatenate(
        [part.ravel() for part in network.backward(network.forward(inputs)[1], slopes)[0]]
    )
    direction = rng.normal(0, 1e-3, len(weights)).astype(np.float32)
    weights += direction
    above = network.forward(inputs)[0]
    weights -= 2 * direction
    assert (above - network.forward(inputs)[0]) @ slopes / 2 == pytest.approx(gradient @ direction, rel=0.01)


def test_a_mean_of_networks_scores_their_mean():
    rng = np.random.default_rng(0)
    members = [Network.start(5, rng)[1] for _ in range(2)]
    line = Line(rng.normal(size=5).astype(np.float32), np.ones(1, np.float32))
    inputs = rng.normal(size=(9, 5)).astype(np.float32)
    first, second, straight = (it.forward(inputs)[0] for it in (*members, line))
    mean = Network.mean(members, line, 0.2).forward(inputs)[0]
    np.testing.assert_allclose(mean, 0.4 * first + 0.4 * second + 0.2 * straight, atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_evidence_gives_finite_scores_and_a_reason_for_each(seed):
    rng = np.random.default_rng(seed)
    size, count = rng.integers(30, 200), rng.integers(200, 700)
    ends = (size * rng.random((2, count)) ** rng.uniform(1, 4)).astype(int)
    extra = {"time": rng.integers(rng.choice([1, 2, 50]), size=count), "weight": rng.normal(0, 1e9, count)}
    rows = table(
        ends[0], ends[1] + size * (seed % 3 == 2), **{k: v for k, v in extra.items() if rng.random() < 0.6}
    )
    nodes = pl.DataFrame({"id": range(size + 2)}).with_columns(
        same=pl.lit("x"),
        empty=pl.lit(None, pl.Float64),
        flag=pl.col("id") % 2 == 0,
        huge=pl.col("id") * 1e30,
    )
    graph = lc.read(rows, directed=seed % 3 == 1, bipartite=seed % 3 == 2, nodes=nodes if seed % 2 else None)
    predictor = lc.fit(graph, "auto:effort=0.05")
    top = predictor.predict(3)
    assert top["score"].is_finite().all()
    assert top["reason"].null_count() == 0
    assert top["probability"].drop_nulls().is_between(0, 1).all()
    assert np.isfinite(predictor.score([(-1, -2)])).all()
