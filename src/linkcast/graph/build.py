"""Columns of names become a graph of numbered nodes."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from linkcast.arrays import Array, Floats, Ids, Mask, as_ids, csr_of, distinct, pack, run_starts
from linkcast.errors import LinkcastError
from linkcast.graph.clock import Clock
from linkcast.graph.graph import Graph, Reading, Rows
from linkcast.graph.nodes import Nodes, all_ascii, comparable, objects, places_in, python_ids
from linkcast.graph.papers import Papers
from linkcast.kernels.pool import map_blocks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_PER_BLOCK = 1 << 19


def build_graph(
    source: pl.Series,
    target: pl.Series,
    *,
    weight: Floats | None = None,
    time: Floats | None = None,
    clock: Clock = Clock.STEPS,
    undated: Mask | None = None,
    relation: pl.Series | None = None,
    directed: bool = False,
    bipartite: bool = False,
    nodes: pl.DataFrame | None = None,
    on_target_side: pl.Series | None = None,
    features: "csr_array | None" = None,
    reading: Reading | None = None,
    papers: Papers | None = None,
) -> Graph:
    """The graph of clean columns. `nodes` has ids first; `features` and `on_target_side` follow its rows.

    Nodes are numbered by name, so that the order of the input's rows changes no result.
    With `papers`, `source` lists their authors, paper by paper, and the rows are the pairs of those.
    """
    if directed and bipartite:
        raise LinkcastError("A graph is directed or bipartite, not both: keep --bipartite alone.")
    given = [source, target, source.clear() if nodes is None else nodes.to_series()]
    (source, target, listed), own = _as_names(given)
    if bipartite:
        if on_target_side is None:
            on_target_side = listed.is_in(target.implode()) if len(listed) else listed.is_null()
        left, (sources, left_rows) = _numbered(source, listed.set(on_target_side.fill_null(False), None))
        right, (targets, right_rows) = _numbered(target, listed.set(~on_target_side.fill_null(False), None))
        names, sides = pl.concat([left, right]), np.arange(len(left) + len(right)) >= len(left)
        targets += len(left)
        node_of_row = np.where(right_rows >= 0, right_rows + len(left), left_rows)
    else:
        (names, (sources, targets, node_of_row)), sides = _numbered(source, target, listed), None
    everyone = Nodes(names, np.zeros(len(names), bool), sides, own_ids=_own_ids(names, given, own))
    relations, (types,) = (pl.Series(), [None]) if relation is None else _numbered(relation)
    if papers is None:
        rows = Rows(sources, targets, weight, time, undated, types)
    else:
        papers = _written_by(papers, sources)
        rows = Rows(*papers.pairs(), time=None if time is None else papers.per_row(papers.time))
        everyone.listed[sources] = True  # authors who only write alone
        everyone.listed[rows.source] = everyone.listed[rows.target] = False

    reading = reading or Reading()
    loops = rows.source == rows.target
    if loops.any():
        everyone.listed[rows.source[loops]] = True
        rows = rows[~loops]
        reading = replace(reading, skipped={**reading.skipped, "self-loops": int(loops.sum())})
    if nodes is not None:
        everyone = _with_attributes(everyone, node_of_row, nodes[:, 1:], features)
    return Graph(everyone, rows, directed, None if time is None else clock, reading, papers, tuple(relations))


def _written_by(papers: Papers, authors: Ids) -> Papers:
    """The papers in order of time, with these nodes for their credits; one listed twice counts once."""
    lists = csr_of(distinct(pack(papers.authors.entry_rows, authors)), len(papers))
    return replace(papers, authors=lists, team=as_ids(lists.sizes))[np.argsort(papers.time, kind="stable")]


def _as_names(given: list[pl.Series]) -> tuple[tuple[pl.Series, ...], dict[str, Any] | None]:
    """Columns of ids as integers or text, and for Python objects the id that each name stands for."""
    if not any(column.dtype == pl.Object or column.dtype.is_nested() for column in given):
        return comparable(*given), None
    columns = [python_ids(column) for column in given]
    ids = {id for column in columns for id in column} - {None}
    spell = next((spell for spell in (str, repr) if len(set(map(spell, ids))) == len(ids)), None)
    if spell is None:
        raise LinkcastError("Two nodes print alike, so results could not tell them apart. Give plain ids.")
    name_of = {id: spell(id) for id in ids}
    names = tuple(pl.Series([name_of.get(id) for id in column], dtype=pl.String) for column in columns)
    return names, {name: id for id, name in name_of.items()}


def _own_ids(names: pl.Series, given: list[pl.Series], own: dict[str, Any] | None) -> pl.Series | None:
    if own is not None:
        return objects([own.get(name, name) for name in names])
    columns = [column.rename("id") for column in given if len(column)]
    if len({column.dtype for column in columns}) != 1 or columns[0].dtype == names.dtype:
        return None
    ids = pl.concat(columns).unique().drop_nulls()
    return ids.gather(places_in(ids, names))


def _numbered(*columns: pl.Series) -> tuple[pl.Series, list[Ids]]:
    """The distinct names in order, and each column as places among them, with -1 for null.

    Shorter names come first, which orders numbers alike whether they come as text or not.
    """
    names, codes = _factorized(pl.concat([column.rename("name") for column in columns]))
    key = [pl.col("name")]
    if names.dtype == pl.String:
        names = _one_spelling(names)
        key.insert(0, pl.col("name").str.len_bytes())
    ordered = names.to_frame().with_row_index().drop_nulls().sort(key)
    is_new = ordered["name"].ne_missing(ordered["name"].shift())
    place = np.full(len(names), -1, np.int32)
    place[ordered["index"].to_numpy()] = np.cumsum(is_new.to_numpy()) - 1
    ends = np.cumsum([len(column) for column in columns[:-1]])
    return ordered["name"].filter(is_new), np.split(place[codes], ends)


def _factorized(cells: pl.Series, seed: int = 0) -> tuple[pl.Series, Ids]:
    """The distinct values, and each cell's place among them.

    Sorting hashes is several times faster than a hash table, which misses the cache at every cell.
    """
    bits = np.uint64(len(cells).bit_length())
    keys = cells.hash(seed).to_numpy() << bits
    keys |= np.arange(len(cells), dtype=np.uint64)
    keys.sort()
    order = keys.astype(np.uint32) & np.uint32((1 << int(bits)) - 1)
    keys >>= bits
    starts = run_starts(keys)
    del keys  # each of these arrays outweighs the finished graph
    values = cells.gather(order[starts]).rechunk()
    codes = np.empty(len(cells), np.int32)
    codes[order] = np.cumsum(starts, dtype=np.int32) - np.int32(1)
    del order, starts

    def clashes_from(start: int) -> Array:
        block = slice(start, start + _CELLS_PER_BLOCK)
        return start + np.flatnonzero(
            values.gather(codes[block].view(np.uint32)).ne_missing(cells[block]).to_numpy()
        )

    clashes = np.concatenate([*map_blocks(clashes_from, range(0, len(cells) or 1, _CELLS_PER_BLOCK))])
    if len(clashes):  # unequal values whose hashes agree in the bits that were kept
        others, places = _factorized(cells.gather(clashes), seed + 1)
        codes[clashes] = places + len(values)
        values = pl.concat([values, others])
    return values, codes


def _one_spelling(names: pl.Series) -> pl.Series:
    """An accent is one character or two, by the program that saved it. A name met both ways is one name."""
    if all_ascii(names):
        return names
    composed = names.str.normalize("NFC")
    return composed.zip_with(composed.is_duplicated(), names)


def _with_attributes(
    nodes: Nodes, node_of_row: Ids, table: pl.DataFrame, features: "csr_array | None"
) -> Nodes:
    """Line the attribute rows up with the nodes; nodes without a row get empty ones."""
    count = len(node_of_row)
    row = np.full(len(nodes), count)
    used = np.flatnonzero(node_of_row >= 0)
    np.minimum.at(row, node_of_row[used], used)
    if features is not None:
        features = features.astype(np.float32)
        features.resize((count + 1, features.shape[1]))
        features = features[row]
    return replace(
        nodes,
        listed=nodes.listed | (row < count),
        table=pl.concat([table, table.clear(1)])[row] if table.width else None,
        features=features,
    )
