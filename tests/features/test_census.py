"""The census against dense NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import link_lists, numbered

from linkcast.features import peers
from linkcast.features.census import take_census
from linkcast.features.terrain import Terrain


def cosines(rows):
    lengths = np.sqrt(np.maximum(rows.sum(1), 1))
    return rows @ rows.T / np.outer(lengths, lengths) * (1 - np.eye(len(rows)))


@given(link_lists(), st.booleans())
def test_the_census_equals_matrix_products(case, directed):
    graph = numbered(*case, directed=directed)
    terrain, arrows = Terrain(graph, cap=99), graph.matrix().toarray()
    links = np.maximum(arrows, arrows.T)
    common, census = links @ links, take_census(terrain, peers=3)

    assert census.triangles.tolist() == common[terrain.links.entry_rows, terrain.heads].tolist()
    assert census.reach.tolist() == (common > 0).sum(1).tolist()
    offers = links / np.maximum(links.sum(1), 1) @ links * (arrows + np.eye(graph.size) == 0)
    np.testing.assert_allclose(census.best_offer, offers.max(1), 1e-5)
    for found, right in (census.peers, cosines(links)), (census.in_peers, cosines(arrows.T)):
        listed = right[found.lists.entry_rows, found.lists.indices]
        best = -np.sort(-right, 1)[:, :3]
        np.testing.assert_allclose(listed, best[best > 0], 1e-5)
        np.testing.assert_allclose(found.cosines(1), listed, atol=0.005)


def test_votes_are_the_same_when_counted_in_parts(monkeypatch):
    # In a star of four leaves, each leaf is listed by the three others with a cosine of 1.
    found = take_census(Terrain(numbered(5, [(0, leaf) for leaf in range(1, 5)]), cap=9), peers=3).peers
    monkeypatch.setattr(peers, "_ENTRIES_AT_ONCE", 5)
    assert found.votes() == pytest.approx([0, 3, 3, 3, 3])
