"""What was read and how it tested, as facts and as sentences."""

from typing import TYPE_CHECKING, Any

from linkcast.cli.terminal import say
from linkcast.errors import counted

if TYPE_CHECKING:
    from linkcast.api.predictor import Predictor
    from linkcast.graph import Graph


def facts(graph: "Graph") -> dict[str, Any]:
    """Every input row is a link, merged into one, or skipped."""
    rows, nodes = graph.rows, graph.nodes
    dates = None
    if rows.time is not None and graph.clock is not None and len(rows):
        dates = [graph.clock.show(rows.time.min()), graph.clock.show(rows.time.max())]
    return {
        "nodes": graph.size,
        "links": graph.link_count,
        "kind": graph.kind,
        "sides": [int(nodes.on(side).sum()) for side in ("source", "target")] if graph.bipartite else None,
        "isolated_nodes": int((graph.degree == 0).sum()),
        "rows": len(rows) + sum(graph.reading.skipped.values()),
        "merged_rows": len(rows) - graph.link_count,
        "skipped_rows": dict(graph.reading.skipped),
        "dates": dates,
        "weighted": rows.weight is not None,
        "nonpositive_weights": 0 if rows.weight is None else int((rows.weight <= 0).sum()),
        "relations": len(graph.relations),
        "attributes": [] if nodes.table is None else nodes.table.columns,
        "features": 0 if nodes.features is None else nodes.features.shape[1],
        "layout": list(graph.reading.decisions),
    }


def summary_lines(graph: "Graph") -> list[str]:
    seen = facts(graph)
    traits = [
        seen["kind"],
        seen["sides"] and f"{counted(seen['sides'][0], 'source')} and {counted(seen['sides'][1], 'target')}",
        seen["weighted"] and "weighted",
        seen["dates"] and "dated {} to {}".format(*seen["dates"]),
        seen["relations"] and f"{counted(seen['relations'], 'type')} of link",
        seen["attributes"] and counted(len(seen["attributes"]), "attribute"),
        seen["features"] and counted(seen["features"], "feature"),
        seen["isolated_nodes"] and f"{counted(seen['isolated_nodes'], 'node')} without links",
    ]
    fates = [
        seen["merged_rows"] and f"{seen['merged_rows']:,} merged as repeats",
        *(f"{count:,} skipped ({cause})" for cause, count in seen["skipped_rows"].items()),
        seen["nonpositive_weights"]
        and f"{seen['nonpositive_weights']:,} kept with a zero or negative weight",
    ]
    size = f"{counted(seen['nodes'], 'node')} and {counted(seen['links'], 'link')}"
    lines = [f"Read {size}: {', '.join(filter(None, traits))}."]
    if any(fates):
        lines.append(f"Of {counted(seen['rows'], 'row')}, {', '.join(filter(None, fates))}.")
    return lines + seen["layout"]


def say_backtest(predictor: "Predictor") -> None:
    if predictor.backtest is None:
        say(f"There is no back-test, and probabilities are left empty: {predictor.withheld}")
        return
    headline, over_all, *method = predictor.backtest.sentences
    say(f"{headline} {over_all}", "bold")
    say(" ".join(method))
    say_probability(predictor)


def say_probability(predictor: "Predictor") -> None:
    if predictor.backtest is None or predictor.calibration is None:
        say(f"Probabilities are left empty: {predictor.withheld}")
    else:
        say(f"A probability is the chance that {predictor.backtest.chance_of}.")
