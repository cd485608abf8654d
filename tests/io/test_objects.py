"""Frames, arrays and other libraries' graphs, whose ids keep their types."""

from datetime import date

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import linkcast as lc

PATH = [(10, 20), (20, 30)]
COLUMNS = {"target": [20, 30], "source": [10, 20]}


@pytest.mark.parametrize(
    "data",
    [
        PATH,
        set(PATH),
        zip([10, 20], [20, 30], strict=True),
        np.array(PATH),
        [np.array(pair) for pair in PATH],
        COLUMNS,
        [{"from": u, "to": v} for u, v in PATH],
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pd.DataFrame(COLUMNS),
        pd.DataFrame(PATH),
        pd.DataFrame(COLUMNS, dtype=object),
        pd.DataFrame(COLUMNS).groupby(["source", "target"]).size().to_frame("n"),
        pd.DataFrame({"source": [10, 20, 5], "target": [20, 30, None]}),
        pa.table(COLUMNS),
        nx.Graph(PATH),
        nx.Graph(PATH).edges(data=True),
        igraph.Graph.from_networkx(nx.Graph(PATH)),
    ],
    ids=lambda data: type(data).__name__,
)
def test_integer_ids_stay_integers(rows, data):
    graph = lc.read(data)
    assert rows(graph) == PATH
    assert graph.nodes.ids(np.arange(3)).dtype.is_integer()


@pytest.mark.parametrize(
    "ids",
    [
        [(0, 0), (0, 1), (1, "x")],
        [1, "1", 2.5],
        [" a", "a", "a "],
        [0.5, 1.0, 2.0],
        [2**130, 1, 2],
        [2**64 - 1, 1, 2],
        [date(2020, 1, day) for day in (1, 2, 3)],
        [frozenset([1]), frozenset([2]), b"three"],
    ],
    ids=str,
)
def test_results_come_back_under_the_callers_ids(ids):
    first, middle, last = ids
    for data in (nx.path_graph(ids), [(first, middle), (middle, last)]):
        model = lc.fit(data, "common_neighbors")
        top = model.predict(top=1, details=False)
        found = set(zip(top["source"].to_list(), top["target"].to_list(), strict=True))
        assert {(repr(u), repr(v)) for u, v in found} == {
            (repr(first), repr(last)),
            (repr(last), repr(first)),
        }
        assert model.score([(first, last), (middle, last)]).tolist() == [1, 0]


@pytest.mark.parametrize("dtype", [pl.Int16, pl.UInt64, pl.Float64, pl.Categorical, pl.Enum(["3", "1", "2"])])
def test_a_frames_id_type_is_kept(dtype):
    frame = pl.DataFrame({"source": ["1", "2"], "target": ["2", "3"]}).cast(dtype)
    model = lc.fit(frame, "common_neighbors")
    assert model.predict(details=False)["target"].dtype == dtype
    assert model.score([(1, 3)]).tolist() == model.score([("1", "3")]).tolist() == [1]


def test_networkx_attributes_direction_and_repeats(rows):
    graph = nx.MultiDiGraph()
    graph.add_edges_from([("a", "b", {"weight": 2, "year": 2001}), ("a", "b", {"year": 2002})])
    graph.add_nodes_from([("a", {"age": 30, "tags": ["x", "y"]}), ("c", {"age": 41.5})])
    nx.set_node_attributes(graph, {"a": [1, 0], "b": np.array([0, 2]), "c": (0, 0)}, "vector")
    read = lc.read(graph)
    assert (read.kind, rows(read)) == ("directed", [("a", "b", 1, 2002), ("a", "b", 2, 2001)])
    assert read.nodes.table.rows() == [(30, "x, y"), (None, None), (41.5, None)]
    assert read.nodes.features.toarray().tolist() == [[1, 0], [0, 2], [0, 0]]
    assert rows(lc.read(nx.Graph([(1, 2)]), directed=True)) == [(1, 2), (2, 1)]


def test_two_sides_come_from_the_attribute_or_from_the_links(rows):
    women = nx.davis_southern_women_graph()
    graph = lc.read(women)
    assert set(graph.nodes.ids(graph.sources)) == set(women.graph["top"])
    bought = [("Ana", "tea"), ("Bo", "jam"), ("Bo", "tea"), ("Cy", "rye")]
    assert rows(lc.read(nx.Graph(bought), bipartite=True)) == bought
    assert rows(lc.read(igraph.Graph.Bipartite([1, 0, 1], [(0, 1), (1, 2)]))) == [(1, 0), (1, 2)]
    with pytest.raises(lc.LinkcastError, match="not two-sided"):
        lc.read(nx.cycle_graph(3), bipartite=True)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.lil_matrix, pd.DataFrame])
def test_matrices(rows, form):
    def read(matrix, **options):
        graph = lc.read(form(np.pad(matrix, (0, 2))), **options)
        return graph.kind, graph.size, rows(graph)

    mirrored = [[0, 2, 0], [2, 0, 0], [0, 0, 0]]
    assert read(mirrored) == read(np.triu(mirrored)) == ("undirected", 5, [(0, 1, 2)])
    assert read(mirrored, directed=True) == ("directed", 5, [(0, 1, 2), (1, 0, 2)])
    assert read(mirrored, bipartite=True) == ("bipartite", 10, [(0, 1, 2), (1, 0, 2)])
    assert read([[0, 1, 0], [0, 0, 1], [1, 0, 0]]) == ("directed", 5, [(0, 1), (1, 2), (2, 0)])


def test_pandas_adjacency_and_cross_tables(rows):
    assert rows(lc.read(nx.to_pandas_adjacency(nx.Graph(PATH)))) == PATH
    bought = pd.DataFrame({"who": ["Ana", "Bo", "Bo", "Cy"], "what": ["tea", "jam", "tea", "tea"]})
    assert rows(lc.read(pd.crosstab(bought["who"], bought["what"]), bipartite=True)) == rows(lc.read(bought))


def test_pytorch_geometric(rows):
    torch = pytest.importorskip("torch")
    geometric = pytest.importorskip("torch_geometric.data")
    index = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    graph = lc.read(
        geometric.Data(x=torch.eye(4), edge_index=index, edge_weight=torch.tensor([2.0, 2, 3, 3]))
    )
    assert (graph.kind, graph.size, rows(graph)) == ("undirected", 4, [(0, 1, 2), (1, 2, 3)])
    assert (graph.nodes.features.toarray() == np.eye(4)).all()
    assert lc.read(index).link_count == 2

    shop = geometric.HeteroData()
    shop["user"].x, shop["item"].num_nodes = torch.ones(3, 2), 3
    shop["user", "buys", "item"].edge_index = shop["item", "rev_buys", "user"].edge_index = index
    graph = lc.read(shop)
    assert (graph.kind, graph.link_count, graph.nodes.features.sum(axis=1).tolist()) == (
        "bipartite",
        4,
        [2] * 3 + [0] * 3,
    )

    events = geometric.TemporalData(src=index[0], dst=index[1], t=torch.tensor([1, 2, 3, 4]))
    assert rows(lc.read(events)) == [(0, 1, 1), (1, 0, 2), (1, 2, 3), (2, 1, 4)]


@pytest.mark.parametrize(
    "data",
    [
        None,
        5,
        [],
        [1, 2],
        [(1, 2), (3,)],
        {"a": ["b"], "b": ["c"]},
        [({}, 1)],
        np.zeros((2, 2, 2)),
        nx.Graph(),
        pl.DataFrame(),
        pd.DataFrame(),
    ],
    ids=lambda data: type(data).__name__,
)
def test_other_things_are_refused(data):
    with pytest.raises(lc.LinkcastError):
        lc.read(data)


def test_a_graph_passes_through_but_takes_no_options():
    graph = lc.read(PATH)
    assert lc.read(graph) is graph
    with pytest.raises(lc.LinkcastError, match="graph already"):
        lc.read(graph, directed=True)
