"""Other hidden links, same fitted model."""

from dataclasses import dataclass, fields, replace

import numpy as np
import polars as pl
import pytest

import linkcast as lc
from linkcast.models import Model, model_classes
from linkcast.ranking.blocks import score_loose

QUICK = {"epochs": 2, "effort": 0.1, "trees": 5}
MODELS = [
    *(
        replace(kind(), **{it.name: QUICK[it.name] for it in fields(kind) if it.name in QUICK})
        for kind in model_classes()
    ),
    lc.models.Logistic(features=("spectral", "node2vec", "attribute_average")),
]

ROWS = lc.synthetic.collaborations(45, seed=3).with_columns(weight=pl.int_range(pl.len()) % 3 + 1)
PAST, FUTURE = ROWS.filter(pl.col("date").dt.year() < 2023), ROWS.filter(pl.col("date").dt.year() >= 2023)
OTHER_FUTURE = FUTURE.with_columns(pl.col("target").shuffle(0), weight=pl.col("weight") * 7)
NODES = pl.concat([ROWS["source"], ROWS["target"]]).unique().sort().to_frame("id")
NODES = NODES.with_columns(team=pl.col("id").str.head(1))


def read_for(model, rows):
    return lc.read(rows, nodes=NODES, directed="undirected" not in model.kinds)


def fitted_by_compare(model, graph, **options):
    """The state and the scores of the model that `compare` fits."""
    scorers = []

    @dataclass(frozen=True)
    class Watched(Model):
        def fit(self, graph, seed=0):
            scorers.append(model.fit(graph, seed))
            return lc.models.Popularity().fit(graph)

        def scorer(self, graph, state):
            raise NotImplementedError

    assert not lc.compare(graph, Watched(), protocol="sampled", **options).failures
    (scorer,) = scorers
    learned = {key: np.asarray(it).tobytes() for key, it in scorer.state.items() if "seconds" not in key}
    return learned, score_loose(scorer, np.arange(30), np.arange(30) + 11).tolist()


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.spec)
def test_another_future_leaves_the_model_the_same(model):
    first, second = (
        fitted_by_compare(model, read_for(model, pl.concat([PAST, future])), split_at="2023")
        for future in (FUTURE, OTHER_FUTURE)
    )
    assert first == second


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.spec)
def test_other_hidden_links_leave_the_model_the_same(model):
    known = lc.read(PAST.drop("date"), nodes=NODES)
    outcomes = []
    for future in FUTURE, OTHER_FUTURE:
        hidden = future.drop("date")
        hidden = hidden.filter(
            ~known.has_link(*(known.nodes.find(hidden[end], end) for end in ("source", "target")))
        )
        # The hidden links come twice, once in reverse, and every such row must go.
        rows = pl.concat([PAST.drop("date"), hidden, hidden.with_columns(source="target", target="source")])
        if "undirected" not in model.kinds:  # the reverse is then another link
            rows = pl.concat([PAST.drop("date"), hidden, hidden])
        outcomes.append(fitted_by_compare(model, read_for(model, rows), test=hidden.drop("weight")))
    assert outcomes[0] == outcomes[1]
