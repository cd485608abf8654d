"""Metrics against hand-worked values, scikit-learn, and every order of the ties."""

from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, ndcg_score, roc_auc_score

from linkcast.evaluation import metrics
from linkcast.evaluation.ranks import NOT_OFFERED, Options, Pool, Ranks


def options(scores, is_link, lists=None):
    lists = np.zeros(len(scores), int) if lists is None else np.array(lists)
    return Options(lists, np.array(scores, float), np.array(is_link, bool), np.arange(len(scores)))


def of_one_list(ranks, k):
    return {
        "auc": metrics.auc(ranks).mean(),
        "ap": metrics.precision_at_link(ranks).mean(),
        "mrr": metrics.reciprocal_rank(ranks).mean(),
        "hits": metrics.hit(ranks, k).mean(),
        "precision": metrics.precision(ranks, k).sum(),
        "recall": metrics.recall(ranks, k).sum(),
        "ndcg": metrics.ndcg(ranks, k).sum(),
    }


def by_definition(order, k):
    """Of a list without ties, given as whether each place holds a link."""
    places = [place for place, is_link in enumerate(order) if is_link]
    beaten_by = [order[:place].count(False) for place in places]
    gain = [1 / np.log2(place + 2) for place in range(k)]
    return {
        "auc": 1 - np.mean(beaten_by) / order.count(False),
        "ap": np.mean([(found + 1) / (place + 1) for found, place in enumerate(places)]),
        "mrr": np.mean([1 / (count + 1) for count in beaten_by]),
        "hits": np.mean([count < k for count in beaten_by]),
        "precision": sum(order[:k]) / k,
        "recall": sum(order[:k]) / len(places),
        "ndcg": sum(gain[place] for place in places if place < k) / sum(gain[: len(places)]),
    }


def test_one_link_tied_with_three_non_links():
    found = of_one_list(Ranks.of(options([0] * 4, [1, 0, 0, 0])), k=1)
    assert (found["auc"], found["hits"], found["mrr"]) == pytest.approx((1 / 2, 1 / 4, 25 / 48))


@given(
    st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=2, max_size=6).filter(
        lambda items: len({is_link for _, is_link in items}) == 2
    ),
    st.integers(1, 7),
)
def test_ties_count_at_their_mean_over_all_orders(items, k):
    ties = [[is_link for score, is_link in items if score == level] for level in (2, 1, 0)]
    orders = [by_definition(sum(order, ()), k) for order in product(*map(permutations, ties))]
    expected = {name: np.mean([order[name] for order in orders]) for name in orders[0]}
    asked = options(*zip(*items, strict=True))
    assert of_one_list(Ranks.of(asked), k) == pytest.approx(expected)
    assert of_one_list(Pool(asked, asked.keys).ranks(), k) == pytest.approx(expected)


@pytest.mark.parametrize("tied", [False, True])
def test_agrees_with_scikit_learn(tied):
    rng = np.random.default_rng(0)
    is_link = rng.random(400) < 0.2
    scores = np.round(rng.normal(is_link), 0 if tied else 12)
    found = of_one_list(Ranks.of(options(scores, is_link)), k=15)
    assert found["auc"] == pytest.approx(roc_auc_score(is_link, scores))
    assert found["ndcg"] == pytest.approx(ndcg_score([is_link], [scores], k=15))
    if not tied:  # scikit-learn gives every link of a tie the precision at the tie's end
        assert found["ap"] == pytest.approx(average_precision_score(is_link, scores))


def test_a_resampled_pool_is_the_pool_of_the_drawn_pairs():
    rng = np.random.default_rng(1)
    is_link, scores, drawn = rng.random(60) < 0.4, rng.integers(8, size=60), rng.poisson(1.0, 60)
    weights = drawn[is_link].astype(float)
    ranks = Pool(options(scores, is_link), np.arange(60)).ranks(weights, drawn[~is_link].astype(float))
    literal = Ranks.of(options(scores.repeat(drawn), is_link.repeat(drawn)))
    for metric in metrics.metrics(5, one_list=True):
        top, bottom = metric.terms(ranks)
        assert top @ weights / (bottom @ weights) == pytest.approx(
            np.divide(*map(sum, metric.terms(literal)))
        )


def test_list_metrics_average_over_lists_and_link_metrics_over_links():
    # The first list has two links, in places 1 and 3; the second has one, in place 2.
    ranks = Ranks.of(options([9, 8, 7, 2, 1], [1, 0, 1, 0, 1], lists=[0, 0, 0, 5, 5]))
    found = {it.name: np.divide(*map(sum, it.terms(ranks))) for it in metrics.metrics(1, one_list=False)}
    assert found["recall@1"] == pytest.approx((1 / 2 + 0) / 2)
    assert found["precision@10"] == pytest.approx((2 / 10 + 1 / 10) / 2)
    assert found["source_auc"] == pytest.approx((1 / 2 + 0) / 2)
    assert found["hits@1"] == pytest.approx(1 / 3)
    assert found["mrr"] == pytest.approx((1 + 1 / 2 + 1 / 2) / 3)


def test_a_link_that_was_not_offered_is_a_miss_however_short_the_list():
    found = of_one_list(Ranks.of(options([1, NOT_OFFERED], [0, 1])), k=10)
    assert set(found.values()) == {0}


def test_a_link_in_two_lists_meets_the_non_links_of_both():
    asked = options([5, 9, 5, 9, 5, 1], [1, 0, 1, 0, 0, 0], lists=[0, 0, 1, 1, 1, 1])
    ranks = Ranks.of(asked).joined(np.array([7, 7]))
    assert metrics.reciprocal_rank(ranks) == pytest.approx([(1 / 3 + 1 / 4) / 2] * 2)
