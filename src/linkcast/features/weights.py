"""The weight of a link, from the weights and ages of its rows."""

import numpy as np

from linkcast.arrays import Floats, pack
from linkcast.errors import LinkcastError, counted
from linkcast.graph import Graph
from linkcast.graph.split import last_time, times_of
from linkcast.kernels.walks import LARGEST, SMALLEST


def link_weights(graph: Graph, weighted: bool, half_life: str | float | None) -> Floats:
    """A positive weight per entry of `graph.successors`, or an empty array where all links count alike.

    A link weighs the sum of its rows. A row weighs 1 unless `weighted` and the graph has weights, and
    halves with every `half_life` before the latest row.
    """
    if not weighted and half_life is None:
        return np.empty(0)
    per_row = np.ones(len(graph.rows))
    if weighted and graph.rows.weight is not None:
        per_row = graph.rows.weight
        if bad := int((per_row <= 0).sum()):
            raise LinkcastError(
                f"weighted=true needs positive weights, but the graph has {counted(bad, 'row')} of zero "
                "or negative weight. Leave the setting out, or remove those rows."
            )
    if half_life is not None:
        per_row = per_row * recency(graph, half_life)
    return np.clip(graph.link_totals(per_row), SMALLEST, LARGEST)


def recency(graph: Graph, half_life: str | float) -> Floats:
    """A weight per row, which is 1 for the latest and halves with every `half_life` before it."""
    ages = np.maximum(last_time(graph) - times_of(graph), 0)
    assert graph.clock is not None
    return np.exp2(-ages / graph.clock.parse_span(half_life))


def reversed_weights(graph: Graph, weights: Floats) -> Floats:
    """Weights of `graph.successors`, in the order of `graph.predecessors`."""
    if not graph.directed or not len(weights):
        return weights
    return weights[np.argsort(pack(graph.successors.indices, graph.successors.entry_rows))]
