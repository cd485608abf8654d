"""`compare`: several methods on the same hidden links."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from linkcast import progress
from linkcast.api.comparison import Comparison
from linkcast.api.model_sets import MODEL_SETS
from linkcast.errors import LinkcastError, require_whole
from linkcast.evaluation.baselines import baselines
from linkcast.evaluation.contest import (
    CHANCE,
    POPULARITY,
    Contest,
    run_models,
    settle,
    with_close_calls_repeated,
)
from linkcast.evaluation.hiding import Ends, Hiding, Moment
from linkcast.evaluation.protocols import LabelsName, Protocol
from linkcast.evaluation.trial import ProtocolName, Trial
from linkcast.evaluation.trial_file import trials_of
from linkcast.evaluation.tuning import TRIALS, Tuned, mirroring
from linkcast.graph import Graph
from linkcast.graph.reduction import Reduction
from linkcast.io import read, read_pairs
from linkcast.io.files import Where, open_file
from linkcast.models import Model, resolve

QUICK_LEARNERS = ("logistic", "auto")


def compare(
    graph: Any,
    models: Iterable[Any] | Mapping[str, Any] | str | Model | None = None,
    *,
    protocol: ProtocolName | None = None,
    repeats: int = 1,
    top: int | None = None,
    metric: str | None = None,
    seed: int = 0,
    since: Moment = None,
    split_at: Moment = None,
    until: Moment = None,
    at_random: bool = False,
    keep_connected: bool = False,
    test_share: float | None = None,
    test: Any = None,
    negatives: Any = None,
    labels: LabelsName = "past",
    sample: int | None = None,
    split: Where | Comparison | None = None,
    min_degree: int | None = None,
    cohort: bool | None = None,
    tune: bool | int = False,
) -> Comparison:
    """Hide links, fit each model on the rest, and measure how well it finds them.

    Args:
        graph: A graph, or anything that `read` takes.
        models: Names, `Model`s, scikit-learn classifiers or functions of (graph, source, target); a mapping
            gives them names. By default a quick set; 'paper' is the path-score paper's.
            Popularity and chance are always added.
        protocol: 'ranking' (the default), 'sampled', 'hard' or 'two-hop'.
        repeats: How many splits and seeds to average over.
        top, metric: The k of the metrics, and the metric that the verdict goes by.
        since, split_at, until: The first time to use, the first to hide, and the last to use.
        at_random, keep_connected: Ignore dates; and hide no link that holds the graph together.
        test_share: How much to hide. By default a tenth of the links, or the latest fifth of dated rows.
        test, negatives: Your own links to find, and non-links to rank them against.
        labels: 'same-period' trains on other sources' hidden links, under 'two-hop'.
        sample: The most sources to test.
        split: An earlier comparison, or the file of its `save_split`, whose splits to use again.
        min_degree, cohort: Keep only the nodes with so many observed links, and those of the first year.
        tune: Search each model's settings within the observed graph. A number says how many to try.
    """
    require_whole("seed", seed, 0)
    require_whole("repeats", repeats, 1)
    graph, reduction = read(graph), Reduction(min_degree, cohort)
    if graph.reading.unreduced and not reduction:
        graph, reduction = graph.reading.unreduced
    # A misspelt model is refused before the splits are made, but the default set depends on them.
    entrants = {} if models is None else named(models)
    if split is None:
        own_links = _ends(test, graph, are_links=True)
        hiding = Hiding(since, split_at, until, at_random, keep_connected, test_share, own_links, reduction)
        name = protocol or ("ranking" if negatives is None else "sampled")
        rules = Protocol(name, hiding, _ends(negatives, graph), labels, sample)
        trials = [_light(rules.trial(graph, np.random.default_rng([seed, 3, it]))) for it in range(repeats)]
    else:
        trials = _reused(split, graph)
        others = (since, split_at, until, test_share, test, negatives, sample, min_degree, cohort or None)
        agrees = protocol in (None, trials[0].protocol) and repeats in (1, len(trials))
        agrees &= labels == "past" or trials[0].labels is not None
        if not agrees or at_random or keep_connected or any(it is not None for it in others):
            raise LinkcastError(
                "A saved split fixes the protocol, the repeats and the hidden links. Leave those options out."
            )
    top, metric = settle(trials[0], top, metric)
    if models is None:
        entrants = named([*(it.spec for it in baselines(trials[0].observed)), *QUICK_LEARNERS])
    if tune:
        inner = mirroring(trials[0])
        count = TRIALS if tune is True else tune
        entrants = {name: Tuned(it, count, inner, top, metric) for name, it in entrants.items()}
    for note in trials[0].notes:
        progress.note(note)
    first = Contest(trials, run_models(trials, entrants, top, seed), top, metric)
    return Comparison(trials, with_close_calls_repeated(first, entrants, seed), top, metric, graph, seed)


def named(models: Any) -> dict[str, Model]:
    """The models under the names that the table shows: as spelt, where they were given as text."""
    if isinstance(models, str) or hasattr(models, "get_params") or not isinstance(models, Iterable):
        models = [models]
    found: dict[str, Model] = {}
    for name, given in models.items() if isinstance(models, Mapping) else _with_sets_spelt_out(models):
        if isinstance(given, str) and given == CHANCE:
            continue
        model = resolve(given)
        stem = label = str(name if name is not None else given if isinstance(given, str) else model.spec)
        if stem == CHANCE or (stem == POPULARITY and model != resolve(POPULARITY)):
            raise LinkcastError(f"{stem!r} names a baseline that every table holds. Choose another name.")
        copies = 1
        while label in found and found[label] != model:
            copies += 1
            label = f"{stem} ({copies})"
        found[label] = model
    return {**found, POPULARITY: resolve(POPULARITY)}


def _with_sets_spelt_out(models: Iterable[Any]) -> Iterator[tuple[str | None, Any]]:
    for given in models:
        yield from (
            MODEL_SETS[given].items() if isinstance(given, str) and given in MODEL_SETS else [(None, given)]
        )


def _ends(pairs: Any, graph: Graph, are_links: bool = False) -> Ends | None:
    if pairs is None:
        return None
    source, target = read_pairs(pairs, graph, are_links=are_links)
    return graph.nodes.find(source, "source"), graph.nodes.find(target, "target")


def _light(trial: Trial) -> Trial:
    """Without the neighbour lists that making it cached, which many repeats would pile up."""
    return replace(trial, observed=replace(trial.observed))


def _reused(split: Where | Comparison, graph: Graph) -> list[Trial]:
    if isinstance(split, Comparison):
        return trials_of(graph, split.split_arrays(), "That comparison's split")
    file = open_file(split)
    try:
        if not file.members:  # which also refuses an archive that unpacks beyond reason
            raise ValueError("it is no .npz file")
        with np.load(io.BytesIO(file.data)) as arrays:
            return trials_of(graph, arrays, file.label)
    except LinkcastError:
        raise
    except Exception as error:
        raise LinkcastError(
            f"{file.label} is not a split that --save-split wrote, or is damaged ({error}). "
            "For a table of your own test links, use --test."
        ) from error
