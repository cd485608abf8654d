"""The four models as users meet them. The contract suite checks what they share with all others."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
import torch
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score
from toys import KINDS, community, numbered

import linkcast as lc
from linkcast.graph import Split
from linkcast.models import resolve
from linkcast.models.neural import layers, sparse
from linkcast.models.neural.device import device
from linkcast.models.neural.examples import Examples
from linkcast.models.neural.inputs import node_inputs
from linkcast.ranking.blocks import score_loose, top_targets

NAMES = ("gae", "vgae", "seal", "ncn")
VARIANTS = (
    "gae:encoder=sage,dimensions=5",
    "vgae:encoder=gat,masking=0,links=20",
    "seal:network=dgcnn,attributes=true,max_nodes=23",
    "ncn:inputs=attributes,dimensions=20,links=40",
)


def with_features(graph, features):
    return replace(graph, nodes=replace(graph.nodes, features=csr_array(features, dtype=np.float32)))


@cache
def villages(count=12, size=15, **options):
    """Links fall within villages alone, and each node's features name its village."""
    rng = np.random.default_rng(0)
    source = np.repeat(np.arange(count * size), 4)
    links = np.column_stack([source, source // size * size + rng.integers(size, size=len(source))])
    graph = numbered(count * size, links, **options)
    return with_features(graph, np.eye(count)[graph.nodes.names.to_numpy() // size])


def auc_on_hidden_links(model, graph):
    rng = np.random.default_rng(1)
    split = Split.at_random(graph, 0.15, rng)
    test = Examples.around(graph, split.hidden_links, rng)
    return roc_auc_score(
        test.linked, score_loose(resolve(model).fit(split.observed), test.source, test.target)
    )


@pytest.mark.parametrize(
    ("model", "options"),
    [
        *((f"vgae:epochs=60,inputs=nodes,encoder={encoder}", {}) for encoder in ("gcn", "sage", "gat")),
        ("gae:epochs=30,inputs=attributes", {}),
        ("gae:epochs=60,inputs=nodes", {"bipartite": True}),
        ("ncn:epochs=25", {}),
        ("seal:epochs=2,max_nodes=24", {}),
        ("seal:epochs=2,max_nodes=24", {"bipartite": True}),
        ("seal:epochs=2,max_nodes=24,network=dgcnn", {}),
    ],
    ids=str,
)
def test_hidden_links_are_found(model, options):
    assert auc_on_hidden_links(model, villages(**options)) > 0.85


@pytest.mark.parametrize("model", ["gae:epochs=80", "seal:epochs=4,max_nodes=16"])
def test_direction_is_learned(model):
    ring = [(node, (node + step) % 120) for node in range(120) for step in range(1, 6)]
    split = Split.at_random(numbered(120, ring, directed=True), 0.1, np.random.default_rng(0))
    scorer, (source, target) = resolve(model).fit(split.observed), split.hidden_links
    assert np.mean(score_loose(scorer, source, target) > score_loose(scorer, target, source)) > 0.8


@pytest.mark.parametrize(
    ("model", "blind", "seeing"),
    [
        ("gae:epochs=30", "inputs=nodes", "inputs=attributes"),
        ("ncn:epochs=15", "inputs=nodes", "inputs=attributes"),
        ("seal:epochs=10,patience=none", "attributes=false", "attributes=true"),
    ],
)
def test_attributes_find_links_that_structure_cannot(model, blind, seeing):
    couples = numbered(800, np.arange(800).reshape(-1, 2))
    graph = with_features(couples, np.eye(10)[np.arange(800) // 80])
    split = Split.at_random(graph, 0.3, np.random.default_rng(0))
    source, target = split.hidden_links
    shares = []
    for setting in blind, seeing:
        scorer = resolve(f"{model},{setting}").fit(split.observed)
        shares.append(
            np.mean(score_loose(scorer, source, target) > score_loose(scorer, source, np.roll(target, 40)))
        )
    assert shares[0] < 0.7 < 0.9 < shares[1]


@pytest.mark.parametrize("listed", [False, True])
def test_seal_does_not_learn_to_favour_strangers(listed):
    core = np.column_stack(villages().links)
    leaves = np.column_stack([np.arange(180, 600), np.random.default_rng(0).integers(180, size=420)])
    links = pl.DataFrame(np.vstack([core, leaves]), ["source", "target"])
    graph = lc.read(links, nodes=pl.DataFrame({"id": range(600)}) if listed else None)
    predictor = lc.fit(graph, "seal:epochs=3,max_nodes=24")
    strangers = predictor.score([(9999, node) for node in range(180)])
    assert np.median(strangers) < 0 < np.median(predictor.score(core))


@pytest.mark.parametrize("spec", VARIANTS)
def test_variants_repeat_in_any_batch_on_any_threads_and_after_saving(spec, tmp_path):
    graph, model = villages(), f"{spec},epochs=2"
    pairs = np.random.default_rng(0).integers(graph.size, size=(300, 2))
    scores, threads, untouched = [], torch.get_num_threads(), torch.get_rng_state()
    try:
        for count in 1, 3:
            torch.set_num_threads(count)
            with lc.threads(count):
                predictor = lc.fit(graph, model)
                scores.append(predictor.score(pairs).tolist())
            assert torch.get_num_threads() == count
    finally:
        torch.set_num_threads(threads)
    assert torch.equal(torch.get_rng_state(), untouched)
    assert scores[0] == scores[1] != lc.fit(graph, model, seed=1).score(pairs).tolist()
    assert [it for part in np.split(pairs[:40], [1, 2, 5, 22]) for it in predictor.score(part)] == scores[0][
        :40
    ]
    assert np.isfinite(predictor.score([(-1, 0), (-1, -2)])).all()
    assert {name: len(it) for name, it in predictor.scorer.history.items()} == {
        "training loss": 2,
        "validation AUC": 2,
    }
    predictor.save(tmp_path / "m.linkcast")
    assert lc.load(tmp_path / "m.linkcast").score(pairs).tolist() == scores[0]


@pytest.mark.parametrize("name", NAMES)
def test_the_operations_that_a_gpu_uses_train_the_same_model(name, monkeypatch):
    model = resolve(f"{name}:epochs=2")
    expected = model.learn(community(), 0)["history/training loss"]
    monkeypatch.setattr(sparse, "_CELLS_AT_ONCE", 5000)
    for module in layers, sparse:
        monkeypatch.setattr(module, "on_host", lambda tensor: False)
    assert model.learn(community(), 0)["history/training loss"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
@pytest.mark.parametrize("spec", [*NAMES, "vgae:encoder=gat", "seal:network=dgcnn"])
def test_on_a_gpu(spec):
    with device("cuda"):
        assert auc_on_hidden_links(spec, villages()) > 0.85
        first, second = (resolve(spec).learn(community(), 0) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)


@pytest.fixture
def pretend_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("os.environ", {})


@pytest.mark.usefixtures("pretend_gpu")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "error", [torch.cuda.OutOfMemoryError("Tried to allocate"), RuntimeError("CUDA error: out of memory")]
)
def test_a_network_too_large_to_move_to_the_gpu_is_refused(name, error, monkeypatch):
    def move(*_):
        raise error

    monkeypatch.setattr(torch.nn.Module, "to", move)
    with pytest.raises(lc.LinkcastError, match=f"{name} ran out of GPU memory"):
        resolve(name).learn(community(), 0)
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.usefixtures("pretend_gpu")
@pytest.mark.parametrize(("where", "expected"), [("cuda", True), ("cpu", False)])
def test_training_on_a_gpu_is_in_deterministic_mode(where, expected, monkeypatch):
    modes = []

    def stay(network, _):
        modes.append(torch.are_deterministic_algorithms_enabled())
        return network

    monkeypatch.setattr(torch.nn.Module, "to", stay)
    with device(where):
        resolve("ncn:epochs=1").learn(community(), 0)
    assert modes == [expected]
    assert ("CUBLAS_WORKSPACE_CONFIG" in os.environ) == expected
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize("kind", KINDS)
def test_top_is_the_best_of_all_nodes(kind):
    scorer = resolve("gae:epochs=5").fit(community(kind))
    graph = scorer.graph
    top = top_targets(scorer, graph.sources, 7).pairs
    for index, source in enumerate(graph.sources):
        targets = graph.targets[graph.is_legal(np.full(len(graph.targets), source), graph.targets)]
        scores = score_loose(scorer, np.full(len(targets), source), targets)
        assert top.lists.row(index).tolist() == targets[np.argsort(-scores, kind="stable")[:7]].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_exported_embeddings_give_the_scores_but_for_an_offset(kind):
    predictor = lc.fit(community(kind), "vgae:epochs=3,dimensions=3")
    table = predictor.embeddings()
    assert table["node"].to_list() == predictor.graph.nodes.names.to_list()
    assert ("side" in table.columns) == (kind == "bipartite")
    prefixes = ("out", "in") if kind == "directed" else ("z", "z")
    left, right = (table.select(f"^{prefix}[012]$").to_numpy() for prefix in prefixes)
    source, target = predictor.graph.links
    offsets = score_loose(predictor.scorer, source, target) - (left[source] * right[target]).sum(1)
    assert np.ptp(offsets) < 1e-6


def test_embed_writes_the_same_vectors_from_a_graph_and_from_a_saved_model(cli):
    lc.synthetic.collaborations(90, seed=3).write_csv("links.csv")
    model = "--model", "gae:epochs=2,dimensions=2"
    assert cli("fit", "links.csv", *model, "--out", "m.linkcast").code == 0
    table = cli("embed", "links.csv", *model).out
    assert table.startswith("node,z0,z1\n")
    assert cli("embed", "m.linkcast").out == table
    refused = cli("embed", "links.csv", "--model", "seal")
    assert (refused.code, "Use gae or vgae" in refused.err) == (2, True)


def test_other_models_have_no_embeddings():
    predictor = lc.fit(community(), "jaccard")
    with pytest.raises(lc.LinkcastError, match="jaccard has no node embeddings"):
        predictor.embeddings()


def test_the_units_of_features_do_not_matter():
    rng, graph = np.random.default_rng(0), community()
    features = rng.normal(size=(graph.size, 3)) * (rng.random((graph.size, 3)) < 0.6)
    plain, scaled = (
        node_inputs(with_features(graph, features * units).nodes, "auto").matrix.toarray()
        for units in (1, [1e-20, 1, 1e30])
    )
    assert plain.shape == (graph.size, 3 + graph.size)
    assert scaled == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize("name", NAMES)
def test_a_state_that_does_not_fit_is_refused(name):
    model = resolve(f"{name}:epochs=1")
    state = model.learn(community(), 0)
    key = next(key for key, value in state.items() if value.ndim == 2)
    for wrong in None, state[key][1:], state[key] * np.nan, state[key].astype(str):
        with pytest.raises(lc.LinkcastError, match="does not fit"):
            model.scorer(community(), {**state, key: wrong})


@pytest.mark.parametrize(
    "spec",
    [
        *(
            "gae:epochs=0",
            "gae:patience=0",
            "gae:rate=nan",
            "gae:dimensions=0",
            "vgae:masking=1",
            "ncn:dropout=1",
        ),
        *("ncn:dimensions=100000", "ncn:links=0", "seal:hops=0", "seal:max_nodes=2", "seal:batch=0"),
    ],
)
def test_bad_settings_are_named(spec):
    with pytest.raises(lc.LinkcastError, match=f"{spec.partition('=')[0].replace(':', ': ')} must be"):
        resolve(spec)


def test_attributes_that_are_asked_for_must_exist_and_unused_ones_are_mentioned():
    with pytest.raises(lc.LinkcastError, match="no attributes"):
        lc.fit(community(), "seal:attributes=true")
    assert "attributes=true" in resolve("seal:epochs=1,links=10").fit(villages()).remark


def test_a_missing_gpu_is_an_error_only_when_asked_for(cli, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    lc.synthetic.collaborations(90, seed=3).write_csv("links.csv")
    command = "predict", "links.csv", "--model", "gae:epochs=1"
    refused = cli(*command, "--device", "cuda")
    assert (refused.code, "--device cpu" in refused.err) == (2, True)
    assert cli(*command).out == cli(*command, "--device", "cpu").out != ""


def test_without_torch_a_network_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for name in NAMES:
        with pytest.raises(lc.LinkcastError, match=r'pip install ".\[gnn\]"'):
            lc.fit(community(), name)


def test_settings_import_no_torch():
    script = (
        "import sys, linkcast.api.embeddings, linkcast.models.neural.device; print('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
