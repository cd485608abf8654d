"""Shards written by real workers, and what becomes of them when something dies. The tests share a cluster."""

import os
import socket
import sys

import numpy as np
import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal
from toys import community

import linkcast as lc
from linkcast.cluster.mapped import opened, shared

distributed = pytest.importorskip("distributed")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="sets another process's limits")


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster.address, set_as_default=False) as connected:
        connected.wait_for_workers(len(cluster.workers), timeout=120)
        yield connected


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr("linkcast.api.predictor._SOURCES_PER_SHARD", 16)
    monkeypatch.setattr("linkcast.api.predictor._PAIRS_PER_SHARD", 2)


def assert_same(shards, whole):
    assert_frame_equal(shards.collect(), whole, check_exact=True)


def finished(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("part-*.parquet")}


@pytest.mark.parametrize("spec", ["adamic_adar", "auto:effort=0.05"])
def test_workers_write_the_rows_of_one_machine(cluster, tmp_path, spec):
    model = lc.fit(community(), spec)
    assert_same(model.predict_shards(tmp_path / "top", cluster=cluster.address), model.predict())
    names = model.graph.nodes.names
    pairs = [(names[3], names[1]), (names[0], names[9]), ("Nobody", names[2])]
    assert_same(
        model.score_shards(pairs, tmp_path / "pairs", cluster=cluster.address), model.score_table(pairs)
    )
    assert {path.name for path in (tmp_path / "top").iterdir()} - {"_lock"} == {
        "_manifest.json",
        *finished(tmp_path / "top"),
    }


def test_a_worker_maps_the_scorer_and_its_tables_once(tmp_path):
    model = lc.fit(lc.read([((1, 2), (3, 4)), ((3, 4), (5, 6))]), "katz")
    with shared(model, tmp_path) as path:
        mapped = opened(path)
        assert opened(path) is mapped
        lists = mapped.graph.neighbors.indices
        assert lists.flags.writeable
        assert not lists.flags.owndata
        assert mapped.predict(details=False).rows() == model.predict(details=False).rows()
    assert not list(tmp_path.iterdir())


def test_a_worker_runs_no_file_that_was_altered(tmp_path):
    with shared("honest", tmp_path) as path:
        path.write_bytes(path.read_bytes().replace(b"honest", b"forged"))
        with pytest.raises(lc.LinkcastError, match="was altered"):
            opened(path)


def test_a_worker_without_the_folder_says_so(tmp_path):
    with pytest.raises(lc.LinkcastError, match="storage that every worker has"):
        opened(tmp_path / "elsewhere" / ".model.part")


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_an_error_before_any_work(cli, monkeypatch, listening):
    monkeypatch.setattr("linkcast.cluster.workers._CONNECT_SECONDS", 0.3)
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        if listening:
            unserved.listen()
        address = f"tcp://127.0.0.1:{unserved.getsockname()[1]}"
        run = cli("predict", "never-read.csv", "--shards", "top", "--cluster", address)
    assert run.code == 2
    assert f"Cannot reach a Dask scheduler at {address}" in run.err


@linux_only
def test_a_full_disk_leaves_no_broken_shard(cluster, client, tmp_path):
    model = lc.fit(community(), "adamic_adar")
    workers = [psutil.Process(worker.pid) for worker in cluster.workers]
    soft, hard = workers[0].rlimit(psutil.RLIMIT_FSIZE)
    try:
        for worker in workers:  # past this size their writes fail, as on a full disk
            worker.rlimit(psutil.RLIMIT_FSIZE, (1000, hard))
        with pytest.raises(lc.LinkcastError, match=r"cannot be written.*Finished shards are kept"):
            model.predict_shards(tmp_path, cluster=client)
        assert not finished(tmp_path)
    finally:
        for worker in workers:
            worker.rlimit(psutil.RLIMIT_FSIZE, (soft, hard))
    assert_same(model.predict_shards(tmp_path, cluster=client), model.predict())


def test_a_killed_client_is_resumed(cluster, client, tmp_path, cli, monkeypatch):
    monkeypatch.setattr("linkcast.api.predictor._SOURCES_PER_SHARD", 4096)  # as in the other process
    ring = np.arange(60_000)
    model = lc.fit(pl.DataFrame({"source": ring, "target": np.roll(ring, 1)}), "adamic_adar")
    model.save(tmp_path / "ring.linkcast")
    folder = tmp_path / "top"
    command = "predict", tmp_path / "ring.linkcast", "--shards", folder, "--cluster", cluster.address
    first = cluster.start("linkcast", *command)
    cluster.wait_until(lambda: finished(folder) or first.poll() is not None)
    first.kill()
    cluster.wait_until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values()))
    before = finished(folder)
    assert 0 < len(before) < 15

    run = cli(*command)
    assert run.code == 0
    assert "Already written" in run.err
    assert before.items() < finished(folder).items()
    assert_same(pl.scan_parquet(folder / "part-*.parquet"), model.predict())
    assert not list(folder.glob(".*"))


def dying(model, last_words):
    """The model, but the first worker to reach the middle of the graph calls `last_words`."""
    top, client = model.scorer.top, os.getpid()

    def top_or_die(sources, k):
        if os.getpid() != client and 40 in sources:
            last_words()
        return top(sources, k)

    model.scorer.top = top_or_die
    return model


def test_a_killed_worker_s_shards_go_to_another(cluster, client, tmp_path):
    token = tmp_path / "alive"
    token.touch()

    def die_once():
        if token.exists():
            token.unlink()
            psutil.Process().kill()

    model = dying(lc.fit(community(), "adamic_adar"), die_once)
    assert_same(model.predict_shards(tmp_path / "top", cluster=client), model.predict())
    cluster.workers[:] = [worker for worker in cluster.workers if worker.poll() is None]
    assert len(cluster.workers) == 1


def test_a_lost_scheduler_is_an_error(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("linkcast.cluster.workers._CONNECT_SECONDS", 2)
    scheduler = cluster.scheduler.pid
    model = dying(lc.fit(community(), "adamic_adar"), lambda: psutil.Process(scheduler).kill())
    with pytest.raises(lc.LinkcastError, match="scheduler went away"):
        model.predict_shards(tmp_path, cluster=cluster.address)
