"""The pages, as text and in a browser."""

import json
import re
from functools import cache

import numpy as np
import polars as pl
import pytest
from toys import community, graph_of

import linkcast as lc
from linkcast.report import predict_page

ODD = [
    "</script><script>alert(1)</script>",
    "$x^",
    '<img src=x onerror="alert(1)">',
    "<!--",
    "{{ 1 }} & co",
    "Zoë 李",
]


@cache
def predictor(directed=False):
    rows = lc.synthetic.collaborations(150).select("source", "target")
    busiest = rows["source"].value_counts().sort("count", "source", descending=True)["source"]
    renamed = pl.all().replace(busiest[: len(ODD) + 1], [*ODD, "W" * 400])
    return lc.fit(lc.read(rows.select(renamed), directed=directed), "adamic_adar")


def comparison():
    models = {ODD[0]: "l3", ODD[1]: "jaccard", ODD[2]: "xgboost:trees=5,features=l3", "_" + "W" * 90: "katz"}
    return lc.compare(community(), {**models, ODD[3]: lambda graph, source, target: float(ODD[0])})


def data_of(html):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', html)[1])


@pytest.mark.parametrize(("width", "directed"), [(1200, False), (380, True)])
def test_search_finds_each_name_as_text_and_draws_its_paths(opened, width, directed):
    fitted = predictor(directed)
    page = opened(fitted.to_html(title=ODD[0]), width)
    assert page.inner_text("h1") == fitted.backtest.headline
    assert page.title().endswith(ODD[0])
    for name in ODD:
        page.fill("#search", name)
        expected = fitted.predict(sources=[name])
        assert page.locator("#results h3").all_text_contents() == [name]
        assert page.locator(".suggestion bdi").all_text_contents() == [
            it if len(it) < 99 else "W" * 75 + "…" + "W" * 74 for it in expected["target"]
        ]
    page.locator(".suggestion").nth(2).click()
    assert page.locator("#drawing .ends bdi").all_text_contents() == [name, expected["target"][2]]
    assert page.locator("#drawing title").first.text_content() in expected["reason"][2]
    assert (page.locator("#drawing line[marker-end^=url]").count() > 0) == directed

    page.fill("#search", "ZOE 李")
    assert page.locator("#results h3").all_text_contents() == ["Zoë 李"]
    page.fill("#search", "no such name")
    assert "No suggestion" in page.inner_text("#status")
    assert not page.is_visible("#drawing")
    page.fill("#search", "WWWW")
    assert page.locator("script").count() == 2


def test_the_comparison_opens_with_the_verdict_and_shows_every_figure(opened):
    result = comparison()
    html = result.to_html()
    page, _ = opened(html), opened(html, 380)
    assert page.text_content("h1") == result.headline
    assert page.locator("table").first.locator("tbody th").all_text_contents() == list(result.marks)
    assert page.text_content(".warning").startswith(
        f"<!-- failed: ValueError: could not convert string to float: '{ODD[0]}'"
    )
    assert page.locator("img").count() == 10
    assert page.locator("script").count() == 0


def test_a_graph_too_small_to_test_or_to_suggest_for(opened):
    page = opened(lc.fit(graph_of("ab bc cd"), "l3").to_html())
    assert "no telling how often" in page.inner_text("h1")
    assert "too few links" in page.inner_text(".lead")
    assert page.locator(".suggestion").count() == 1
    assert "nothing to suggest" in opened(lc.fit(graph_of("ab"), "l3").to_html()).inner_text("#status")


def test_the_page_holds_what_predict_gives():
    fitted = lc.fit(community(), "l3")
    for options in {"top": 3}, {"overall": 20}, {"sources": fitted.graph.nodes.names[5:8]}:
        html = fitted.to_html(**options)
        names, rows = data_of(html)["names"], data_of(html)["rows"]
        expected = fitted.predict(**options).select("source", "target", "reason").rows()
        assert sorted((names[row[0]], names[row[1]], row[4]) for row in rows) == sorted(expected)
        assert "left-out" not in html


def test_a_large_result_is_cut_to_size_and_says_so(monkeypatch):
    links = np.random.default_rng(0).integers(2500, size=(9000, 2))
    rows = pl.DataFrame(links, ["source", "target"]).select(pl.all().cast(pl.String) + " 李<>" * 30)
    monkeypatch.setattr(predict_page, "_MOST_SUGGESTIONS", 6000)
    html = lc.fit(rows, "adamic_adar").to_html()
    assert 3_000_000 < len(html.encode()) < 5_000_000
    kept = len({row[0] for row in data_of(html)["rows"]})
    assert f"holds only the lists of the {kept:,} best-connected of" in html
