from collections import Counter
from itertools import pairwise, permutations

import literal
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import all_pairs, community, link_lists, numbered

import linkcast as lc
from linkcast.features.link_features import LinkFeatures
from linkcast.graph import Pairs
from linkcast.models import resolve
from linkcast.models.lessons import Lesson, some_sources

torch = pytest.importorskip("torch")
from linkcast.models.neural.path_scores import PathSums  # noqa: E402

AS_WRITTEN = (
    "slpps:loss=hinge,balance=false,penalty=1,positive=false,"
    "optimizer=sgd,batch=1,negatives=none,max_paths=9999"
)


def sums_of(spec, graph):
    features = LinkFeatures(graph).standardised()
    return PathSums(resolve(spec), graph, features, np.random.default_rng(0)), features


def every_pair(size):
    return Pairs.group(*np.array(all_pairs(size)).T)[0]


@given(link_lists(most=8), st.booleans(), st.sampled_from([2, 3]))
def test_paths_are_the_loop_free_ones(drawn, directed, length):
    graph = numbered(*drawn, directed=directed)
    network, pairs = literal.network_of(graph, range(graph.link_count)), every_pair(graph.size)
    paths = sums_of(f"slpps:max_length={length},max_paths=99", graph)[0].paths(pairs, 0)
    expected = [
        (pair, [network[u][v]["x"] for u, v in pairwise(path)])
        for pair, ends in enumerate(all_pairs(graph.size))
        for path in nx.all_simple_paths(network, *ends, length)
    ]
    found = [(pair, links[links >= 0].tolist()) for pair, links in zip(paths.pair, paths.links, strict=True)]
    assert sorted(found) == sorted(expected)
    assert (paths.weight == 1).all()


def test_the_cap_is_seeded_and_gives_every_path_a_mean_weight_of_one():
    graph = numbered(7, all_pairs(7))
    sums, pair = sums_of("slpps:max_length=3,max_paths=3", graph)[0], every_pair(7).span(0, 1)
    weights = Counter()
    for seed in range(1500):
        paths = sums.paths(pair, seed)
        assert np.bincount((paths.links >= 0).sum(1)).max() <= 3
        weights.update(dict(zip(map(tuple, paths.links), paths.weight / 1500, strict=True)))
    assert len(weights) == 1 + 5 + 5 * 4
    assert list(weights.values()) == pytest.approx([1] * 26, abs=0.25)
    assert sums.paths(pair, 1499).links.tolist() == paths.links.tolist()


@pytest.mark.parametrize("length", [2, 3])
def test_training_and_scoring_equal_the_papers_algorithms(papers, length):
    whole = Lesson.from_past(lc.read(papers.head(110)), 50, np.random.default_rng(0))
    lesson = Lesson(whole.graph, some_sources(whole.training, np.arange(3)), whole.validation)
    spec = f"{AS_WRITTEN},max_length={length},rate=1e-4,epochs=1"
    sums, features = sums_of(spec, lesson.graph)
    network, start = literal.network_of(lesson.graph, features), list(sums.network.parameters())
    state, _ = resolve(spec).study(lesson, features, np.random.default_rng(0))
    ours = [state[f"weights/{name}"] for name, _ in sums.network.named_parameters()]

    def distance(theta):
        return max(
            np.abs(mine - theirs.detach().numpy()).max() for mine, theirs in zip(ours, theta, strict=True)
        )

    # An epoch takes the sources in an order of its own.
    orders = permutations(literal.training_set(lesson.training))
    theta = min(
        (literal.slpps_epoch(network, it, start, length, 1e-4, 1, 0.5) for it in orders), key=distance
    )
    assert distance(theta) < 1e-3 * distance(start)

    scorer = resolve(spec).scorer(
        lesson.graph, {**state, "features": np.array(LinkFeatures(lesson.graph).names)}
    )
    pairs = every_pair(lesson.graph.size).span(0, 150)
    expected = [
        float(literal.visit_score(network, *ends, length, theta)) for ends in zip(*pairs.ends, strict=True)
    ]
    np.testing.assert_allclose(scorer.score(pairs), expected, atol=1e-4)


def test_the_product_encoder_multiplies_the_scores_of_links():
    sums, features = sums_of("slpps:encoder=product,max_length=3", community())
    padded = np.pad(features, ((0, 1), (0, 0)))
    with torch.no_grad():
        a, b, c, ab, abc = sums.network(
            padded, np.array([[3, -1, -1], [5, -1, -1], [9, -1, -1], [3, 5, -1], [3, 5, 9]])
        ).tolist()
    assert [ab, abc] == pytest.approx([a * b, a * b * c])


def test_the_lstm_encoder_equals_torchs_own():
    sums, features = sums_of("slpps:encoder=lstm,max_length=3", community())
    network, width = sums.network, features.shape[1]
    lstm = torch.nn.LSTM(width, 32, bidirectional=True).requires_grad_(False)
    with torch.no_grad():
        for suffix, gates in ("l0", network.onward), ("l0_reverse", network.back):
            gates.bias.copy_(getattr(lstm, f"bias_ih_{suffix}") + getattr(lstm, f"bias_hh_{suffix}"))
            gates.weight.copy_(
                torch.cat([getattr(lstm, f"weight_{it}_{suffix}") for it in ("ih", "hh")], 1).T
            )
        paths = np.array([[3, 5, 9], [9, 5, -1], [7, -1, -1]])
        summaries = [lstm(torch.from_numpy(features[path[path >= 0]]))[1][0].flatten() for path in paths]
        np.testing.assert_allclose(
            network(features, paths), network._score(torch.stack(summaries)), atol=1e-5
        )


@pytest.mark.parametrize(
    "settings",
    ["encoder=product,loss=huber", "encoder=lstm,loss=hinge", "optimizer=sgd,rate=0.1,max_paths=2"],
)
def test_each_variant_learns_and_scores_a_pair_alike_in_any_batch(graph, settings):
    scorer = resolve(f"slpps:max_length=3,epochs=4,{settings}").fit(graph)
    losses = scorer.history["training loss"]
    assert losses[-1] < losses[0]
    pairs = every_pair(graph.size).span(0, 200)
    alone = [scorer.score(pairs.span(at, at + 1))[0] for at in range(200)]
    assert scorer.score(pairs).tolist() == alone
    assert min(alone) >= 0


def test_the_explanation_is_the_top_scoring_paths(graph):
    predictor = lc.fit(graph, "slpps:epochs=1")
    network = nx.Graph(zip(*(graph.nodes.ids(end) for end in graph.links), strict=True))
    ends = next(it for it in nx.non_edges(network) if len(nx.common_neighbors(network, *it)) == 3)
    explanation = predictor.explain(*ends)
    assert sorted(explanation.paths) == sorted(map(tuple, nx.all_simple_paths(network, *ends, 2)))
    assert explanation.path_scores == sorted(explanation.path_scores, reverse=True)
    assert sum(explanation.path_scores) == pytest.approx(explanation.score)
    assert f"{explanation.path_scores[0]:.3g}  {' - '.join(explanation.paths[0])}" in repr(explanation)
    drawn = [text.get_text() for text in explanation.plot().axes[0].texts if text.get_text()]
    assert drawn[:3] == [path[1] for path in explanation.paths]
