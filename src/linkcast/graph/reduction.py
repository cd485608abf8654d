"""Smaller graphs: without the nodes that have few links, or that came after the first year."""

from dataclasses import dataclass, fields, replace

import numpy as np

from linkcast.arrays import Mask, as_ids
from linkcast.errors import LinkcastError
from linkcast.graph.clock import Clock
from linkcast.graph.graph import Graph
from linkcast.graph.nodes import Nodes
from linkcast.graph.split import times_of


@dataclass(frozen=True)
class Reduction:
    """The path-score paper's two steps, in its order. Degrees are counted once, within the cohort.

    Nodes that this leaves without links go too.
    """

    min_degree: int | None = None
    cohort: bool | None = None

    def __post_init__(self) -> None:
        if self.min_degree is not None and self.min_degree < 1:
            raise LinkcastError(f"--min-degree must be at least 1, not {self.min_degree}.")

    def __bool__(self) -> bool:
        return bool(self.min_degree or self.cohort)

    def apply(self, graph: Graph) -> Graph:
        """The graph in which the other nodes are absent. It may have no links left."""
        if self.cohort:
            graph = among(graph, _cohort(graph)[0])
        if self.min_degree:
            graph = among(graph, graph.degree >= self.min_degree)
        return among(graph, graph.degree > 0)

    def __call__(self, graph: Graph) -> tuple[Graph, str]:
        """As `apply`, with a sentence that says what was kept. A graph without links is refused."""
        reduced, tests = self.apply(graph), []
        if self.cohort:
            tests.append(f"were active in {_cohort(graph)[1]}")
        if self.min_degree:
            tests.append(f"have a degree of at least {self.min_degree}{' among those' * bool(self.cohort)}")
        if not len(reduced.rows):
            raise LinkcastError(
                f"No link joins two nodes that {' and '.join(tests)}. "
                "Lower --min-degree, or leave --cohort out."
            )
        kept, known = reduced.present.sum(), graph.present.sum()
        return (
            reduced,
            f"Kept the {kept:,} of {known:,} nodes that {' and '.join(tests)}, and still have a link.",
        )


def among(graph: Graph, keep: Mask) -> Graph:
    """The graph of the rows between these nodes. The others keep their numbers, but are absent."""
    rows, papers = graph.rows, graph.papers
    return replace(
        graph,
        nodes=replace(graph.nodes, listed=graph.nodes.listed & keep),
        rows=rows[keep[rows.source] & keep[rows.target]],
        papers=None if papers is None else papers.among(keep),
    )


def without_absent(graph: Graph) -> Graph:
    """The graph with only its present nodes, numbered anew."""
    kept, number = np.flatnonzero(graph.present), as_ids(np.cumsum(graph.present) - 1)
    columns = {it.name: getattr(graph.nodes, it.name) for it in fields(Nodes)}
    nodes = replace(graph.nodes, **{name: it[kept] for name, it in columns.items() if it is not None})
    rows = replace(graph.rows, source=number[graph.rows.source], target=number[graph.rows.target])
    if (papers := graph.papers) is not None:
        papers = replace(papers, authors=papers.authors._replace(indices=number[papers.authors.indices]))
    return replace(graph, nodes=nodes, rows=rows, papers=papers)


def _cohort(graph: Graph) -> tuple[Mask, str]:
    """The nodes of the first calendar year, or of the first time step, and its name."""
    time = times_of(graph)
    assert graph.clock is not None
    first = graph.clock.show(time.min())
    if graph.clock is Clock.STEPS:
        first, end = f"step {first}", np.nextafter(time.min(), np.inf)
    else:
        first = first[:4] if graph.clock is Clock.SECONDS else f"{np.floor(time.min()):.0f}"
        end = graph.clock.parse(f"{int(first) + 1:04}")
    members, early = np.zeros(graph.size, bool), graph.rows[time < end]
    members[early.source] = members[early.target] = True
    if graph.papers is not None:  # writing alone counts too
        members |= graph.papers.counts(graph.size, graph.papers.time < end) > 0
    return members, first
