"""Why one pair scores as it does."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from linkcast.api.text_files import Where
from linkcast.arrays import as_ids
from linkcast.graph import Pairs
from linkcast.io import writing_to
from linkcast.models import Scorer
from linkcast.ranking.blocks import score_pairs
from linkcast.ranking.connections import arrows, connecting_paths
from linkcast.ranking.link_scores import Chances
from linkcast.ranking.reasons import directions, reasons

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg", ".pdf")

_MOST_PATHS = 7
_ARROWS = {"-": " - ", ">": " -> ", "<": " <- ", "=": " <-> "}


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    source: Any
    target: Any
    score: float
    probability: float | None
    """None for a known link, or if it cannot be told."""
    linked: bool
    reason: str
    paths: list[tuple[Any, ...]]
    """The most telling paths from source to target, by name."""
    path_scores: list[float]
    """Each path's own score, where the model's score is a sum over paths; else empty."""
    contributions: pl.DataFrame
    """How far each kind of evidence moved the score from an average candidate's, if the model can tell."""
    _scorer: Scorer = field(kw_only=True)
    _ends: tuple[int, int] = field(kw_only=True)
    _path_lines: list[str] = field(kw_only=True)

    @classmethod
    def of(cls, scorer: Scorer, chances: Chances, source: int, target: int) -> "Explanation":
        graph = scorer.graph
        pair, _ = Pairs.group(as_ids([source]), as_ids([target]))
        scores, linked = score_pairs(scorer, pair), bool(graph.has_link(*pair.ends)[0])
        scored = scorer.best_paths(source, target, _MOST_PATHS)
        paths = list(scored) or connecting_paths(graph, source, target, *directions(scorer), _MOST_PATHS)
        moved = [(name, float(shares[0])) for name, shares in scorer.contributions(pair).items()]
        table = pl.DataFrame(moved, {"evidence": pl.String, "contribution": pl.Float64}, orient="row")
        lines = []
        for path in paths:
            first, *rest = graph.nodes.labels(np.array(path))
            lines.append(
                (f"{scored[path]:8.3g}  " if scored else "")
                + first
                + "".join(_ARROWS[way] + name for way, name in zip(arrows(graph, path), rest, strict=True))
            )
        chance = chances(pair.ends, scores)
        names = graph.nodes.ids(np.array([source, target]))
        return cls(
            source=names[0],
            target=names[1],
            score=float(scores[0]),
            probability=None if linked or chance is None else float(chance[0]),
            linked=linked,
            reason=reasons(scorer, pair)[0],
            paths=[tuple(graph.nodes.ids(np.array(path))) for path in paths],
            path_scores=list(scored.values()),
            contributions=table.sort(pl.col("contribution").abs(), descending=True),
            _scorer=scorer,
            _ends=(source, target),
            _path_lines=lines,
        )

    def lines(self) -> list[str]:
        chance = "" if self.probability is None else f", probability {self.probability:.2g}"
        known = " They are linked already." if self.linked else ""
        lines = [
            f"{self.source} and {self.target}: score {self.score:.4g}{chance}.{known}",
            f"Reason: {self.reason}",
        ]
        if self._path_lines:
            heading = "The top-scoring paths:" if self.path_scores else "The most telling paths:"
            lines += ["", heading, *(f"  {line}" for line in self._path_lines)]
        if len(self.contributions):
            lines += ["", "What moved the score, from that of an average candidate:"]
            lines += [f"  {amount:+6.2f}  {name}" for name, amount in self.contributions.iter_rows()]
        if weights := sorted(self._scorer.weights.items(), key=lambda it: -abs(it[1])):
            lines += ["", "The weights learned for the standardised features of links:"]
            lines += [f"  {weight:+6.2f}  {name}" for name, weight in weights]
        return lines

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def plot(self, path: Where | None = None) -> "Figure":
        """The paths as a figure, also written to a .png, .svg or .pdf `path` if given."""
        from linkcast.report.drawing import save
        from linkcast.report.paths import draw_paths

        best = list(self._scorer.best_paths(*self._ends, _MOST_PATHS + 1))
        figure = draw_paths(self._scorer.graph, *self._ends, *directions(self._scorer), _MOST_PATHS, best)
        if path is not None:
            with writing_to(path, PLOT_SUFFIXES) as temporary:
                save(figure, temporary, temporary.suffix[1:].lower())
        return figure
