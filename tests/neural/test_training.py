import math
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from toys import KINDS, all_pairs, community, numbered

import linkcast as lc
from linkcast.models import resolve
from linkcast.models.neural.examples import Examples, hold_out
from linkcast.models.neural.training import Descent, train
from linkcast.progress import Watcher, watching


def descend(scores, settings, **options):
    """One weight that plain descent raises by 1 per epoch, validated by a script."""
    network, scores = torch.nn.ParameterDict({"w": torch.zeros(())}), iter(scores)
    options.setdefault("descent", Descent("sgd"))
    model = resolve(f"gae:rate=1,{settings}")
    trained = train(model, network, lambda: [-network["w"]], lambda: next(scores), **options)
    assert trained.state["weights/w"] == network["w"].item()
    return trained


def test_early_stopping_restores_the_best_state():
    trained = descend([0.5, 0.9, 0.9, 0.7, 1.0], "epochs=9,patience=2")
    assert (trained.best_epoch, trained.state["weights/w"]) == (2, 2)
    assert trained.state["history/validation AUC"].tolist() == [0.5, 0.9, 0.9, 0.7]
    assert trained.state["history/training loss"].tolist() == [0, -1, -2, -3]


def test_without_patience_every_epoch_runs_and_the_last_is_validated():
    trained = descend([0.5, 0.4, 0.6], "epochs=5,patience=none", every=3, metric="precision@20")
    assert trained.state["history/validation precision@20"].tolist() == [0.5, 0.5, 0.5, 0.4, 0.6]
    assert trained.state["weights/w"] == 5


def test_the_average_is_kept_while_descent_goes_on_from_the_weights():
    trained = descend([1, 2, 3], "epochs=3", descent=Descent("sgd", averaging=0.9))
    assert trained.state["history/training loss"].tolist() == [0, -1, -2]
    assert trained.state["weights/w"] == pytest.approx(1.8 + (3 - 1.8) * 4 / 6)


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_steps_are_torchs_own(optimizer):
    ours, theirs = (torch.nn.ParameterDict({"w": torch.arange(5.0)}) for _ in range(2))
    scores = iter(range(9))
    model = resolve("gae:epochs=9,rate=0.1")
    train(model, ours, lambda: [ours["w"].cos().sum()], lambda: next(scores), descent=Descent(optimizer, 0.2))
    oracle = {"adam": torch.optim.AdamW, "sgd": torch.optim.SGD}[optimizer](
        theirs.parameters(), 0.1, weight_decay=0.2
    )
    for _ in range(9):
        oracle.zero_grad()
        theirs["w"].cos().sum().backward()
        oracle.step()
    torch.testing.assert_close(ours["w"], theirs["w"])


def test_a_nan_in_validation_is_an_error_even_after_a_good_epoch():
    with pytest.raises(lc.LinkcastError, match=r"diverged in epoch 2.*gae:rate=0.1"):
        descend([0.9, math.nan], "epochs=3")


@pytest.mark.parametrize("name", ["gae", "vgae", "seal", "ncn"])
@pytest.mark.parametrize("rate", [1e4, 1e30])
def test_a_diverged_run_is_an_error(name, rate):
    with pytest.raises(lc.LinkcastError, match=f"{name} diverged"):
        lc.fit(community(), f"{name}:rate={rate}")


def test_progress_is_told_by_the_epoch():
    class Counter(Watcher):
        def task(self, label, total):
            told.append((label, total))
            return nullcontext(told.append)

    told = []
    with watching(Counter()):
        descend([1, 2], "epochs=2")
    assert told == [("Training gae", 2), 1, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_validation_is_on_links_that_training_lacks_and_on_true_non_links(kind):
    graph = community(kind)
    observed, examples = hold_out(graph, np.random.default_rng(0), per_link=3)
    assert not observed.has_link(examples.source, examples.target).any()
    assert graph.has_link(examples.source, examples.target).tolist() == examples.linked.tolist()
    others = examples[~examples.linked]
    assert len(others) == 3 * examples.linked.sum() > 0
    assert graph.is_legal(others.source, others.target).all()
    assert graph.nodes.on("source")[others.source].all()


def test_non_links_are_found_in_a_dense_graph_and_missed_in_a_complete_one():
    graph = numbered(12, [pair for pair in all_pairs(12) if set(pair) != {3, 7}])
    examples = Examples.around(graph, graph.links, np.random.default_rng(0))
    assert set(examples.source[~examples.linked]) == {3, 7}
    with pytest.raises(lc.LinkcastError, match="Too few pairs are unlinked"):
        lc.fit(numbered(12, all_pairs(12)), "gae")


@given(st.lists(st.integers(0, 4), min_size=4, max_size=30))
def test_auc_is_scikit_learns(scores):
    linked = np.arange(len(scores)) % 3 == 0
    auc = Examples(linked, linked, linked).auc(torch.tensor(scores, dtype=torch.float32))
    assert auc == pytest.approx(roc_auc_score(linked, scores))
