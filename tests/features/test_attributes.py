import numpy as np
import polars as pl
from toys import numbered

from linkcast.features.attributes import attribute_blocks
from linkcast.features.profiles import profiles_of
from linkcast.graph import build_graph


def overlaps(values):
    table = pl.DataFrame({"id": range(len(values)), "x": values})
    block = attribute_blocks(build_graph(pl.Series([0]), pl.Series([1]), nodes=table).nodes)["x"]
    return (block @ block.T).toarray()


def test_categories_match_whole_whatever_their_case():
    shared = overlaps(["New York", "new york ", "New Delhi", None] * 5)
    assert shared[0, :4].tolist() == [1, 1, 0, 0]


def test_free_text_matches_by_word_and_chinese_by_character():
    shared = overlaps(["Graph theory, mostly", "theory of graph drawing", "图论", "论文", ""])
    assert (shared[0, 1], shared[2, 3], shared[0, 2], shared[4].sum()) == (2, 1, 0, 0)


def test_near_quantities_overlap_despite_an_outlier():
    shared = overlaps([*map(float, range(30)), 1e12, float("nan")])
    assert shared[10, 11] > shared[10, 14] > shared[10, 25] == 0
    assert shared[31].sum() == 0


def test_no_attributes_no_profiles():
    assert profiles_of(numbered(3, [(0, 1)])) is None


def test_look_alikes_are_mostly_the_exact_nearest():
    from scipy.sparse import csr_array

    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 12))[rng.integers(60, size=2500)] + rng.normal(0, 0.3, (2500, 12))
    profiles = profiles_of(numbered(2500, [(0, 1)], features=csr_array(points)))
    exact = np.argsort(-profiles.embedding[:200] @ profiles.embedding.T)[:, 1:11]
    assert np.mean([np.isin(row, profiles.peers.lists.row(node)) for node, row in enumerate(exact)]) > 0.95
