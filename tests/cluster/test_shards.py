"""Shards on one machine: their rows, resuming, and the folders that are refused."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from toys import KINDS, community

import linkcast as lc


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr("linkcast.api.predictor._SOURCES_PER_SHARD", 16)


@pytest.mark.parametrize("kind", KINDS)
def test_shards_hold_the_rows_of_predict(tmp_path, kind):
    model = lc.fit(community(kind), "l3")
    assert_frame_equal(model.predict_shards(tmp_path, 3).collect(), model.predict(3), check_exact=True)
    assert len(list(tmp_path.glob("part-*.parquet"))) > 3


def test_no_sources_give_one_empty_shard(tmp_path):
    model = lc.fit(community(), "l3")
    assert_frame_equal(model.predict_shards(tmp_path, sources=[]).collect(), model.predict(sources=[]))


def test_a_second_run_writes_only_what_is_missing(tmp_path):
    model = lc.fit(community(), "katz")
    model.save(tmp_path / "m.linkcast")
    folder = tmp_path / "top"
    whole = model.predict_shards(folder).collect()
    (folder / "part-000002.parquet").rename(folder / ".part-000002.1234.part.parquet")
    kept = {path: path.stat().st_ino for path in folder.glob("part-*")}
    assert_frame_equal(lc.load(tmp_path / "m.linkcast").predict_shards(folder).collect(), whole)
    assert kept == {path: path.stat().st_ino for path in kept}
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize(
    ("other", "write"),
    [
        ("model", lambda at: lc.fit(community(), "katz:beta=0.01").predict_shards(at)),
        ("graph", lambda at: lc.fit(community(people=80), "katz").predict_shards(at)),
        ("request", lambda at: lc.fit(community(), "katz").predict_shards(at, 5)),
        ("request", lambda at: lc.fit(community(), "katz").score_shards([("a", "b")], at)),
        ("seed", lambda at: lc.fit(community(), "katz", missing=0.3).predict_shards(at)),
    ],
)
def test_another_run_s_folder_is_refused_and_left_alone(tmp_path, other, write):
    lc.fit(community(), "katz").predict_shards(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(lc.LinkcastError, match=f"shards of another {other}"):
        write(tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--shards", "."], "holds other files"),
        (["--shards", "links.csv"], "cannot hold the shards"),
        (["--shards", "no/such"], "there is no folder no"),
        (["--shards", "top", "--out", "top.csv"], "Keep one"),
        (["--shards", "top", "--overall", 5], "has no shards"),
        (["--cluster", "unused"], "needs --shards"),
    ],
)
def test_bad_flags_are_refused(cli, tmp_path, flags, message):
    (tmp_path / "links.csv").write_text("source,target\na,b\nb,c\n")
    run = cli("predict", "links.csv", *flags)
    assert run.code == 2
    assert message in run.err


def test_score_writes_shards_from_the_command_line(cli, tmp_path):
    (tmp_path / "links.csv").write_text("source,target\na,b\nb,c\n")
    (tmp_path / "pairs.csv").write_text("source,target\nc,a\nz,a\n")
    run = cli("score", "links.csv", "--model", "jaccard", "--pairs", "pairs.csv", "--shards", "scores")
    assert run.code == 0
    assert pl.read_parquet("scores/part-*.parquet").rows() == [("c", "a", 1.0, None), ("z", "a", 0.0, None)]
