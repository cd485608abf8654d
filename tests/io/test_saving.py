"""Saved models: every built-in one comes back the same, and no damaged file gets to a kernel."""

import contextlib
import io
import json
import sys
import zipfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toys import community

import linkcast as lc
from linkcast.api.predictor import Predictor
from linkcast.evaluation import backtest
from linkcast.evaluation.holdout import Holdout
from linkcast.models import MODELS, model_class, registry
from linkcast.storage import archive

FORMAT_1 = Path(__file__).with_name("format-1.linkcast")


@pytest.fixture
def again(tmp_path):
    def save_and_load(model, **options):
        model.save(tmp_path / "model.linkcast")
        return lc.load(tmp_path / "model.linkcast", **options)

    return save_and_load


@cache
def described(kind):
    graph = community(kind)
    table = pl.DataFrame(
        {"team": [f"t{node % 4}" for node in range(graph.size)], "age": np.arange(graph.size) / 2}
    )
    return replace(graph, nodes=replace(graph.nodes, table=table))


@pytest.mark.parametrize("name", MODELS)
def test_every_model_comes_back_the_same_on_any_thread_count(again, name):
    model = model_class(name)()
    if hasattr(model, "epochs"):
        model = replace(model, epochs=2)
    try:
        scorer = model.fit(described(model.kinds[0]), 1)
    except lc.LinkcastError:  # it learns from dates
        scorer = model.fit(
            replace(community(model.kinds[0], dated=True), nodes=described(model.kinds[0]).nodes), 1
        )
    fitted = Predictor(model, scorer, 1, Holdout(), backtest.Tested())
    loaded = again(fitted)
    sources = fitted.graph.nodes.ids(fitted.graph.sources[:5])
    with lc.threads(1):
        expected = fitted.predict(3, sources=sources)
    with lc.threads(3):
        assert loaded.predict(3, sources=sources).write_csv() == expected.write_csv()
    pairs = [*expected.select("source", "target").rows(), (sources[0], "a stranger")]
    assert loaded.score(pairs).tobytes() == fitted.score(pairs).tobytes()
    assert loaded.model == model


def test_the_back_test_is_saved_and_the_file_is_the_same_each_time(tmp_path, monkeypatch):
    fitted = lc.fit(community(dated=True, people=200), "katz:beta=0.02", seed=4, horizon=400)
    for name in "ab":
        fitted.save(tmp_path / f"{name}.linkcast")
    assert (tmp_path / "a.linkcast").read_bytes() == (tmp_path / "b.linkcast").read_bytes()
    monkeypatch.setattr("linkcast.api.predictor.run_backtest", None)
    loaded = lc.load(tmp_path / "a.linkcast")
    assert (loaded.backtest, loaded.seed, loaded.holdout) == (fitted.backtest, 4, fitted.holdout)
    assert loaded.predict(2).equals(fitted.predict(2))
    assert not loaded.predict(2)["probability"].has_nulls()


@pytest.mark.parametrize(
    "ids", [[1, 2, 3], [(0, 0), (0, (1, "x")), 5], [0.5, 1.0, 2.0], ["a\0", "é", "'"]], ids=str
)
def test_ids_keep_their_type(again, ids):
    top = again(lc.fit(nx.path_graph(ids), "jaccard")).predict(1, details=False)
    assert {repr(ids[0]), repr(ids[2])} == set(map(repr, top["source"].to_list()))


def test_ids_that_no_file_can_hold_come_back_as_text(again):
    top = again(lc.fit(nx.path_graph([b"a", b"b", b"c"]), "jaccard")).predict(1, details=False)
    assert top["source"].to_list() == ["b'a'", "b'c'"]


def test_a_format_1_file_always_opens(rows):
    model = lc.load(FORMAT_1)
    graph = model.graph
    assert (model.model, model.seed, graph.size, graph.clock) == (
        lc.models.Katz(beta=0.1, max_length=3),
        7,
        40,
        "years",
    )
    assert rows(graph)[0] == ("p0", "p1", 1.5, 2000)
    assert graph.nodes.table.row(1) == ("odd", 21.0)
    assert graph.nodes.features.toarray()[3].tolist() == [0, 3]
    walks = graph.matrix().toarray().astype(float)
    expected = sum(0.1**length * np.linalg.matrix_power(walks, length)[0, 8] for length in (1, 2, 3))
    assert model.score([("p0", "p8")]) == pytest.approx([expected])
    assert model.backtest.sources == 40
    assert 0 < model.predict(1)["probability"][0] < 1


def test_the_command_line_takes_a_saved_model(cli):
    assert cli("predict", FORMAT_1, "--top", 1).out == lc.load(FORMAT_1).predict(1).write_csv()
    assert "leave --directed out" in cli("predict", FORMAT_1, "--directed").err


@dataclass(frozen=True)
class Doubled(lc.models.Model):
    """Learns one number from the graph that it is fitted to."""

    name = "doubled"

    def learn(self, graph, seed):
        return {"factor": np.array(float(graph.link_count))}

    def scorer(self, graph, state):
        class Scaled(lc.models.Scorer):
            def score(self, pairs):
                return state["factor"] * graph.degree[pairs.targets]

        return Scaled(graph, state)


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(
        registry, "model_class", lambda name: Doubled if name == "doubled" else model_class(name)
    )


def test_a_model_applies_to_a_newer_edge_list_without_training(again, registered, saved):
    old, new = [("a", "b"), ("b", "c")], saved("a,b\nb,c\nc,d\nc,e\n")
    assert again(lc.fit(old, Doubled()), graph=new).score([("a", "c")]).tolist() == [2 * 3]
    assert again(lc.fit(old, "common_neighbors"), graph=new).score([("d", "e")]).tolist() == [1]
    assert again(lc.fit(lc.read(old, directed=True), Doubled()), graph=new).graph.directed
    with pytest.raises(lc.LinkcastError, match="with no times, and this one has times in years"):
        again(lc.fit(old, Doubled()), graph=saved("from,to,year\na,b,2020\n"))


def test_a_model_of_its_own_nodes_does_not_apply_to_others(again, registered, monkeypatch):
    monkeypatch.setattr(Doubled, "transfers", False)
    with pytest.raises(lc.LinkcastError, match="its own graph only"):
        again(lc.fit([("a", "b")], Doubled()), graph=[("a", "c")])


def test_a_users_own_model_is_not_saved(again):
    with pytest.raises(lc.LinkcastError, match="not a built-in model"):
        again(lc.fit([("a", "b")], Doubled()))


def altered(change, *, sign=True):
    """The format-1 file after `change(manifest, arrays)`, with checksums to match if signed."""
    with zipfile.ZipFile(FORMAT_1) as old:
        members = {name: old.read(name) for name in old.namelist()}
    manifest, checksum = json.loads(members.pop(archive.MANIFEST)), members.pop(archive.CHECKSUM)
    arrays = {name: np.load(io.BytesIO(content)) for name, content in members.items()}
    change(manifest, arrays)
    members = {archive.MANIFEST: json.dumps(manifest).encode()}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array)
        members[name] = buffer.getvalue()
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name, content in (
            members | {archive.CHECKSUM: archive.checksum(members) if sign else checksum}
        ).items():
            new.writestr(name, content)
    return io.BytesIO(file.getvalue())


def at(path, new):
    """A change of the value at a path in the manifest, or of the array that it names."""

    def change(holder, arrays):
        *way, key = path.split("/")
        for step in way:
            holder = holder[step]
        if isinstance(holder[key], str) and holder[key] in arrays:
            holder, key = arrays, holder[key]
        holder[key] = new(holder[key])

    return change


@pytest.mark.parametrize(
    ("path", "new"),
    [
        ("graph/rows/source", lambda ends: ends + 1000),
        ("graph/rows/target", lambda ends: -ends),
        ("graph/rows/target", lambda ends: ends[1:]),
        ("graph/rows/target", lambda ends: ends.astype(np.int64)),
        ("graph/rows/target", lambda ends: ends.astype(object)),
        ("graph/rows/time", lambda time: time * np.nan),
        ("graph/nodes/listed", lambda listed: listed[:, None]),
        ("graph/nodes/names/values", lambda names: names[:-1]),
        ("graph/nodes/names/values", lambda names: [names[1], *names[1:]]),
        ("graph/nodes/features/indices", lambda indices: indices + 2),
        ("graph/nodes/features/indptr", lambda offsets: offsets[::-1]),
        ("graph/clock", lambda _: None),
        ("calibration/scores", lambda scores: scores[1:]),
        ("backtest/hits", lambda _: "many"),
        ("model", lambda _: "os:system"),
        ("seed", lambda _: -1),
    ],
)
def test_shapes_and_bounds_are_checked_even_where_checksums_match(path, new):
    with pytest.raises(lc.LinkcastError, match="altered"):
        lc.load(altered(at(path, new)))


def test_cut_altered_newer_and_other_files_are_refused(saved):
    assert lc.load(altered(lambda *_: None)).seed == 7
    for file, cause in [
        (io.BytesIO(FORMAT_1.read_bytes()[:-100]), "cut short"),
        (altered(at("seed", lambda _: 8), sign=False), "checksums"),
        (altered(at("format", lambda _: 2), sign=False), "format 2, from a newer linkcast"),
        (saved("a,b\n"), "not a saved model"),
    ]:
        with pytest.raises(lc.LinkcastError, match=cause):
            lc.load(file)
    with pytest.raises(lc.LinkcastError, match="is a saved model"):
        lc.read(FORMAT_1)


@settings(max_examples=100)
@given(st.floats(0, 1), st.integers(0, 4), st.binary(max_size=4))
def test_any_bytes_give_the_same_model_or_our_own_error(where, cut, piece):
    data = FORMAT_1.read_bytes()
    place = int(where * len(data))
    with contextlib.suppress(lc.LinkcastError):
        model = lc.load(io.BytesIO(data[:place] + piece + data[place + cut :]))
        assert (model.graph.link_keys == lc.load(FORMAT_1).graph.link_keys).all()


def paths(value, way=()):
    for key, item in value.items() if isinstance(value, dict) else ():
        yield "/".join([*way, key])
        yield from paths(item, (*way, key))


@settings(max_examples=200)
@given(
    st.sampled_from(list(paths(json.loads(zipfile.ZipFile(FORMAT_1).read(archive.MANIFEST))))),
    st.sampled_from([None, True, -1, 2**70, 0.5, "x", "arrays/1.npy", [], [1, 2], [[]], {}, {"a": 1}]),
)
def test_any_manifest_gives_a_working_model_or_our_own_error(path, value):
    def change(holder, _):
        *way, key = path.split("/")
        for step in way:
            holder = holder[step]
        holder[key] = value

    with contextlib.suppress(lc.LinkcastError):
        model = lc.load(altered(change))
        assert np.isfinite(model.predict(1)["score"].to_numpy()).all()
        assert str(model.backtest)


def test_a_saved_network_without_torch_is_not_called_damaged(tmp_path, monkeypatch):
    lc.fit(community(), "gae:epochs=1").save(tmp_path / "model.linkcast")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(lc.LinkcastError, match=r"^gae needs PyTorch"):
        lc.load(tmp_path / "model.linkcast")
