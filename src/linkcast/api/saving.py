"""A fitted model as one file, with its graph and its back-test. docs/model-files.md gives the format."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import polars as pl

from linkcast import progress
from linkcast.api.predictor import Predictor
from linkcast.arrays import Array, Csr
from linkcast.errors import LinkcastError
from linkcast.evaluation.backtest import Tested
from linkcast.evaluation.backtest_result import Backtest
from linkcast.evaluation.holdout import Holdout
from linkcast.evaluation.tuning import untuned
from linkcast.graph import Graph
from linkcast.io import check_output, limits, read
from linkcast.io.files import Where, open_file
from linkcast.models import Model, resolve
from linkcast.models.base import SECONDS_TO_BEST, spell
from linkcast.models.neural.base import NeuralModel
from linkcast.ranking.calibration import Calibration
from linkcast.storage.archive import MANIFEST, Reader, Writer

FORMAT = 1


@dataclass(frozen=True)
class _Saved:
    """What the manifest holds beside the format's version."""

    model: str
    seed: int
    holdout: Holdout
    graph: Graph
    state: Mapping[str, Array]
    backtest: Backtest | None
    calibration: Calibration | None
    withheld: str = Tested().withheld

    @property
    def tested(self) -> Tested:
        return Tested(self.backtest, self.calibration, self.withheld)


def save(predictor: Predictor, tested: Tested, path: Where) -> None:
    """Write the file whole, or leave the old one."""
    model, learned = untuned(predictor.model, predictor.state)
    spec = _full_spec(model)
    check_output(path, suffixes=(".linkcast",))
    state = {key: np.asarray(value) for key, value in learned.items() if key != SECONDS_TO_BEST}
    graph, writer = _with_plain_ids(predictor.graph), Writer()
    saved = _Saved(spec, int(predictor.seed), predictor.holdout, graph, state, *tested)
    try:
        manifest = writer.encode(saved)
    except TypeError as error:
        raise LinkcastError(f"{spec} cannot be saved: {error}, and a model file holds only arrays.") from None
    writer.write({"format": FORMAT, **manifest}, path)


def load(path: Where, graph: Any = None) -> Predictor:
    """Open a saved model. With `graph`, such as a newer edge list, score that without training again."""
    file = open_file(path)
    if not file.data.startswith(b"PK"):
        raise LinkcastError(
            f"{file.label} is not a saved model. `linkcast fit` and `model.save` write those."
        )
    with _refusing(file.label):
        if MANIFEST not in file.members:
            raise ValueError(f"it has no {MANIFEST}")
        reader = Reader(file)
        version = reader.decode(int, reader.manifest.pop("format"))
    if version > FORMAT:
        raise LinkcastError(
            f"{file.label} is in format {version}, from a newer linkcast; this one reads format {FORMAT}. "
            "Upgrade linkcast, or fit the model again."
        )
    with _refusing(file.label):
        reader.verify()
        _add_end_columns(reader.manifest["graph"].get("reading", {}))
        saved: _Saved = reader.decode(_Saved, reader.manifest)
        _check(saved)
        model = resolve(saved.model).chosen(saved.state)
    if isinstance(model, NeuralModel):
        model.require_torch()  # whose absence is no fault of the file's
    with _refusing(file.label):
        model.check(saved.graph)
        if graph is None:
            scorer = model.scorer(saved.graph, saved.state)
            return Predictor(model, scorer, saved.seed, saved.holdout, saved.tested)
    return _applied(saved, model, graph, file.label)


def _add_end_columns(reading: dict[str, Any]) -> None:
    """Release 0.1.0 stored the names of the ends' columns only within a sentence."""
    sentence = re.compile(r"Links join '([^'\\]+)' and '([^'\\]+)' \(--source, --target\)\.")
    found = next(filter(None, map(sentence.fullmatch, reading.get("decisions", []))), None)
    reading.setdefault("end_columns", list(found.groups()) if found else [])


def _applied(saved: _Saved, model: Model, data: Any, label: str) -> Predictor:
    if not model.transfers:
        raise LinkcastError(
            f"{model.name} learns about each node, so it holds for its own graph only. Fit it again."
        )
    old = saved.graph
    graph = (
        data
        if isinstance(data, Graph)
        else read(data, directed=old.directed or None, bipartite=old.bipartite or None)
    )
    model.check(graph)
    if not saved.state:  # nothing was learned, so the back-test can be that of the new graph
        holdout = saved.holdout if graph.clock == old.clock else replace(saved.holdout, horizon=None)
        return Predictor(model, model.scorer(graph, {}), saved.seed, holdout)
    for before, now in zip(_traits(old), _traits(graph), strict=True):
        if before != now:
            raise LinkcastError(
                f"{label} was fitted to a graph with {before}, and this one has {now}. "
                "Read it with the same options, or fit the model again."
            )
    with _refusing(label):
        scorer = model.scorer(graph, saved.state)
    progress.warn("The back-test and the probabilities are those of the graph that the model was fitted to.")
    return Predictor(model, scorer, saved.seed, saved.holdout, saved.tested)


def _traits(graph: Graph) -> list[str]:
    """What a learner's inputs depend on."""
    table, features = graph.nodes.table, graph.nodes.features
    columns = (
        []
        if table is None
        else [f"{c.name!r} ({'numbers' if c.dtype.is_numeric() else 'text'})" for c in table]
    )
    return [
        f"{graph.kind} links",
        f"times in {graph.clock}" if graph.dated else "no times",
        "no papers" if graph.papers is None else "papers",
        "no weights" if graph.rows.weight is None else "weights",
        f"the attributes {', '.join(columns)}" if columns else "no node attributes",
        "no features" if features is None else f"{features.shape[1]:,} features",
    ]


def _full_spec(model: Model) -> str:
    """The model with its defaults spelt out, so that a later change of them changes no saved model."""
    settings = {it.name: getattr(model, it.name) for it in fields(model) if it.repr}
    spelt = ",".join(f"{name}={spell(value)}" for name, value in settings.items() if spell(value))
    spec = f"{model.name}:{spelt}" if spelt else model.name
    try:
        if (again := resolve(spec)) == model or (type(again) is type(model) and again.spec == model.spec):
            return spec
    except LinkcastError:
        pass
    raise LinkcastError(
        f"{type(model).__name__} is not a built-in model, and a model file holds no code. "
        "Keep its `scorer.state` yourself."
    )


def _with_plain_ids(graph: Graph) -> Graph:
    """The graph with its names for ids, if those are objects that a file cannot hold."""
    try:
        Writer().encode(graph.nodes.own_ids)
    except TypeError:
        progress.warn(
            "A model file cannot hold ids of this type, so the loaded model will give them as text."
        )
        return replace(graph, nodes=replace(graph.nodes, own_ids=None))
    return graph


def _check(saved: _Saved) -> None:
    """Kernels check no bounds, so all that they will index by is checked here."""
    graph, calibration = saved.graph, saved.calibration
    nodes, rows, sides = graph.nodes, graph.rows, graph.nodes.on_target_side
    _require(saved.seed >= 0, "its seed")
    _require(_shaped(len(nodes), nodes.listed, sides, nodes.own_ids), "the nodes' shapes")
    _require(nodes.table is None or nodes.table.height == len(nodes), "the node table's shape")
    _require(_shaped(rows.source.size, *vars(rows).values()), "the links' shapes")
    if rows.relation is not None:
        _require(((rows.relation >= 0) & (rows.relation < len(graph.relations))).all(), "the links' types")
    _require(
        all(((end >= 0) & (end < len(nodes))).all() for end in (rows.source, rows.target)), "the links' ends"
    )
    _require((rows.source != rows.target).all(), "the links' ends")
    _require(
        _finite(rows.weight, rows.time) and graph.dated == (graph.clock is not None), "the weights and times"
    )
    if rows.time is not None and graph.clock is not None and len(rows):
        graph.clock.show(rows.time.min()), graph.clock.show(rows.time.max())
    if sides is not None:
        _require(
            not graph.directed and sides[rows.target].all() and not sides[rows.source].any(), "the two sides"
        )
    _require(nodes.names.dtype == pl.String or nodes.names.dtype.is_integer(), "the names")
    unique = all(nodes.names.filter(nodes.on(side)).is_unique().all() for side in ("source", "target"))
    _require(unique and not nodes.names.has_nulls(), "the names")
    if (features := nodes.features) is not None:
        _require(features.shape[0] == len(nodes) and features.shape[1] <= limits.NODES, "the features' shape")
        _require(features.dtype == np.float32 and _finite(features.data), "the features")
    if (papers := graph.papers) is not None:
        _require(
            _shaped(len(papers), papers.time, papers.team) and _finite(papers.time), "the papers' shapes"
        )
        _require(_lists(papers.words, len(papers), limits.NODES), "the papers' keywords")
        _require(_lists(papers.authors, len(papers), len(nodes)), "the papers' authors")
        _require(all(map(np.array_equal, papers.pairs(), (rows.source, rows.target))), "the papers' authors")
    if calibration is not None:
        knots = calibration.scores, calibration.log_odds
        _require(knots[0].size > 0 and _shaped(knots[0].size, *knots) and _finite(*knots), "the calibration")


def _lists(lists: Csr, rows: int, values: int) -> bool:
    indptr, indices = lists
    in_order = _shaped(rows + 1, indptr) and indptr[0] == 0 and (lists.sizes >= 0).all()
    return bool(in_order and _shaped(indptr[-1], indices) and ((indices >= 0) & (indices < values)).all())


def _shaped(length: int, *arrays: Array | pl.Series | None) -> bool:
    return all(array.shape == (length,) for array in arrays if array is not None)


def _finite(*arrays: Array | None) -> bool:
    return all(np.isfinite(array).all() for array in arrays if array is not None)


def _require(holds: object, part: str) -> None:
    if not holds:
        raise ValueError(f"something is wrong with {part}")


@contextmanager
def _refusing(label: str) -> Iterator[None]:
    """Whatever goes wrong while a file's contents are taken in is the file's fault."""
    try:
        yield
    except ImportError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        cause = error.__cause__ or error
        detail = f"it lacks {cause}" if isinstance(cause, KeyError) else str(cause).partition("\n")[0][:200]
        raise LinkcastError(
            f"{label} is cut short, altered or not a saved model: {detail.rstrip('.')}. "
            "Copy it again, or fit the model again."
        ) from error
