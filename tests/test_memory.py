"""Work that cannot fit is refused, and work that only sounds large is not."""

import polars as pl
import pytest
from toys import numbered

import linkcast as lc
from linkcast import memory
from linkcast.cli.flags import ModelFlags, RunFlags
from linkcast.models.auto.model import Auto

RING = numbered(5000, [(node, (node + 1) % 5000) for node in range(5000)])


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 100_000_000)


@pytest.mark.usefixtures("little_memory")
@pytest.mark.parametrize(("request_", "setting"), [({"top": 10**9}, "top"), ({"overall": 10**7}, "overall=")])
def test_too_many_rows_are_refused_with_the_estimate_and_the_setting(request_, setting):
    with pytest.raises(
        lc.LinkcastError, match=rf"about \d\.\d GB of memory, and 100 MB is free. Lower {setting}"
    ):
        lc.fit(RING, "popularity").predict(**request_, details=False)


@pytest.mark.usefixtures("little_memory")
def test_short_lists_are_given_however_many_rows_were_allowed():
    model = lc.fit(RING, "jaccard")
    assert len(model.predict(10**9, details=False)) == 10_000
    assert len(model.predict(overall=10**12, details=False)) == 5000


@pytest.mark.usefixtures("little_memory")
def test_embeddings_that_cannot_fit_are_refused():
    with pytest.raises(lc.LinkcastError, match=r"about 554 MB of memory.* Lower dimensions"):
        lc.fit(RING, "vgae:dimensions=1024")


@pytest.mark.usefixtures("little_memory")
def test_auto_is_refused_a_graph_whose_tables_cannot_fit():
    graph = numbered(300_000, [(node, node + 1) for node in range(1000)])
    with pytest.raises(lc.LinkcastError, match=r"Fitting auto .* about 138 MB of memory.* Use a heuristic"):
        lc.fit(graph)


@pytest.fixture
def free(monkeypatch):
    """Sets the free bytes, with no allowance for small work."""
    monkeypatch.setattr(memory, "_ALWAYS_FREE", 0)
    return lambda size: monkeypatch.setattr(memory, "free_memory", lambda: size)


@pytest.mark.parametrize(
    ("name", "spare"), [("links.csv", 100), ("links.csv", 1e6), ("links.parquet", 1e6), ("links.csv.gz", 1e6)]
)
def test_a_file_that_cannot_fit_is_refused(name, spare, free, tmp_path):
    links = pl.DataFrame({"source": range(50_000), "target": range(1, 50_001)})
    links.write_csv(tmp_path / "links.csv")
    links.write_csv(tmp_path / "links.csv.gz", compression="gzip")
    links.write_parquet(tmp_path / "links.parquet")
    free(spare)
    with pytest.raises(lc.LinkcastError, match=rf"^Reading \S+{name} would need about \d MB.* fewer rows"):
        lc.read(tmp_path / name)
    free(10e6)
    assert lc.read(tmp_path / name).link_count == 50_000


def test_a_list_is_given_where_only_its_back_test_cannot_fit(free):
    model = lc.fit(RING, "jaccard")
    free(100_000)
    with pytest.raises(lc.LinkcastError, match=r"Back-testing jaccard on 5,000 links .*details=False"):
        model.predict(sources=[0])
    assert model.predict(sources=[0], details=False)["target"].to_list() == [2, 4998]


@pytest.mark.parametrize("trials", [None, 2])
def test_a_command_does_not_train_where_the_back_test_could_not_follow(trials, free, monkeypatch):
    monkeypatch.setattr(Auto, "learn", lambda *_: pytest.fail("The training began."))
    free(Auto().bytes_to_fit(RING) + 1)
    with pytest.raises(lc.LinkcastError, match=r"Back-testing auto .* about 3 MB.* Use a heuristic"):
        ModelFlags(tune=bool(trials), trials=trials).fit(RING, RunFlags())
