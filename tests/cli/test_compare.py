import io
import json
from functools import partial
from pathlib import Path

import polars as pl
import pytest

import linkcast as lc


@pytest.fixture
def edges(tmp_path):
    lc.synthetic.collaborations(70).write_csv(tmp_path / "edges.csv")
    return "edges.csv"


def test_with_no_model_a_quick_set_goes_to_a_pipe_as_csv(cli, edges):
    run = cli("compare", edges)
    table = pl.read_csv(io.StringIO(run.out))
    assert run.code == 0
    assert {"auto", "logistic", "adamic_adar", "l3", "popularity", "chance"} <= set(table["model"])
    assert table["recall@10"].null_count() == 0
    for told in "Trained on 2015", "repeats of links already known", "of newcomers", "On recall@10,":
        assert told in run.err


def test_a_terminal_gets_the_main_metrics(cli, edges, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    header, first, *_ = cli("compare", edges, "--model", "l3", "--protocol", "sampled").out.splitlines()
    assert header.split() == ["model", "auc", "ap", "mrr", "hits@10", "seconds"]
    assert "±" in first


def test_every_format_and_the_split_and_the_report(cli, edges):
    asked = ("compare", edges, "--model", "katz:beta=0.01,max_length=4")
    first = cli(
        *asked, "--at-random", "--repeats", 2, "--out", "t.csv", "--save-split", "s.npz", "--report", "r.html"
    )
    assert (first.code, first.out) == (0, "")
    assert "<bdi>edges.csv</bdi>" in Path("r.html").read_text(encoding="utf-8")
    for name in "t.json", "t.md", "t.tex":
        assert cli(*asked, "--split", "s.npz", "--out", name).code == 0
    table, again = pl.read_csv("t.csv"), pl.DataFrame(json.loads(Path("t.json").read_text()))
    assert again.drop("seconds", "note").equals(table.drop("seconds", "note"))
    best = f"{table['recall@10'][0]:.3f}"
    assert best in Path("t.md").read_text(encoding="utf-8")
    assert rf"\textbf{{{best}}}" in Path("t.tex").read_text()


def test_a_failure_is_reported_and_the_rest_is_written(cli, edges):
    run = cli("compare", edges, "--bipartite", "--model", "jaccard", "--model", "l3", "--out", "t.csv")
    assert run.code == 0
    assert "jaccard failed: jaccard cannot score bipartite graphs" in run.err
    assert pl.read_csv("t.csv").drop_nulls("auc").height == 3
    alone = cli("compare", edges, "--bipartite", "--model", "jaccard")
    assert alone.code == 2
    assert "cannot score bipartite graphs" in alone.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--model", "kats"), "Did you mean 'katz'"),
        (("--out", "edges.csv"), "is an input of this run"),
        (("--test", "test.csv", "--out", "test.csv"), "is an input of this run"),
        (("--report", "page.pdf"), "must be one of .html"),
        (("--split", "test.csv"), "use --test"),
        (("--split-at", "soon"), "not a time"),
    ],
)
def test_bad_input_exits_2_before_any_training(cli, edges, flags, message):
    Path("test.csv").write_text("source,target\na,b\n")
    run = cli("compare", edges, *flags)
    assert (run.code, run.out) == (2, "")
    assert message in run.err
    assert "Trained" not in run.err


def test_predict_and_demo_write_their_pages(cli, edges, monkeypatch):
    monkeypatch.setattr(lc.synthetic, "collaborations", partial(lc.synthetic.collaborations, 60))
    assert cli("predict", edges, "--model", "l3", "--overall", 5, "--report", "p.html").code == 0
    assert cli("demo").code == 0
    for name in "p.html", "linkcast-demo.html":
        assert "Of the 100 surest suggestions" in Path(name).read_text(encoding="utf-8")
