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
        lambda graph, path: path.write_text(json.dumps(nx.adjacency_data(graph))),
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


@pytest.mark.parametrize(
    ("nodes", "ends", "expected"),
    [
        ([{"name": "Ana"}, {"name": "Bo"}], (1, 0), ("Bo", "Ana")),
        ([{"id": "Ana"}, {"id": "Bo"}], (1, 0), ("Bo", "Ana")),
        ([{"id": "1"}, {"id": "0"}], (1, 0), ("0", "1")),
        ([{"id": 1}, {"id": 2}, {"id": 3}], (1, 0), ("2", "1")),
        ([{"name": "2"}, {"name": "7"}, {"name": "1"}], (1, 2), ("7", "1")),
        ([{"id": 1}, {"id": 0}], (1, 0), ("1", "0")),
        ([{"id": "1"}, {"id": "2"}], (1, 2), ("1", "2")),
        ([{"id": "Ana"}, {"id": "Bo"}], ({"id": "Bo", "x": 1}, {"id": "Ana"}), ("Bo", "Ana")),
        ([{"name": "Ana"}, {"name": "Ana"}, {"name": "Bo"}], (1, 0), ("Ana (1)", "Ana (0)")),
        ([{"id": 5, "name": "Ana"}, {"id": 6, "name": "Bo"}], ("Bo", "Ana"), ("Bo", "Ana")),
    ],
)
def test_d3_links_point_at_ids_or_at_places(read, rows, nodes, ends, expected):
    graph = read(json.dumps({"nodes": nodes, "links": [{"source": ends[0], "target": ends[1]}]}))
    assert (rows(graph), graph.size) == ([expected], len(nodes))


def test_graphology_keeps_attributes_apart(read, rows):
    nodes = [{"key": key, "attributes": {"team": "red"}} for key in "abc"]
    edges = [{"key": "e", "source": "a", "target": "b", "attributes": {"weight": 3}}]
    graph = read(json.dumps({"options": {"type": "directed"}, "nodes": nodes, "edges": edges}))
    assert (graph.kind, graph.size, rows(graph)) == ("directed", 3, [("a", "b", 3)])


@pytest.mark.parametrize(
    "edge",
    [
        '><spells><spell start="2001" end="2002"/><spell start="2005"/></spells></edge>',
        '><slices><slice start="2001"/><slice start="2005"/></slices></edge>',
        '><spells><spell timestamp="2001"/><spell timestamp="2005"/></spells></edge>',
        '><timestamps><timestamp value="2001"/><timestamp value="2005"/></timestamps></edge>',
        ' timestamps="&lt;[2001.0, 2005.0]&gt;"/>',
        ' intervals="&lt;[2001, 2002]; [2005, Infinity]&gt;"/>',
        ' start="2001" end="2002"/><edge source="a" target="b" timestamp="2005"/>',
    ],
)
def test_each_spell_of_a_gexf_edge_is_a_dated_row(read, rows, edge):
    node = '<node id="a"><spells><spell start="1990"/></spells></node>'
    text = (
        f'<gexf><graph><nodes>{node}</nodes><edges><edge source="a" target="b"{edge}</edges></graph></gexf>'
    )
    assert rows(read(text)) == [("a", "b", 2001), ("a", "b", 2005)]


def test_yed_labels_name_the_nodes_of_nested_graphs(read, rows):
    def node(id, label, inner=""):
        text = f"<y:NodeLabel>{label}<y:LabelModel/></y:NodeLabel><y:NodeLabel>x</y:NodeLabel>"
        return f'<node id="{id}"><data key="d6">{text}</data>{inner}</node>'

    inner = node("n1::n0", "Bo") + node("n1::n1", "Cy") + '<edge source="n1::n0" target="n1::n1"/>'
    group = node("n1", "Team", f'<graph edgedefault="undirected">{inner}</graph>')
    text = f'<graphml><graph edgedefault="directed">{node("n0", "Ana")}{group}'
    graph = read(text + '<edge source="n0" target="n1::n0"/></graph></graphml>')
    assert (graph.kind, rows(graph)) == ("directed", [("Ana", "Bo"), ("Bo", "Cy"), ("Cy", "Bo")])


def test_pajek_projects_and_relations(read, rows):
    text = (
        "*Partition teams\n*Vertices 3\n1\n1\n2\n\n*Network people\n*Description 'x'\n*Vertices 3\n"
        '*Arcs :1 "likes"\n1 2\n*Arcs\n1: 2 3\n2: 3 1\n*Vector ages\n*Vertices 3\n31\n45\n50\n'
    )
    graph = read(text)
    assert rows(graph) == [("1", "2"), ("2", "3"), ("3", "1")]
    assert [graph.relations[it] for it in graph.rows.relation] == ["likes", "likes", "2"]


def test_a_mirrored_matrix_has_no_direction_whatever_it_declares(tmp_path, read, rows):
    ring = nx.to_scipy_sparse_array(nx.cycle_graph(150))
    scipy_io.mmwrite(tmp_path / "m.mtx", ring, symmetry="general")
    graph = lc.read(tmp_path / "m.mtx")
    assert (graph.kind, len(graph.rows)) == ("undirected", 150)
    assert lc.read(tmp_path / "m.mtx", directed=True).link_count == 300
    pajek = read("*Vertices 3\n*Matrix\n0 2 0\n2 0 1\n0 1 0\n")
    assert (pajek.kind, rows(pajek)) == ("undirected", [("1", "2", 2), ("2", "3", 1)])


@pytest.mark.parametrize("gap", ["", "NA", "NaN", "-"])
def test_gaps_in_a_matrix_are_no_links(read, rows, gap):
    square = ",a,b,c\na,_,2,_\nb,2,_,1\nc,_,1,_\n".replace("_", gap)
    assert rows(read(square)) == [("a", "b", 2), ("b", "c", 1)]
    ratings = ",tea,jam\nAna,4,_\nBo,_,2\nCy,5,3\n".replace("_", gap)
    expected = [("Ana", "tea", 4), ("Bo", "jam", 2), ("Cy", "jam", 3), ("Cy", "tea", 5)]
    assert rows(read(ratings)) == rows(read("guest" + ratings, bipartite=True)) == expected
    with pytest.raises(lc.LinkcastError, match="bipartite=True"):
        read("guest" + ratings)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_networkx_edge_lists_keep_their_attributes(tmp_path, rows, delimiter):
    graph = nx.Graph()
    graph.add_edge("a", "b", note="x, y: {z}", weight=np.float64(2.5), when="2021-01-31")
    graph.add_edge("b", "c", weight=1e-3, when="2021-02-01")
    nx.write_edgelist(graph, tmp_path / "edges", delimiter=delimiter)
    assert rows(lc.read(tmp_path / "edges")) == [("a", "b", 2.5, 1612051200), ("b", "c", 1e-3, 1612137600)]


def test_a_networkx_edge_list_of_names_with_spaces_is_refused(read):
    with pytest.raises(lc.LinkcastError, match=r"row 2: .* another delimiter"):
        read("Ana Bo {}\nAna Lima Bo {}\n")


@pytest.mark.parametrize("name", ["net.sif", "net.txt"])
@pytest.mark.parametrize("mark", [" ", "\t"])
def test_sif_lines_have_any_number_of_targets(saved, rows, name, mark):
    many = [f"t{number}" for number in range(40)]
    lines = [["a", "pp", "b", "c"], ["alone"], *[["b", "pd", "c"]] * 9000, ["c", "pp", *many]]
    graph = lc.read(saved("".join(mark.join(line) + "\n" for line in lines), name))
    assert set(rows(graph)) == {("a", "b"), ("a", "c"), ("b", "c"), *(("c", it) for it in many)}
    assert (graph.size, graph.relations) == (44, ("pd", "pp"))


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
        ",a,b,c,Total\na,0,2,0,2\nb,2,0,1,3\nc,0,1,0,1\nTotal,2,3,1,6\n",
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


def test_matrices_whose_column_labels_r_has_changed(read, rows):
    assert rows(read('"","V1","V2"\n"1",0,1\n"2",1,0\n')) == [("1", "2")]
    assert rows(read('"","Ana.Lee","Bo"\n"Ana Lee",0,1\n"Bo",1,0\n')) == [("Ana Lee", "Bo")]


def test_a_cross_table_of_one_kind_of_node_is_asked_about(read):
    text = ",b,c,d\na,1,0,0\nb,0,1,0\nc,0,0,1\n"
    with pytest.raises(lc.LinkcastError, match="bipartite=False if each is one node"):
        read(text)
    assert (read(text, bipartite=False).size, read(text, bipartite=True).size) == (4, 6)


def test_a_matrix_of_two_sides(read, rows):
    expected = [("Ana", "jam"), ("Ana", "tea"), ("Bo", "rye"), ("Cy", "tea"), ("Di", "tea")]
    body = ",tea,jam,rye\nAna,1,1,0\nBo,0,0,1\nCy,x,,\nDi,1,0,0\n"
    assert rows(read(body)) == rows(read("guest" + body, bipartite=True)) == expected
    with pytest.raises(lc.LinkcastError, match="bipartite=True"):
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
