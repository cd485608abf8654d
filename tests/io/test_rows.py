"""Rows that give no link, or several: missing ends, non-links and lists."""

import io
import itertools

import networkx as nx
import pandas as pd
import polars as pl
import pytest

import linkcast as lc

NAMES = "from,to\nAna,Bo\nBo,Cy\nCy,Di\nDi,Ana\n"


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ('"","from","to"\n"1","Ana","Bo"\n"2","Bo",NA\n"3",NA,"Ana"\n', {"Ana", "Bo"}),
        ('"from" "to"\n"1" "Ana" "Bo"\n"2" NA "Bo"\n"3" "Bo" "Ana"\n', {"Ana", "Bo"}),
        ('"from","to"\n"ZA","NA"\n"ZA",NA\n"BW",NA\n"BW","ZA"\n', {"ZA", "NA", "BW"}),
        ("from,to\n1,2\n2,3\n3,1\n1,NULL\n2,nan\n3,None\n", {"1", "2", "3"}),
        (
            "from,to\na@x.org,b@x.org\nb@x.org,c@x.org\nc@x.org,a@x.org\na@x.org,NA\n",
            {f"{it}@x.org" for it in "abc"},
        ),
        (NAMES + "Ana,-\nBo,-\n", {"Ana", "Bo", "Cy", "Di"}),
        (NAMES + "Ana,\\N\n#N/A,Bo\nCy,[NULL]\n", {"Ana", "Bo", "Cy", "Di"}),
        (NAMES + "Ana,NA\n", {"Ana", "Bo", "Cy", "Di", "NA"}),
        ("from,to\n" + "ZA,NA\nNA,BW\nBW,ZA\nAO,NA\n" * 10, {"ZA", "NA", "BW", "AO"}),
        (NAMES + "Ana,unknown\nBo,unknown\n", {"Ana", "Bo", "Cy", "Di", "unknown"}),
    ],
)
def test_missing_values_are_told_from_names(read, text, nodes):
    assert set(read(text).nodes.names) == nodes


@pytest.mark.parametrize(
    ("word", "count"), [("NA", 2), ("NULL", 1), ("None", 30), ("Unknown", 30), ("-1", 30)]
)
def test_a_word_that_could_be_either_is_asked_about(read, word, count):
    text = "from,to\n" + "".join(f"n{n},n{n + 1}\n" for n in range(100)) + f"n1,{word}\n" * count
    with pytest.raises(lc.LinkcastError, match=rf"row 102: '{word}' in 'to' may be a missing.*na_values="):
        read(text)
    assert read(text, na_values=word).reading.skipped == {"rows that lack an end": count}
    assert read(text, na_values="none").size == read(text, na_values=[]).size == 102


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_an_empty_text_in_a_typed_table_is_no_node(tmp_path, rows, dtype):
    pl.DataFrame({"from": ["a", "", "b", "c"], "to": ["b", "a", "", " "]}).cast(dtype).write_parquet(
        tmp_path / "t"
    )
    assert rows(lc.read(tmp_path / "t")) == [("a", "b")]


LABELLED = "from,to,{}\na,b,{yes}\nb,c,{no}\nc,d,{yes}\n"


@pytest.mark.parametrize(
    ("yes", "no"), [("1", "0"), ("TRUE", "FALSE"), ("Y", "N"), ("pos", "neg"), ("1.0", "-1.0")]
)
def test_a_column_that_says_which_rows_are_links(read, rows, yes, no):
    graph = read(LABELLED.format("is_link", yes=yes, no=no))
    assert (rows(graph), graph.reading.skipped) == ([("a", "b"), ("c", "d")], {"rows marked as no link": 1})


@pytest.mark.parametrize("name", ["label", "y", "interaction", "likes", "weight"])
def test_a_column_that_might_is_asked_about(read, name):
    text = LABELLED.format(name, yes=1, no=0)
    with pytest.raises(lc.LinkcastError, match=f"link_if='{name}' .* link_if='none'"):
        read(text)
    assert (read(text, link_if=name).link_count, read(text, link_if="none").link_count) == (2, 3)
    with pytest.raises(lc.LinkcastError, match="link_if=3"):
        read(text.partition("\n")[2])


def test_other_columns_of_two_values_decide_nothing(read):
    assert read(LABELLED.format("sign", yes=1, no=-1)).link_count == 3
    assert read("from,to,stars,verified\na,b,5,1\nb,c,4,0\n").link_count == 2
    assert read("from,to,weight\na,b,0\nb,c,2\nc,d,1\n").link_count == 3
    assert read("user_id,item_id,timestamp,state_label,f\n0,0,1,0,0.5\n1,0,2,1,0.25\n").link_count == 2


@pytest.mark.parametrize("pairs", [itertools.product, itertools.permutations, itertools.combinations])
@pytest.mark.parametrize(("name", "nothing"), [("weight", "0"), ("value", "0.0"), ("Freq", "NA")])
def test_the_zeros_of_a_matrix_written_pair_by_pair(read, pairs, name, nothing):
    entries = {"ab": 2, "bc": -0.5, "cd": 1}
    every = pairs("abcd", "abcd") if pairs is itertools.product else pairs("abcd", 2)
    cells = ((u, v, entries.get("".join(sorted(u + v)), nothing)) for u, v in every)
    graph = read(f"Var1,Var2,{name}\n" + "".join("{},{},{}\n".format(*row) for row in cells))
    assert (graph.size, graph.link_count) == (4, 3)


def test_a_matrix_by_pairs_may_have_row_numbers_more_values_and_lost_rows():
    ring = nx.to_pandas_adjacency(nx.cycle_graph(30)).rename(index=str, columns=str) * 2
    stacked = ring.stack().reset_index()
    for table in stacked, stacked.assign(share=stacked[0] / 9), stacked.drop(range(2, 30 * 30, 31)):
        assert lc.read(io.StringIO(table.to_csv())).link_count == 30


def test_konect_removals_are_no_links(read, rows):
    text = "% asym dynamic\n1 2 +1 1200000000\n2 3 +1 1300000000\n1 2 -1 1400000000\n"
    with pytest.raises(lc.LinkcastError, match=r"row 4: '-1' .* removes a link.*link_if=3"):
        read(text)
    assert rows(read(text, link_if=3)) == [("1", "2", 1, 1.2e9), ("2", "3", 1, 1.3e9)]
    assert read(text.replace("dynamic", "multisigned")).rows.weight.tolist() == [1, 1, -1]


@pytest.mark.parametrize(
    "cell",
    [
        "b@x.org, c@x.org",
        "b@x.org;c@x.org;",
        "b@x.org c@x.org",
        '""Roy, Bo"" <b@x.org>, Cy Wu <c@x.org>',
        "Roy, Bo <b@x.org>; c@x.org",
        "['b@x.org', 'c@x.org']",
        "frozenset({'b@x.org', 'c@x.org'})",
        "{B@x.org,c@x.org}",
    ],
)
def test_each_recipient_gets_a_row(read, rows, cell):
    graph = read(f'From,To,Year\nAna <a@x.org>,"{cell}",2001\nb@x.org,a@x.org,2002\n')
    assert rows(graph) == [
        ("a@x.org", "b@x.org", 2001),
        ("a@x.org", "c@x.org", 2001),
        ("b@x.org", "a@x.org", 2002),
    ]


@pytest.mark.parametrize("cell", ["Bo; Cy", "Bo|Cy", '"Bo, Cy"'])
def test_one_list_of_known_names_among_many_rows(read, cell):
    graph = read(NAMES + "Ana,Bo\n" * 5000 + f"Eli,{cell}\n")
    assert (graph.size, graph.link_count) == (5, 6)
    assert read(NAMES + f"Eli,{cell}\n", list_separator="none").size == 6


def test_lists_in_other_forms(read, rows):
    expected = [("a", "b"), ("a", "c"), ("b", "c")]
    lists = {"from": ["a", "b", "c"], "to": [["b", "c"], ["c"], []]}
    assert rows(lc.read(lists)) == rows(lc.read(pl.DataFrame(lists))) == expected
    assert (
        rows(read(pd.DataFrame(lists).to_csv())) == rows(read(pl.DataFrame(lists).write_ndjson())) == expected
    )
    assert rows(read("from,to\na,b/c\nb,c\n", list_separator="/")) == expected
    assert rows(read("customer,products\nAna,tea;jam\nBo,rye\n")) == [
        ("Ana", "jam"),
        ("Ana", "tea"),
        ("Bo", "rye"),
    ]


def test_marks_within_names_part_nothing(read):
    assert read('from,to\n"Lee, Ana","Roy, Bo"\n"Roy, Bo","Wu, Cy"\n').size == 3
    assert read('customer,product\nAna,"BAG, RED"\nBo,"BAG, BLUE"\nBo,MUG\n').size == 5
    with pytest.raises(lc.LinkcastError, match=r"one name or several\. Give list_separator=';'"):
        read("from,to\nAna,x;y\nBo,z;w\nCy,u;v\n")
