"""Graph files and matrices, mostly as other libraries write them."""

import json

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import io as scipy_io
from scipy import sparse

import linkcast as lc

WEIGHTED = [("Ana", "Bo & Co", 2.0), ("Ana", "Zoë", 0.5), ("Zoë", "Bo & Co", 3.0)]


def write_node_link(graph, path):
    path.write_text(json.dumps(nx.node_link_data(graph, edges="links")))


def by_igraph(format):
    def write(graph, path):
        other = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
        other.write(str(path), format)

    return write


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(
    "write",
    [
        nx.write_graphml,
        nx.write_gexf,
        nx.write_gml,
        nx.write_pajek,
        write_node_link,
        *map(by_igraph, ["graphml", "gml", "pajek"]),
    ],
)
def test_written_graphs_come_back(tmp_path, rows, kind, write):
    graph = kind()
    graph.add_weighted_edges_from(WEIGHTED)
    graph.add_node("Alone")
    write(graph, tmp_path / "graph")
    back = lc.read(tmp_path / "graph")
    assert (back.size, back.directed) == (4, graph.is_directed())
    order = tuple if back.directed else sorted
    assert {(*order(row[:2]), row[2]) for row in rows(back)} == {(*order(r[:2]), r[2]) for r in WEIGHTED}


GRAPHML = """<graphml><key id="l" for="node" attr.name="label"/><key id="t" for="node" attr.name="team">
<default>red</default></key><key id="x" for="node" attr.name="x"/><key id="m" attr.name="modularity_class"/>
<graph edgedefault="directed">
<node id="n0"><data key="l">Ana</data><data key="x">0.5</data><data key="m">1</data></node>
<node id="n1"><data key="l">Bo</data><data key="t">blue</data></node>
<node id="n2"><data key="l">Cy</data></node>
<edge source="n0" target="n1"/><edge source="n0" target="n1"/><edge source="n1" target="n2" directed="false"/>
</graph></graphml>"""


def test_labels_name_numbered_nodes_and_mixed_links_lead_both_ways(read, rows):
    assert rows(read(GRAPHML)) == [("Ana", "Bo"), ("Ana", "Bo"), ("Bo", "Cy"), ("Cy", "Bo")]
    assert rows(read(GRAPHML, name_by="id", directed=False)) == [("n0", "n1"), ("n0", "n1"), ("n1", "n2")]


def test_what_was_computed_from_the_links_is_no_attribute(read):
    graph = read(GRAPHML)
    assert graph.nodes.table.to_dict(as_series=False) == {"team": ["blue", "red", "red"]}
    assert "'modularity_class'" in " ".join(graph.reading.decisions)


def test_namesakes_stay_apart(read):
    labels = ["Ana", "Ana", *"bcdefghijk"]
    text = "*Vertices 12\n" + "".join(f'{n} "{name}"\n' for n, name in enumerate(labels, 1)) + "*Edges\n1 2\n"
    assert {"Ana (1)", "Ana (2)", "b"} < set(read(text).nodes.names)


def test_gml_with_repeated_links_and_raw_accents(read, rows):
    text = (
        'graph\n[\n node [ id 1 label "Zoë" ]\n node [ id 2 label "Bo" ]\n'
        + " edge [ source 1 target 2 ]\n" * 2
    )
    assert rows(read(text + "]")) == [("Zoë", "Bo")] * 2


def test_pajek_lists_matrices_and_two_modes(read, rows):
    assert rows(read("*Vertices 4\n*Edgeslist\n1 2 3 4\n2 3\n")) == [
        ("1", "2"),
        ("1", "3"),
        ("1", "4"),
        ("2", "3"),
    ]
    assert rows(read("*Network x\n*Vertices 2\n*Matrix\n0 5\n0 0\n")) == [("1", "2", 5)]
    two = read('*Vertices 3 1\n1 "Ana"\n2 "tea"\n3 "jam"\n*Edges\n2 1\n1 3\n')
    assert (two.kind, rows(two)) == ("bipartite", [("Ana", "jam"), ("Ana", "tea")])


def test_d3_links_may_point_at_places(read, rows):
    text = '{"nodes": [{"name": "Ana"}, {"name": "Bo"}], "links": [{"source": 1, "target": 0}]}'
    assert rows(read(text)) == [("Bo", "Ana")]


def test_matrix_market(tmp_path, read, rows):
    scipy_io.mmwrite(
        tmp_path / "m.mtx", sparse.coo_array([[0, 2, 0], [2, 0, 0], [0, 0, 0]]), symmetry="symmetric"
    )
    graph = lc.read(tmp_path / "m.mtx")
    assert (graph.kind, graph.size, rows(graph)) == ("undirected", 3, [("1", "2", 2)])
    general = read("%MatrixMarket matrix coordinate pattern general\n3 3 2\n2 1\n3 1 ")
    assert (general.kind, rows(general)) == ("directed", [("2", "1"), ("3", "1")])
    wide = read("%%MatrixMarket matrix coordinate real general\n1 2 1\n1 1 0.5\n")
    for form in ([[0, 2, 0], [2, 0, 3], [0, 3, 0]], [[0, 2, 0], [0, 0, 3], [0, 0, 0]]):
        scipy_io.mmwrite(tmp_path / "m.mtx", np.array(form))
        assert rows(lc.read(tmp_path / "m.mtx")) == [("1", "2", 2), ("2", "3", 3)]
    assert (wide.kind, wide.size, rows(wide)) == ("bipartite", 3, [("1", "1", 0.5)])


def test_numpy_and_scipy_files(tmp_path, rows):
    sparse.save_npz(tmp_path / "a.npz", sparse.csr_array([[0, 1, 0], [1, 0, 0], [0, 0, 0]]))
    np.save(tmp_path / "pairs.npy", np.array([[0, 1], [5, 1], [7, 5]]))
    assert (lc.read(tmp_path / "a.npz").size, rows(lc.read(tmp_path / "a.npz"))) == (3, [("0", "1")])
    assert rows(lc.read(tmp_path / "pairs.npy")) == [("0", "1"), ("5", "1"), ("7", "5")]


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n",
        "name;c;a;b\na;;;2\nb;1;2;\nc;;;1\n",
        '"a" "b" "c"\n"a" 0 2 0\n"b" 2 0 1\n"c" 0 1 0\n',
        "a,b,c\n0,2,0\n2,0,1\n0,1,0\n",
        "Who knows whom\n,a,b,c\na,-,2,\nb,,-,1\nc,,,-\n",
    ],
)
def test_labelled_adjacency_matrices(read, rows, text):
    assert rows(read(text)) == [("a", "b", 2), ("b", "c", 1)]


def test_matrices_with_numbers_for_labels_or_none(read, rows):
    assert rows(read(",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n")) == [("1", "2"), ("2", "3")]
    assert rows(read("0 1 0\n1 0 1\n0 1 0\n")) == [("0", "1"), ("1", "2")]
    assert rows(read("0 1 1\n1 2 1\n2 0 1\n")) == [("0", "1"), ("1", "2"), ("2", "0")]


def test_a_matrix_of_two_sides(read, rows):
    expected = [("Ana", "jam"), ("Ana", "tea"), ("Bo", "rye"), ("Cy", "tea"), ("Di", "tea")]
    body = ",tea,jam,rye\nAna,1,1,0\nBo,0,0,1\nCy,x,,\nDi,1,0,0\n"
    assert rows(read(body)) == rows(read("guest" + body, bipartite=True)) == expected
    with pytest.raises(lc.LinkcastError, match="--bipartite"):
        read("guest" + body)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GRAPHML[:-30], "GraphML or GEXF"),
        ('<graphml><graph><edge source="a"/></graph></graphml>', "lacks its 'target'"),
        ("graph [ node [ id 1 ] edge [ source 1 target 9 ] ]", "GML"),
        ("*Vertices 2\n*Edges\n1 3\n", "row 3"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 3\n", "MatrixMarket"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 3\n1 2\n", "MatrixMarket"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 5\0\n", "links.csv"),
        (",a,b\na,0,often\nb,1,0\n", "row 2: 'often'"),
        (",a,b\na,0,inf\nb,1,0\n", "between 'a' and 'b'"),
    ],
)
def test_damaged_files_are_refused(read, text, cause):
    with pytest.raises(lc.LinkcastError, match=r"links\.csv") as refusal:
        read(text)
    assert cause in str(refusal.value)
