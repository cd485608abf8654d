"""Node tables, features, pair files and lists of names."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import linkcast as lc
from linkcast.io import read_names, read_pairs
from linkcast.storage.archive import Writer

LINKS = "source,target\nAna,Bo\nBo,Cy\n"


def described(graph):
    return dict(zip(graph.nodes.names, graph.nodes.table.rows(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "id,age,team\nAna,30.5,red\nBo,NA,blue\nDi,41,\n",
        "Ana,30.5,red\nBo,,blue\nDi,41,\n",
        "Di,41,\nAna,30.5,red\nBo,,blue\n",
        "Staff;;\n;;\nWho;Age;Team\nAna;30,5;red\nBo;;blue\nDi;41;\nAna;30,5;red\n",
        ",age,team,name\n0,30.5,red,Ana\n1,,blue,Bo\n2,41,,Di\n",
        "# id\tage\tteam\nAna\t30.5\tred\nBo\tNaN\tblue\nDi\t41\t\n",
        "id,age,Degree,team\nAna,30.5,1,red\nBo,,2,blue\nDi,41,0,\n",
    ],
)
def test_node_tables(read, saved, text):
    graph = read(LINKS, nodes=saved(text, "nodes.csv"))
    assert described(graph) == {
        "Ana": (30.5, "red"),
        "Bo": (None, "blue"),
        "Cy": (None, None),
        "Di": (41, None),
    }


@pytest.mark.parametrize(
    "text", ["id\nAna\nDi Lima\n", "Di Lima\nAna\n", "person\nDi Lima\n\nAna", "account_id\nAna\nDi Lima"]
)
def test_a_node_table_may_be_just_its_ids(read, saved, text):
    graph = read(LINKS, nodes=saved(text, "nodes.csv"))
    assert (set(graph.nodes.names), graph.nodes.table) == ({"Ana", "Bo", "Cy", "Di Lima"}, None)


@pytest.mark.parametrize("text", ["Di,US\nAna,US\nBo,FR\n", "Ana,US\nBo,ID\nDi,FR\n"])
def test_a_node_table_without_a_header_loses_no_row(read, saved, text):
    assert read(LINKS, nodes=saved(text, "nodes.csv")).nodes.table.to_series().count() == 3


def test_node_tables_in_python(read):
    ages = pd.DataFrame({"age": [3, 1]}, index=[30, 10])
    assert described(lc.read([(10, 20)], nodes=ages)) == {10: (1,), 20: (None,), 30: (3,)}
    assert described(read("10,20\n", nodes=ages)) == {"10": (1,), "20": (None,), "30": (3,)}
    assert lc.read([(0, 1)], nodes=range(5)).size == 5


def test_ids_meet_across_files_that_spell_them_a_little_differently(read, saved):
    graph = read("José,O'Neil\n12,José\n", nodes=saved("id,n\nJose\u0301,1\nO’Neil,2\n12.0,3\n", "nodes.csv"))
    assert described(graph) == {"José": (1,), "O'Neil": (2,), "12": (3,)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,age\nAna,1\nBo,2\nAna,3\n", "row 4: 'Ana' is also in row 2"),
        ("id,age\nAna,inf\n", "row 2: 'inf'"),
        ("id,age\n" + "".join(f"n{n},{n}\n" for n in range(20)) + "Ana,#REF!\n", "row 22: '#REF!'"),
        ("id,stars\nAna,1\nBo,#DIV/0!\n", "row 3: '#DIV/0!'"),
        ("id,age\n1,30\n2,40\n", "No id in"),
        ("id,team\nAna,red, mostly\nBo,blue\n", "row 2: 'mostly'"),
        ("id,age\n", "lists no nodes"),
    ],
)
def test_bad_node_tables(read, saved, text, cause):
    with pytest.raises(lc.LinkcastError, match=r"nodes\.csv") as refusal:
        read(LINKS, nodes=saved(text, "nodes.csv"))
    assert cause in str(refusal.value)


def test_two_sides_that_share_ids_need_a_side_column(read, saved):
    shop = "user,item\n1,1\n1,2\n"
    with pytest.raises(lc.LinkcastError, match=r"'1' is a node on both sides.*'side'"):
        read(shop, bipartite=True, nodes=saved("id,age\n1,30\n", "nodes.csv"))
    nodes = saved("id,side,size\n1,source,30\n1,target,5\n9,target,6\n", "nodes.csv")
    graph = read(shop, bipartite=True, nodes=nodes)
    assert graph.nodes.names.to_list() == ["1", "1", "2", "9"]
    assert graph.nodes.on_target_side.tolist() == [False, True, True, True]
    assert graph.nodes.table.rows() == [(30,), (5,), (None,), (6,)]


def test_features_follow_the_node_table_or_are_numbered(read, saved, tmp_path):
    np.save(tmp_path / "x.npy", [[1, 0], [0, 2], [3, 3]])
    sparse.save_npz(tmp_path / "x.npz", sparse.csc_array(np.load(tmp_path / "x.npy")))
    for features in (tmp_path / "x.npy", tmp_path / "x.npz", np.load(tmp_path / "x.npy")):
        assert read("1,0\n", features=features).nodes.features.toarray().tolist() == [[1, 0], [0, 2], [3, 3]]
        graph = read(LINKS, nodes=saved("Cy\nAna\nDi\n", "nodes.csv"), features=features)
        by_name = dict(zip(graph.nodes.names, graph.nodes.features.toarray().tolist(), strict=True))
        assert by_name == {"Cy": [1, 0], "Ana": [0, 2], "Di": [3, 3], "Bo": [0, 0]}


@pytest.mark.parametrize(
    ("links", "options", "cause"),
    [
        (LINKS, {"features": np.eye(3)}, "with nodes="),
        ("0,3\n", {"features": np.eye(3)}, "has the node '3'"),
        (LINKS, {"features": np.eye(3), "nodes": ["Ana", "Bo"]}, "3 rows, but 2 nodes"),
        ("0,1\n", {"features": [[0, 1], [np.nan, 0]]}, "nan in row 1, column 0"),
        ("0,1\n", {"features": [[0, 1e300], [0, 0]]}, "inf in row 0, column 1"),
        ("0,1\n", {"features": [["a"], ["b"]]}, "matrix of numbers"),
    ],
)
def test_bad_features(read, links, options, cause):
    with pytest.raises(lc.LinkcastError, match=cause):
        read(links, **options)


ASKED = [("Cy", "Ana"), ("Ana", "Ana"), ("Zed", "Yan"), ("Cy", "Ana")]


@pytest.mark.parametrize(
    "top", ["", "source,target\n", "Mentor,Pupil\n", "# to ask\n", "Ask these\n\nfrom,to\n"]
)
def test_pairs_keep_their_order_repeats_and_strangers(read, saved, top):
    graph = read("Mentor,Pupil\nAna,Bo\nBo,Cy\n", header=True)
    ends = read_pairs(saved(top + "".join(f"{u},{v}\n" for u, v in ASKED), "pairs.csv"), graph)
    assert list(zip(*ends, strict=True)) == ASKED


def test_pairs_use_the_columns_that_the_graph_did(read, saved):
    graph = read("who,whom\nAna,Bo\n", source="who", target="whom")
    ends = read_pairs(saved("why,whom,who\nx,Bo,Cy\n", "pairs.csv"), graph)
    assert [end.to_list() for end in ends] == [["Cy"], ["Bo"]]


def test_a_model_of_the_first_release_knows_its_columns_too(read, tmp_path, monkeypatch):
    graph = read("who,whom\nAna,Bo\n", source="who", target="whom")
    encode = Writer.encode

    def as_first_released(writer, value):
        encoded = encode(writer, value)
        return {key: encoded[key] for key in ("skipped", "decisions")} if value is graph.reading else encoded

    monkeypatch.setattr(Writer, "encode", as_first_released)
    lc.fit(graph, "jaccard").save(tmp_path / "m.linkcast")
    assert lc.load(tmp_path / "m.linkcast").graph.reading.end_columns == ("who", "whom")


def test_pairs_are_found_among_other_columns_by_their_nodes(read, saved):
    ends = read_pairs(
        saved("note,one,why,other,n\nfirst,Ana,x,Cy,5\nnext,Bo,y,Ana,7\n", "pairs.csv"), read(LINKS)
    )
    assert list(zip(*ends, strict=True)) == [("Ana", "Cy"), ("Bo", "Ana")]


def test_labelled_pairs_are_all_scored_but_are_no_test_links(read, saved):
    path = saved("source,target,label\nAna,Cy,1\nBo,Di,0\n", "pairs.csv")
    assert len(read_pairs(path, read(LINKS))[0]) == 2
    with pytest.raises(lc.LinkcastError, match=r"row 3: '0' in 'label'.*negatives="):
        lc.compare(read(LINKS), "jaccard", test=path)


def test_a_first_pair_of_strangers_is_a_pair(read, saved):
    assert len(read_pairs(saved("Zed,Yan\nAna,Cy\n", "pairs.csv"), read(LINKS))[0]) == 2


def test_pairs_from_objects(read):
    for data in (
        ASKED,
        np.array(ASKED),
        np.array(ASKED).T,
        pd.DataFrame(ASKED),
        pl.DataFrame(ASKED, orient="row"),
    ):
        assert list(zip(*read_pairs(data, read(LINKS)), strict=True)) == ASKED
    assert [len(end) for end in read_pairs([], read(LINKS))] == [0, 0]


def test_half_a_pair_is_refused(read, saved):
    with pytest.raises(lc.LinkcastError, match="row 3: a pair needs two names"):
        read_pairs(saved("source,target\nAna,Bo\nAna,\n", "pairs.csv"), read(LINKS))
    with pytest.raises(lc.LinkcastError, match="row 2: a pair needs two names"):
        read_pairs(pl.DataFrame({"source": ["Ana", None], "target": ["Bo", "Bo"]}), read(LINKS))


@pytest.mark.parametrize(
    "text",
    ["Lima, Ana\nBo Chen\n", 'name\n"Lima, Ana"\n\nBo Chen', '# team\nrank,id\n1,"Lima, Ana"\n2,Bo Chen\n'],
)
def test_lists_of_names(read, saved, text):
    graph = read('source,target\n"Lima, Ana",Bo Chen\n')
    assert read_names(saved(text, "names.txt"), graph).to_list() == ["Lima, Ana", "Bo Chen"]


def test_integer_ids_are_found_whatever_their_size():
    for scale in (1, 10**12):
        nodes = lc.read([(0, 3 * scale), (3 * scale, 5 * scale)], bipartite=True).nodes
        asked = pl.Series([3 * scale, 0, -1, -7, 4, 2**63 - 1, None, 5 * scale])
        assert nodes.find(asked, "source").tolist() == [1, 0, -1, -1, -1, -1, -1, -1]
        assert nodes.find(asked, "target").tolist() == [2, -1, -1, -1, -1, -1, -1, 3]
