"""Shards on one machine: their rows, resuming, and the folders that are refused."""

import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from toys import KINDS, community

import linkcast as lc
from linkcast.api.shards import reserved
from linkcast.cli.flags import ModelFlags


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


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-50]),
        lambda path: path.write_bytes(bytes(path.stat().st_size)),
        lambda path: pl.read_parquet(path).clear().write_parquet(path),
    ],
    ids=["emptied", "cut", "zeroed", "without rows"],
)
def test_a_damaged_shard_is_written_again(tmp_path, damage):
    model = lc.fit(community(), "l3")
    whole = model.predict_shards(tmp_path).collect()
    damage(tmp_path / "part-000001.parquet")
    assert_frame_equal(model.predict_shards(tmp_path).collect(), whole)


def test_a_shard_that_cannot_take_its_name_leaves_no_copy(tmp_path, open_elsewhere):
    open_elsewhere("part-000001.parquet")
    with lc.threads(1), pytest.raises(lc.LinkcastError, match=r"have it open\. Finished shards are kept"):
        lc.fit(community(), "l3").predict_shards(tmp_path)
    assert [path.name for path in tmp_path.glob("*.parquet")] == ["part-000000.parquet"]


def test_a_folder_in_use_is_refused_and_its_unfinished_files_stay(tmp_path):
    model = lc.fit(community(), "l3")
    model.predict_shards(tmp_path)
    with reserved(tmp_path), ThreadPoolExecutor(1) as another:
        (tmp_path / ".begun.part").touch()
        with pytest.raises(lc.LinkcastError, match="Another run is using"):
            another.submit(model.predict_shards, tmp_path).result()
        assert (tmp_path / ".begun.part").exists()


def test_storage_without_locks_is_still_written(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    assert lc.fit(community(), "l3").predict_shards(tmp_path).collect().height


PREDICT = ("predict", "links.csv", "--model", "jaccard", "--shards", "top")
SCORE = ("score", *PREDICT[1:], "--pairs", "other.csv")


@pytest.fixture
def tables(cli):
    Path("links.csv").write_text("source,target\na,b\nb,c\n")
    Path("other.csv").write_text("source,target\na,c\nb,c\n")


@pytest.mark.usefixtures("tables")
@pytest.mark.parametrize(
    ("first", "second", "other"),
    [
        (PREDICT, ("predict", "other.csv", *PREDICT[2:]), "graph"),
        (PREDICT, (*PREDICT, "--top", 3), "request"),
        (PREDICT, (*PREDICT, "--model", "katz"), "model"),
        (PREDICT, (*PREDICT, "--seed", 1), "model, seed"),
        (SCORE, (*SCORE, "--pairs", "links.csv"), "request"),
    ],
)
def test_another_command_s_folder_is_refused_before_the_training(cli, monkeypatch, first, second, other):
    assert cli(*first).code == 0
    assert "Already written: 1 of 1" in cli(*first).err
    monkeypatch.setattr(ModelFlags, "fit", lambda *_: pytest.fail("The training began."))
    assert f"shards of another {other}" in cli(*second).err


@pytest.mark.usefixtures("tables")
def test_a_command_holds_its_folder_while_it_trains(cli, monkeypatch):
    def fit(*_):
        with ThreadPoolExecutor(1) as another:
            another.submit(reserved("top").__enter__).result()

    monkeypatch.setattr(ModelFlags, "fit", fit)
    assert "Another run is using top" in cli(*PREDICT).err
    assert not Path("top").exists()
