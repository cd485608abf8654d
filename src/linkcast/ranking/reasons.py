"""A short, true reason per suggestion, in the user's own names, from the evidence that the score used."""

import numpy as np
import polars as pl
import polars.selectors as cs

from linkcast.arrays import Array, Csr, Ids
from linkcast.features.survey import GROUPS
from linkcast.graph import Graph, Pairs
from linkcast.kernels.paths import shared_neighbors, shortest_paths
from linkcast.models import Evidence, Scorer

_NAMED = 3
# Further than this a path says little, unless paths are all that the model knows.
_NEAR = 5
_LONGEST_VALUE = 30
_LATELY = 0.8
_ALIKE, _CONNECTED = (
    ("likeness", "surroundings"),
    ("paths", "similarity", "distance", "position", "diffusion"),
)


def reasons(scorer: Scorer, pairs: Pairs) -> pl.Series:
    """For each pair the first that holds of: a link in reverse, shared neighbours, similar attributes,
    a path, the target's recent activity, its popularity."""
    graph, evidence = scorer.graph, scorer.evidence
    found = pl.Series("reason", [None], pl.String).new_from_index(0, len(pairs))
    for needs, phrase in (
        (Evidence.PATHS, _reverse_link),
        (Evidence.PATHS | Evidence.ARROWS, _shared),
        (Evidence.ATTRIBUTES, _alike),
        (Evidence.PATHS | Evidence.ARROWS, _path),
        (Evidence.DATES, _active),
        (~Evidence(0), _popular),
    ):
        if evidence & needs and found.null_count():
            open_ = found.is_null().to_numpy()
            if (phrases := phrase(scorer, graph, pairs.where(open_))) is not None:
                found = found.scatter(np.flatnonzero(open_), phrases)
    return found


def directions(scorer: Scorer) -> tuple[Csr, Csr]:
    """The lists that the scorer's paths follow, from the source and from the target."""
    graph = scorer.graph
    if Evidence.PATHS in scorer.evidence:
        return graph.neighbors, graph.neighbors
    return graph.successors, graph.predecessors


def _reverse_link(scorer: Scorer, graph: Graph, pairs: Pairs) -> pl.Series | None:
    if not graph.directed:
        return None
    source, target = pairs.ends
    columns = {
        "back": graph.has_link(target, source),
        "u": graph.nodes.labels(source),
        "v": graph.nodes.labels(target),
    }
    return _phrase(columns, pl.when("back").then(pl.format("{} already links to {}", "v", "u")))


def _shared(scorer: Scorer, graph: Graph, pairs: Pairs) -> pl.Series | None:
    if graph.bipartite:
        return None
    count, named = shared_neighbors(*directions(scorer), graph.degree, pairs.sources, pairs.lists, _NAMED)
    rest = pl.when(pl.col("count") > _NAMED).then(pl.format(" and {} more", pl.col("count") - _NAMED))
    text = pl.format("{} shared: {}{}", "count", "names", rest.otherwise(pl.lit("")))
    return _phrase(
        {"count": count, "names": _joined(graph, named, ", ")}, pl.when(pl.col("count") > 0).then(text)
    )


def _path(scorer: Scorer, graph: Graph, pairs: Pairs) -> pl.Series:
    limit = _NEAR if scorer.evidence & (Evidence.DEGREES | Evidence.ATTRIBUTES) else graph.size
    steps, between = shortest_paths(*directions(scorer), *pairs.ends, limit, _NEAR - 1)
    via = (
        pl.when(pl.col("steps").is_between(2, _NEAR))
        .then(pl.format(", via {}", "names"))
        .otherwise(pl.lit(""))
    )
    text = pl.when(pl.col("steps") > 1).then(pl.format("{} steps away{}", "steps", via))
    return _phrase({"steps": steps, "names": _joined(graph, between, " then ")}, text)


def _alike(scorer: Scorer, graph: Graph, pairs: Pairs) -> pl.Series | None:
    """Attributes, where they raised the score, and by more than paths did."""
    moved = scorer.contributions(pairs)
    if not moved:
        return None
    own, around, *paths = (moved.get(GROUPS[group], np.zeros(len(pairs))) for group in _ALIKE + _CONNECTED)
    source, target = pairs.ends
    same = [pl.lit(None, pl.String)]
    for column in () if graph.nodes.table is None else graph.nodes.table.select(cs.string()).iter_columns():
        ours, theirs = pl.lit(column.gather(source)), pl.lit(column.gather(target))
        quotable = (ours == theirs) & ours.str.len_chars().is_between(1, _LONGEST_VALUE)
        same.append(pl.when(quotable).then(pl.format("same {} ({})", pl.lit(column.name), ours)))
    listed = pl.concat_str(same, separator=", ", ignore_nulls=True)
    text = (
        pl.when(~pl.col("led")).then(None)
        .when(listed != "").then(pl.format("similar attributes: {}", listed))
        .when("own").then(pl.lit("similar attributes"))
        .otherwise(pl.lit("similar attributes among their neighbours"))
    )  # fmt: skip
    return _phrase({"led": own + around > np.maximum(sum(paths), 0), "own": own >= around}, text)


def _active(scorer: Scorer, graph: Graph, pairs: Pairs) -> pl.Series | None:
    if graph.clock is None:
        return None
    seen = graph.last_seen[pairs.targets]
    times, which = np.unique(seen, return_inverse=True)
    lately = _among_targets(graph, graph.last_seen, _LATELY)
    texts = [
        f"recently active: last seen {graph.clock.show(time)}" if time >= lately and time > -np.inf else None
        for time in times
    ]
    return pl.Series(texts, dtype=pl.String).gather(which)


def _popular(scorer: Scorer, graph: Graph, pairs: Pairs) -> pl.Series:
    popular = pl.col("degree") > max(_among_targets(graph, graph.degree, 0.5), 1)
    text = pl.when(popular).then(pl.format("popular: {} links", "degree"))
    return _phrase({"degree": graph.degree[pairs.targets]}, text.otherwise(pl.lit("no close connection")))


def _among_targets(graph: Graph, per_node: Array, share: float) -> float:
    """A quantile over an even sample of the targets, cheap enough to take for every block."""
    sample = graph.targets[:: max(len(graph.targets) // 1000, 1)]
    return float(np.quantile(per_node[sample], share, method="lower"))


def _joined(graph: Graph, nodes: Ids, separator: str) -> pl.Series:
    """The names in each row of a matrix padded with -1."""
    columns = [
        graph.nodes.labels(np.maximum(column, 0)).set(pl.Series(column < 0), None) for column in nodes.T
    ]
    return pl.select(pl.concat_str(columns, separator=separator, ignore_nulls=True)).to_series()


def _phrase(columns: dict[str, object], text: pl.Expr) -> pl.Series:
    return pl.DataFrame(columns).select(text).to_series()
