"""The links of several files become one set of links, if they are alike."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError
from linkcast.graph.nodes import comparable
from linkcast.io.bibliography.papers import Bibliography
from linkcast.io.links import Links


def joined(parts: list[Links]) -> Links:
    """The links of several files as one."""
    first = parts[0]
    if len(parts) == 1:
        return first
    _check_all_links(parts)
    for part in parts:
        traits = {
            "layout": (part.bibliography is None) == (first.bibliography is None),
            "times": (part.time is None, part.clock) == (first.time is None, first.clock),
            "weights": (part.weight is None) == (first.weight is None),
            "direction or sides": (part.directed, part.bipartite) == (first.directed, first.bipartite),
        }
        if unlike := [trait for trait, same in traits.items() if not same]:
            raise LinkcastError(
                f"{first.label} and {part.label} differ in their {unlike[0]}. Give them alike."
            )
        if part.nodes is not None:
            raise LinkcastError(f"{part.label} is a whole graph, with its own nodes. Give it alone.")
    ends = comparable(*(end.rename("name") for part in parts for end in (part.source, part.target)))
    weight, time = (
        None if getattr(first, name) is None else np.concatenate([getattr(part, name) for part in parts])
        for name in ("weight", "time")
    )
    papers = [part.bibliography for part in parts if part.bibliography is not None]
    undated = [np.zeros(len(part.source), bool) if part.undated is None else part.undated for part in parts]
    types = [
        pl.repeat("", len(part.source), eager=True) if part.relation is None else part.relation
        for part in parts
    ]
    others = (
        it for part in parts[1:] for it in part.layout.sentences() if it not in first.layout.sentences()
    )
    return replace(
        first,
        label=", ".join(part.label for part in parts),
        source=pl.concat(ends[::2]),
        target=pl.concat(ends[1::2]),
        weight=weight,
        time=time,
        undated=np.concatenate(undated) if any(part.undated is not None for part in parts) else None,
        relation=pl.concat(types) if any(part.relation is not None for part in parts) else None,
        bibliography=Bibliography.concat(papers) if papers else None,
        skipped=dict(sum((Counter(part.skipped) for part in parts), Counter())),
    ).remarking(f"The rows of {len(parts):,} files are joined.", *dict.fromkeys(others))


def _check_all_links(parts: list[Links]) -> None:
    """A node table or an earlier output that is given without its flag would pass for more links."""
    results = [part for part in parts if part.is_result]
    if 0 < len(results) < len(parts):
        raise LinkcastError(
            f"{results[0].label} holds scores, which would be joined to the links as if they were true. "
            "To write to that file, give it as --out."
        )
    label_of = {part.heading: part.label for part in parts if part.heading is not None}
    if len(label_of) > 1:
        first, second, *_ = label_of.values()
        raise LinkcastError(
            f"{first} and {second} differ in their columns. A table of nodes goes to --nodes; "
            "if both hold links, give their positions with --source and --target."
        )
