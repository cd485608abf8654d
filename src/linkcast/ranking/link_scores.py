"""One score for each link, so that an undirected link has one probability from whichever end it is asked."""

from collections.abc import Callable

import numpy as np

from linkcast.arrays import Floats, Ids
from linkcast.graph import Graph

ScorePairs = Callable[[Ids, Ids], Floats]
Chances = Callable[[tuple[Ids, Ids], Floats], Floats | None]
"""From the ends of pairs and their scores to their probabilities, or to None if those cannot be told."""


def link_scores(
    graph: Graph, symmetric: bool, score: ScorePairs, ends: tuple[Ids, Ids], scores: Floats
) -> Floats:
    """The pairs' `scores`, but for an undirected link the one from its end with fewer links.

    That end is the one that usually asks, and the cheaper to score from, so few pairs are scored again.
    Nodes past the graph's own are names that it lacks, and have no links.
    """
    if symmetric or not graph.mutual:
        return scores
    source, target = ends
    first, second = (np.where(end < graph.size, graph.degree.take(end, mode="clip"), 0) for end in ends)
    turned = (first > second) | ((first == second) & (source > target))
    if not turned.any():
        return scores
    scores = scores.copy()
    scores[turned] = score(target[turned], source[turned])
    return scores
