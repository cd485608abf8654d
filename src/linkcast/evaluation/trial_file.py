"""Trials as plain NumPy arrays, so that a split can be used again, here or in another tool."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from linkcast.arrays import Array, as_ids
from linkcast.errors import LinkcastError
from linkcast.evaluation.trial import ProtocolName, Trial
from linkcast.graph import Graph, Pairs, Split
from linkcast.graph.labels import Labelled
from linkcast.graph.reduction import among
from linkcast.graph.split import between

_FORMAT = 1
_PARTS = ("test", "validation", "training")


def arrays_of(graph: Graph, trials: Sequence[Trial]) -> dict[str, Array]:
    about = {
        "format": _FORMAT,
        "graph": _fingerprint(graph),
        "trials": [
            {"protocol": it.protocol, "period": it.period, "statistics": it.statistics, "notes": it.notes}
            for it in trials
        ],
    }
    arrays = {"about": _text(about), "names": _text(_names(graph))}
    for repeat, trial in enumerate(trials):
        arrays[f"observed_{repeat}"] = np.column_stack(trial.observed.links)
        arrays[f"listed_{repeat}"] = trial.observed.nodes.listed
        if trial.by_target is not None:
            arrays[f"by_target_{repeat}"] = trial.by_target
        for part in _PARTS:
            if (labelled := getattr(trial, part)) is not None:
                arrays[f"{part}_{repeat}"] = np.column_stack([*labelled.pairs.ends, labelled.is_link])
    return arrays


def trials_of(graph: Graph, arrays: Mapping[str, Array], label: str) -> list[Trial]:
    """Raises KeyError or ValueError for arrays that `arrays_of` did not write."""
    about = json.loads(arrays["about"].tobytes())
    if about["format"] != _FORMAT:
        raise LinkcastError(f"{label} was saved by another version of linkcast. Save the split again.")
    if about["graph"] != _fingerprint(graph):
        raise LinkcastError(
            f"{label} was saved from another graph: the nodes, links, dates or kind differ. "
            "Give the same graph with the same flags, or save a new split."
        )
    _require(len(about["trials"]) > 0, "it holds no split")
    return [_trial(graph, arrays, repeat, facts) for repeat, facts in enumerate(about["trials"])]


def _trial(graph: Graph, arrays: Mapping[str, Array], repeat: int, facts: Mapping[str, Any]) -> Trial:
    _require(facts["protocol"] in get_args(ProtocolName), "unknown protocol")
    links = _checked(arrays[f"observed_{repeat}"], graph, 2)
    listed = arrays[f"listed_{repeat}"].astype(bool).reshape(graph.size)
    if facts["period"] is None:
        observed, period = (
            Split.hiding(graph, ~np.isin(graph.link_keys, graph.keys_of(*links.T))).observed,
            None,
        )
    else:
        period = since, cut = float(facts["period"][0]), float(facts["period"][1])
        observed = Split.at_time(between(graph, since, np.inf), cut).observed
        if observed.link_count > len(links):  # the split was reduced
            observed = among(observed, np.isin(np.arange(graph.size), links))
    observed = replace(observed, nodes=replace(observed.nodes, listed=listed))

    parts = {}
    for part in _PARTS:
        if (name := f"{part}_{repeat}") in arrays:
            source, target, is_link = _checked(arrays[name], graph, 3).T
            _require(
                bool(observed.is_legal(source, target).all()), f"{name} holds a pair of the training graph"
            )
            _require(bool((np.diff(source) >= 0).all()), f"{name} is out of order")
            parts[part] = Labelled(Pairs.group(source, target)[0], is_link > 0)
    test, by_target = parts.pop("test"), arrays.get(f"by_target_{repeat}")
    _require(bool(test.is_link.any() and not test.is_link.all()), "the test lacks links or non-links")
    return Trial(
        facts["protocol"],
        observed,
        test,
        None if by_target is None else by_target.astype(bool).reshape(len(test.pairs)),
        parts.get("validation"),
        parts.get("training"),
        period,
        dict(facts["statistics"]),
        tuple(map(str, facts["notes"])),
    )


def _checked(rows: Array, graph: Graph, width: int) -> Array:
    _require(rows.dtype.kind == "i" and rows.shape[1:] == (width,), "an array has the wrong shape")
    _require(bool(((rows >= 0) & (rows < graph.size)).all()), "a node number is out of range")
    return as_ids(rows)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _names(graph: Graph) -> list[str]:
    return graph.nodes.labels(np.arange(graph.size)).to_list()


def _text(value: object) -> Array:
    """JSON as bytes: an array of text would give every name the room of the longest."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _fingerprint(graph: Graph) -> str:
    """The same for the same graph, in whatever order its rows came."""
    digest = hashlib.sha256(_text([graph.kind, _names(graph)]).tobytes())
    digest.update(graph.link_keys.tobytes())
    if (time := graph.rows.time) is not None:
        digest.update(time[np.lexsort((time, graph.link_of_row))].tobytes())
    return digest.hexdigest()
