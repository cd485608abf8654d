"""Which rows of a table are data, and what each column means."""

import pytest

import linkcast as lc

NAMED = [("Ana", "Bo"), ("Bo", "Cy"), ("Cy", "Ana")]
NUMBERED = [("1", "2"), ("2", "3"), ("3", "1")]


@pytest.mark.parametrize(
    "text",
    [
        "Ana,Bo\nBo,Cy\nCy,Ana",
        "source,target\r\nAna,Bo\r\nBo,Cy\r\nCy,Ana\r\n",
        "FROM;TO\rAna;Bo\rBo;Cy\rCy;Ana\r",
        "\ufeffsrc\tdst\nAna\tBo\nBo\tCy\nCy\tAna\n\n\n",
        "node1|node2\nAna|Bo\nBo|Cy\nCy|Ana\n",
        "  Ana   Bo\nBo\t Cy \n\nCy Ana\n",
        '"from" "to"\n"1" "Ana" "Bo"\n"2" "Bo" "Cy"\n"3" "Cy" "Ana"\n',
        '"","V1","V2"\n"1","Ana","Bo"\n"2","Bo","Cy"\n"3","Cy","Ana"\n',
        ",0,1\n0,Ana,Bo\n1,Bo,Cy\n2,Cy,Ana\n",
        "Unnamed: 0,person,friend\n7,Ana,Bo\n3,Bo,Cy\n9,Cy,Ana\n",
        "0,Ana,Bo\n1,Bo,Cy\n2,Cy,Ana\n",
        "#,Source,Target\n1,Ana,Bo\n2,Bo,Cy\n3,Cy,Ana\n",
        "id,gene_a,gene_b\ne7,Ana,Bo\ne2,Bo,Cy\ne5,Cy,Ana\n",
        'source, target\n"Ana" , "Bo"\n Bo,Cy \nCy,\u00a0Ana\n',
        "0,1\nAna,Bo\nBo,Cy\nCy,Ana\n",
        "from,to,source\nAna,Bo,survey\nBo,Cy,survey\nCy,Ana,web\n",
        "person1,person2,from,to\nAna,Bo,1990,1995\nBo,Cy,1991,1992\nCy,Ana,1980,1999\n",
        "source,target,time,\nAna,Bo,9:30,\nBo,Cy,10:00,check this\nCy,Ana,11:15,\n",
        "Ana,Bo,\nBo,Cy,checked\nCy,Ana,\n",
        "employee,manager,director\nAna,Bo,Cy\nBo,Cy,Ana\nCy,Ana,Bo\n",
        "Target,Note,Source\nBo,x,Ana\nCy,y,Bo\nAna,z,Cy\n",
        "Contacts 2024,,\n,,\nSource,Target,\nAna,Bo,\n,,\nBo,Cy,\nCy,Ana,\n,,\n",
        "Exported:,2024-01-31\n\nsource,target\nAna,Bo\nBo,Cy\nCy,Ana\n",
        "sep=;\nsource;target\nAna;Bo\nBo;Cy\nCy;Ana\n",
        '# a 5" disk, "unclosed\n# source,target\nAna,Bo\n# later, on\nBo,Cy\nCy,Ana\n',
        "#Drug\tGene\nAna\tBo\nBo\tCy\nCy\tAna\n",
        ":START_ID(Person),:TYPE,:END_ID(Person)\nAna,KNOWS,Bo\nBo,KNOWS,Cy\nCy,KNOWS,Ana\n",
        "_id,name,_start,_end,_type\n1,x,,,\n,,Ana,Bo,KNOWS\n,,Bo,Cy,KNOWS\n,,Cy,Ana,KNOWS\n",
        "protein1 protein2 combined_score\nAna Bo 150\nBo Cy 900\nCy Ana 400\n",
        "source,target\nAna,Bo\nsource,target\nBo,Cy\nCy,Ana\n",
        'source,target,note\nAna,Bo,"two\nlines"\nBo,Cy,5" disk\nCy,Ana,6" disk\n',
        "Ana Bo {}\nBo Cy {'colour': 'red'}\nCy Ana {}\n",
        "source,target,count\nAna,Bo,1\nBo,Cy,2\nCy,Ana,3\nTotal,,6\n",
        "```csv\nsource,target\nAna,Bo\nBo,Cy\nCy,Ana\n```\n",
        '{"from": "Ana", "to": "Bo"}\n\n{"to": "Cy", "from": "Bo"}\n{"from": "Cy", "to": "Ana", "x": [1]}\n',
        '{"from": {"0": "Ana", "1": "Bo", "2": "Cy"}, "to": {"2": "Ana", "0": "Bo", "1": "Cy"}}',
        '{"source": ["Ana", "Bo", "Cy"], "target": ["Bo", "Cy", "Ana"]}',
        '{"columns": ["to", "from"], "data": [["Bo", "Ana"], ["Cy", "Bo"], ["Ana", "Cy"]]}',
        '{"n": 3, "data": [{"u": "Ana", "v": "Bo"}, {"u": "Bo", "v": "Cy"}, {"u": "Cy", "v": "Ana"}]}',
        '{"links": [{"source": " Ana", "target": "Bo"}, {"source": "Bo", "target": "Cy "},'
        '{"source": "Cy", "target": "Ana"}]}',
        "| from | to | note |\n|:---|---:|---|\n| Ana | Bo | x |\n| Bo | Cy | y |\n| Cy | Ana | z |\n",
        "source  target\n------  ------\nAna     Bo\nBo      Cy\nCy      Ana\n",
        "\ufeffsource,target\r\nAna,Bo\r\n\ufeffsource,target\r\nBo,Cy\r\nCy,Ana\r\n",
        '[\n  ["Ana", "Bo"],\n  ["Bo", "Cy"],\n  ["Cy", "Ana"]\n]',
    ],
)
def test_layouts_of_names(read, rows, text):
    assert rows(read(text)) == NAMED


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 1\n",
        "# Nodes: 3 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n",
        "#comment\n1 2\n#4 5\n2 3\n3 1\n",
        "% sym unweighted\n% 3 3 3\n1 2\n2 3\n3 1\n",
        "3 3 3\n1 2\n2 3\n3 1\n",
        "u,v\n1,2\n2,3\n3,1\n",
        "a,b\n1,2.0\n2,3.0\n3,1.0\n",
        "user_id,item_id,list_of_features\n1,2,0.1,0.2\n2,3,0.3,0.4\n3,1,0.5,0.6\n",
        "1 2 0,5\n2 3 1,5\n3 1 2,5\n",
        "1 2\t7\n2 3\t8\n3 1\t9\n",
        "1 2 0.5\n2 3\n3 1 0.25\n",
        '{"source": 1, "target": 2}\n{"source": 2, "target": 3}\n{"source": 3, "target": 1}\n',
    ],
)
def test_layouts_of_numbers(read, rows, text):
    assert rows(read(text)) == NUMBERED


@pytest.mark.parametrize(
    "pairs",
    [
        [("007", "NA"), ("7", "null")],
        [("#a", "#b"), ("#b", "#c")],
        [("#a", "Bo"), ("Bo", "#a"), ("Cy", "Bo")],
        [("node1", "node2"), ("node2", "node3")],
        [("time", "year"), ("year", "day")],
        [("root", "1"), ("1", "2"), ("2", "root")],
        [("PAR1", "PAR2"), ("PAR2", "PAR1")],
        [("x^2", "y"), ("y", "z")],
        [("(a) b", "[c]"), ("[c]", "(d)")],
        [("1e+05", "2E+20"), ("2E+20", "1.5e+15")],
        [("DB1", "P1"), *((f"DB{n}", "P2") for n in range(2, 30))],
        [(f"a{letter}", f"b{letter}") for letter in "cdefghijklmnopqrs"],
    ],
)
def test_a_first_row_of_data_is_kept(read, rows, pairs):
    assert rows(read("".join(f"{u},{v}\n" for u, v in pairs))) == sorted(pairs, key=str)


def test_a_first_line_that_counts_nodes_and_links_is_no_link(read):
    graph = read("30 30\n" + "".join(f"{node} {(node + 1) % 30}\n" for node in range(30)))
    assert (graph.size, graph.reading.skipped) == (30, {"size lines": 1})


def test_names_that_never_return_head_a_file_of_some_length(read):
    text = "Mentor,Pupil\n" + "".join(f"Ana,{name}\n" for name in "bcdefghijklmnop")
    assert read(text).link_count == 15
    assert read(text, header=False).link_count == 16
    assert read("Ana,Bo\nBo,Cy\nCy,Di\n", header=True).link_count == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header": 0}, "header must be True, False or None"),
        ({"directed": "false"}, "directed must be True, False or None"),
        ({"separator": 9}, "separator must be text"),
        ({"undated": "drop"}, "undated= takes"),
        ({"na_values": 5}, "na_values must be text or a list"),
        ({"encoding": "excel"}, "There is no encoding 'excel'"),
        ({"time_format": "%d/%m/%Y"}, "Name it with time="),
    ],
)
def test_options_that_would_mislead_are_refused(read, options, cause):
    with pytest.raises(lc.LinkcastError, match=cause):
        read("from,to,when\nAna,Bo,01022021\n", **options)


def test_a_name_is_one_node_however_its_accent_is_stored(read):
    assert read("José,Bo\nJose\u0301,Cy\n").size == 3
    assert "Jose\u0301" in read("Jose\u0301,Bo\n").nodes.names


def test_names_that_only_look_alike_are_pointed_out(read):
    graph = read("Ana Lima,Bo\nBo,Ana\u00a0Lima\n")
    assert graph.size == 3
    assert "'Ana\\xa0Lima'" in graph.reading.decisions[-1]


def test_every_row_is_accounted_for(read):
    graph = read("# note\nTitle\nsource,target\na,b\nb,a\n\nc,c\nd,\n# more\nsource,target\nb,c\n")
    assert (graph.link_count, len(graph.rows), graph.size) == (2, 3, 3)
    assert graph.reading.skipped == {
        "comments": 2,
        "title rows": 1,
        "empty rows": 1,
        "self-loops": 1,
        "rows that lack an end": 1,
        "repeated headers": 1,
    }


def test_flags_choose_columns_by_name_or_position(read, rows):
    text = "when,who,whom,count,weight\n3,a,b,5,9\n4,b,c,6,9\n"
    assert rows(read(text, source="WHOM", target=2, weight="4", time="when")) == [
        ("b", "a", 5, 3),
        ("c", "b", 6, 4),
    ]
    assert rows(read(text, source="who", target="whom", weight="none")) == [("a", "b"), ("b", "c")]
    assert rows(lc.read({"a": ["x"], "b": ["y"]}, source="b", target="a")) == [("y", "x")]
    assert rows(read("a:b\nb:c\n", separator=":")) == [("a", "b"), ("b", "c")]
    assert rows(read("date,movie,user\n2020,m,u\n")) == [("u", "m", 2020)]


def test_unused_columns_are_listed_with_their_flag(read):
    assert "Not used: 'rating' (--weight" in read("from,to,rating\na,b,5\n").reading.decisions[-1]


def test_declared_kinds_are_honoured_and_flags_override_them(read, rows):
    konect = "% asym positive\n1 2 5 1200000000\n2 1 6 1300000000\n"
    assert rows(read(konect)) == [("1", "2", 5, 1.2e9), ("2", "1", 6, 1.3e9)]
    assert (read(konect).kind, read(konect, directed=False).kind) == ("directed", "undirected")
    assert read("% bip unweighted\n1 1\n1 2\n").size == 3
    assert read("Source,Target,Type\na,b,Directed\nb,a,Directed\n").link_count == 2
    assert read("Source,Target,Type\na,b,Undirected\nb,a,Undirected\n").link_count == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("# nothing\n", "empty"),
        (",,\n,,\n", "empty"),
        ("source,target\n", "empty"),
        ("a\nb\nc\n", "one column"),
        ("name\nAna Lima\nBo Chen\n", "one column"),
        ("source,weight,date\na,1,2020\n", "one column beside"),
        ("source,target\nAna,Bo\nLima, Ana,Cy\n", "row 3: there are more cells"),
        ("source,target,weight\na,b,1,5\nb,c,2,5\n", "row 2: there are more cells"),
        ("Ana,Bo\nBo,Cy\nLima, Di,Ed\nEd,Ana\n", "row 3 has another number"),
        ("Ana Bo\nBo Cy\nDi Lima Ed\nEd Ana\n", "row 3 has another number"),
        ('source,target,note\na,b,"oops\nb,c,fine\nc,d,fine\n', "row 2: a quote"),
        ("1 2 3 4\n2 3\n3 4 1\n4\n", "adjacency list"),
        ("a,b,c,d\nb,c,,\nc,d,a,\nd,a,,\n", "adjacency list"),
        ("a b c\nb c d\nc d a\nd a b\n", "adjacency list"),
        ("person,friend1,friend2\na,b,c\nb,c,d\nc,d,a\nd,a,b\n", "adjacency list"),
        ("a: b c\nb: c\nc: a b d\n", "adjacency list"),
        ("1 2 3 4\n2 3 4 5\n3 4 5 1\n4 5 1 2\n5 1 2 3\n", "adjacency list"),
        ('{"a": ["b", "c"], "b": ["c"]}', "holds lists"),
        ("id,buyer,good\n1,a,x\n2,b,x\n3,a,y\n", "source='buyer', target='good'"),
        ("from,to\nAna,Bo\n,Cy\n,Di\nBo,Cy\n,Di\n", "row 3: 'from' is empty here and in most rows"),
        ("(1, 2)\n(2, 3)\n", "row 1: this looks like a printed tuple"),
        ("[('a', 'b'), ('b', 'c')]\n", "printed tuple"),
        ("(0, 0) (0, 1)\n(0, 1) (1, 1)\n", "printed tuple"),
        ("from,to\n12,34\n1.23457E+17,12\n", "row 3: '1.23457E+17' in 'from' is a long id"),
        ("from;to\n12;9,8765E+12\n", "a spreadsheet has rounded"),
        ("{\\rtf1\\ansi\n\\f0 a,b\\\nb,c}", "rich text"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "Git LFS"),
        ('{"nodes": [{"id": "a"}], "links": [{"source": "a"}]}', "lacks its 'target'"),
        ("digraph G {\n  a -> b;\n}\n", "DOT"),
        ("c demo\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ("<!DOCTYPE html><html><body>Not found</body></html>", "<html>"),
        ('{"source": "a", "target": "b"}\n{"source": "a", \n', "row 2: this is not JSON"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, text, cause):
    with pytest.raises(lc.LinkcastError, match=r"links\.csv") as refusal:
        read(text)
    assert cause in str(refusal.value)


def test_misspelt_files_and_columns_get_an_offer(saved, tmp_path):
    path = saved("source,target,amount\na,b,1\n")
    with pytest.raises(lc.LinkcastError, match=r"Did you mean 'links\.csv'"):
        lc.read(tmp_path / "link.csv")
    with pytest.raises(lc.LinkcastError, match="Did you mean 'amount'"):
        lc.read(path, weight="amuont")
